import { decodeExactly, joinBytes, mebibytes, Problem, type Input } from '@isobit/tables';
import { MAX_TEXT_BYTES } from '../limits.ts';

/** A quoted string. Lazy, so that it needs no stack for escapes. It also matches an open string, once. */
export const STRING = String.raw`"[^]*?(?:(?<!\\)(?:\\\\)*"|$)`;

export async function readText({ chunks }: Input, format: string): Promise<string> {
  const parts: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    length += chunk.length;
    if (length > MAX_TEXT_BYTES) {
      throw new Problem(
        `${format} is limited to ${mebibytes(MAX_TEXT_BYTES)}; use an edge list or CSV`,
      );
    }
    parts.push(chunk.slice());
  }
  return decodeExactly(joinBytes(parts), 1);
}
