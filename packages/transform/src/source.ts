/** The text being transformed, and the output as pieces that remember where they came from. */
import { addSegment, GenMapping, setSourceContent, toEncodedMap } from '@jridgewell/gen-mapping';
import {
  originalPositionFor,
  sourceContentFor,
  TraceMap,
  type EncodedSourceMap,
} from '@jridgewell/trace-mapping';

export type SourceMap = EncodedSourceMap;

/** New text, a range of the source, or a mark that ties what follows to a place in the source. */
export type Code =
  | string
  | { readonly from: number; readonly to: number }
  | { readonly at: number; readonly keepsLine?: boolean }
  | readonly Code[];

export const code = (texts: TemplateStringsArray, ...parts: Code[]): Code =>
  texts.map((text, k) => [text, parts[k] ?? '']);

export const listOf = (items: readonly Code[]): Code =>
  items.map((item, k) => (k > 0 ? [', ', item] : item));

/** Lines and columns count from zero. */
interface Position {
  readonly line: number;
  readonly column: number;
}

const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/g;
const TOKEN = /\r\n|[\w$]+ *|[^]/g;

export class Source {
  readonly text: string;
  readonly file: string;
  /** From an earlier tool, such as a TypeScript compiler, to what the user wrote. */
  readonly #earlier: TraceMap | undefined;
  readonly #lineStarts: number[];

  constructor(text: string, file: string, earlier?: SourceMap) {
    this.text = text;
    this.file = file;
    this.#earlier = earlier?.mappings ? new TraceMap(earlier) : undefined;
    this.#lineStarts = [0, ...Array.from(text.matchAll(LINE_BREAK), (m) => m.index + m[0].length)];
  }

  #positionOf(offset: number): Position {
    let [line, end] = [0, this.#lineStarts.length];
    while (end - line > 1) {
      const middle = (line + end) >> 1;
      if (this.#lineStarts[middle] <= offset) line = middle;
      else end = middle;
    }
    return { line, column: offset - this.#lineStarts[line] };
  }

  #original({ line, column }: Position): (Position & { source: string }) | undefined {
    const found = originalPositionFor(this.#earlier!, { line: line + 1, column });
    return found.source === null
      ? undefined
      : { source: found.source, line: found.line - 1, column: found.column };
  }

  /** The user's own `line:column`. */
  placeOf(offset: number): string {
    const position = this.#positionOf(offset);
    const { line, column } = (this.#earlier && this.#original(position)) ?? position;
    return `${line + 1}:${column + 1}`;
  }

  /** In a bundle, that is the module which the text at `offset` came from. */
  fileOf(offset: number): string {
    const isBundle = this.#earlier && this.#earlier.sources.length > 1;
    return (isBundle && this.#original(this.#positionOf(offset))?.source) || this.file;
  }

  /** With `isChained`, the map leads past the earlier tool's output to what the user wrote. */
  render(whole: Code, path: string, isChained: boolean): { code: string; map: SourceMap } {
    const earlier = isChained ? this.#earlier : undefined;
    const map = new GenMapping();
    let [output, line, column] = ['', 0, 0];
    const append = (text: string): void => {
      output += text;
      const lines = text.split(LINE_BREAK);
      line += lines.length - 1;
      column = lines.at(-1)!.length + (lines.length > 1 ? 0 : column);
    };
    const tie = (offset: number): void => {
      const position = this.#positionOf(offset);
      const origin = earlier ? this.#original(position) : { ...position, source: path };
      if (origin) addSegment(map, line, column, origin.source, origin.line, origin.column);
    };
    const write = (piece: Code): void => {
      if (typeof piece === 'string') append(piece);
      else if ('from' in piece) {
        for (const token of this.text.slice(piece.from, piece.to).matchAll(TOKEN)) {
          if (token[0].trim()) tie(piece.from + token.index);
          append(token[0]);
        }
      } else if (Array.isArray(piece)) piece.forEach(write);
      else {
        const { at, keepsLine } = piece as { at: number; keepsLine?: boolean };
        // Where a tool ignores source maps, each statement is still on its own line.
        if (keepsLine) append('\n'.repeat(Math.max(this.#positionOf(at).line - line, 0)));
        tie(at);
      }
    };
    write(whole);
    for (const name of earlier?.resolvedSources ?? [path])
      setSourceContent(map, name, earlier ? sourceContentFor(earlier, name) : this.text);
    return { code: output, map: toEncodedMap(map) as SourceMap };
  }
}
