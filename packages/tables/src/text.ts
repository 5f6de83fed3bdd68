import { Problem } from './problem.ts';

export const TAB = 9;
export const LF = 10;
export const CR = 13;
export const SPACE = 32;
export const QUOTE = 34;
export const HASH = 35;
export const PERCENT = 37;
export const ZERO = 48;

const strict = /* @__PURE__ */ new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const lenient = /* @__PURE__ */ new TextDecoder('utf-8', { ignoreBOM: true });

/** For text that reaches the result, where a replaced character could merge two ids. */
export function decodeExactly(bytes: Uint8Array, line?: number): string {
  try {
    return strict.decode(bytes);
  } catch {
    const text = lenient.decode(bytes);
    const linesBefore = countLineEnds(text.slice(0, text.indexOf('\uFFFD')));
    throw new Problem(
      'expected UTF-8 text; save the file as UTF-8',
      line === undefined ? undefined : line + linesBefore,
    );
  }
}

/** For text that is only looked at, or shown in a message. */
export function decode(bytes: Uint8Array): string {
  return lenient.decode(bytes);
}

export function countLineEnds(text: string): number {
  const lineEnd = /\r\n?|\n/g;
  let count = 0;
  while (lineEnd.test(text)) count++;
  return count;
}

/** The first lines of a file that are neither blank nor `#` or `%` comments, trimmed. */
export function contentLines(text: string, limit: number, comments = true): string[] {
  const content = comments ? /^\s*[^\s#%]/ : /\S/;
  const lines: string[] = [];
  for (const [line] of text.matchAll(/[^\r\n]+/g)) {
    if (content.test(line) && lines.push(line.trim()) === limit) break;
  }
  return lines;
}

export function joinBytes(parts: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}
