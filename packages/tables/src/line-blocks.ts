import { MAX_LINE_BYTES, mebibytes } from './limits.ts';
import { Problem } from './problem.ts';
import { CR, joinBytes, LF } from './text.ts';

/** Whole lines. The bytes always end in LF or CR, so scanning loops need no bounds test. */
export interface LineBlock {
  readonly bytes: Uint8Array;
  /** The file ended in the middle of this block's last line, whose line end was added. */
  readonly unterminated: boolean;
}

export async function* lineBlocks(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): AsyncGenerator<LineBlock> {
  let pending: Uint8Array[] = [];
  let pendingLength = 0;
  for await (const chunk of chunks) {
    const end = endOfLastLine(chunk);
    if (end > 0) {
      // Only the line that spans two chunks is copied.
      const split = endOfFirstLine(chunk);
      yield { bytes: joinBytes([...pending, chunk.subarray(0, split)]), unterminated: false };
      if (split < end) yield { bytes: chunk.subarray(split, end), unterminated: false };
      pending = [];
      pendingLength = 0;
    }
    if (end < chunk.length) pending.push(chunk.slice(end));
    pendingLength += chunk.length - end;
    if (pendingLength > MAX_LINE_BYTES) {
      throw new Problem(`a line is longer than the limit of ${mebibytes(MAX_LINE_BYTES)}`);
    }
  }
  if (pendingLength > 0) {
    const unterminated = pending.at(-1)!.at(-1) !== CR;
    yield { bytes: joinBytes([...pending, Uint8Array.of(LF)]), unterminated };
  }
}

/** A CR at the very end does not count, since the next chunk may start with its LF. */
export function endOfLastLine(chunk: Uint8Array): number {
  let end = chunk.at(-1) === CR ? chunk.length - 1 : chunk.length;
  while (end > 0 && chunk[end - 1] !== LF && chunk[end - 1] !== CR) end--;
  return end;
}

function endOfFirstLine(chunk: Uint8Array): number {
  const at = chunk.findIndex((byte) => byte === LF || byte === CR);
  return chunk[at] === CR && chunk[at + 1] === LF ? at + 2 : at + 1;
}
