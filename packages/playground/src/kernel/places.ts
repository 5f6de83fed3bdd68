/** Turns the places in messages and stacks into lines of the editor. */

/** What the editor's text is called as it is written, and as it is run. */
export const [SOURCE_FILE, SCRIPT_FILE] = ['editor:source', 'editor:script'];

const PLACE = /( at |, (?=editor:\w+:\d+:\d+,))?(editor:\w+):(\d+):(\d+)(: )?/g;
const CONTEXT_LINES = 20;

type LineFinder = (line: number, column: number) => number | undefined;

/** The line that a message from `Places.explain` starts with. */
export const lineIn = (message: string): number | undefined =>
  Number(/^Line (\d+):/.exec(message)?.[1]) || undefined;

/**
 * Where a line of a shader stands in the script that built it. The shader may have been joined, trimmed
 * or filled in, so this is the place where that line and those around it match best.
 */
export function lineInScript(script: string, shader: string, line: number): number | undefined {
  const [outer, inner] = [script.split('\n'), shader.split('\n').map((each) => each.trim())];
  let [best, bestScore]: [number | undefined, number] = [undefined, 0];
  outer.forEach((_, at) => {
    let score = 0;
    for (let away = -CONTEXT_LINES; away <= CONTEXT_LINES; away++) {
      const text = inner[line - 1 + away];
      if (text && outer[at + away]?.includes(text)) score += away === 0 ? 2 : 2 ** -Math.abs(away);
    }
    if (score > bestScore) [best, bestScore] = [at + 1, score];
  });
  return best;
}

export class Places {
  readonly #finders = new Map<string, LineFinder>([[SOURCE_FILE, (line) => line]]);

  /** Gives the name under which the places of a text that is made from the editor's are understood. */
  add(find: LineFinder, file = `editor:shader${this.#finders.size}`): string {
    this.#finders.set(file, find);
    return file;
  }

  /** Of the first place in a message or stack. */
  lineOf(text = ''): number | undefined {
    for (const [, , file, line, column] of text.matchAll(PLACE)) {
      const found = this.#finders.get(file)?.(Number(line), Number(column));
      if (found) return found;
    }
    return undefined;
  }

  /** Starts with `Line N:` wherever the line is known. */
  explain(problem: unknown): string {
    const { message = String(problem), stack } = problem instanceof Error ? problem : {};
    const line = this.lineOf(message) ?? this.lineOf(stack);
    let isFirst = true;
    const rest = message.replace(PLACE, (place, at = '', _file, _line, _column, colon = '') => {
      const text = isFirst ? at && colon : `${at}line ${this.lineOf(place) ?? '?'}${colon}`;
      isFirst = false;
      return text;
    });
    return line ? `Line ${line}: ${rest}` : rest;
  }
}
