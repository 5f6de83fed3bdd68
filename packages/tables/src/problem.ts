import { InputError } from '@isobit/ir';

/** A fault in a file. `inFile` puts the file's name and the line in front of the message. */
export class Problem extends InputError {
  readonly line: number | undefined;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }
}

/** The user's text for a message: short, quoted, and with nothing that a terminal would obey. */
export function quote(text: string): string {
  const short = text.length > 60 ? `${text.slice(0, 60)}…` : text;
  return JSON.stringify(short).replace(
    /[\p{Cc}\p{Cf}]/gu,
    (character) => `\\u${character.codePointAt(0)!.toString(16).padStart(4, '0')}`,
  );
}

export function quoteAll(texts: readonly string[]): string {
  return texts.slice(0, 12).map(quote).join(', ') + (texts.length > 12 ? ', …' : '');
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** Runs `read`, and turns a `Problem` into an error that names the file and the line. */
export async function inFile<T>(name: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw new InputError(`${name}${error.line ? `, line ${error.line}` : ''}: ${error.message}`);
  }
}
