import { inflate } from '#inflate';
import { GZIP_ALLOWANCE_BYTES, MAX_GZIP_RATIO } from './limits.ts';
import { Problem } from './problem.ts';

/** Small, so that the count of packed bytes never runs far ahead of what they unpack to. */
const FEED_BYTES = 1 << 14;

/** Reads every member, as bgzip and `cat a.gz b.gz` make them. `DecompressionStream` takes only one. */
export async function* gunzip(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let packed = 0;
  let unpacked = 0;
  let sourceFailure: unknown;

  async function* pieces(): AsyncGenerator<Uint8Array> {
    try {
      for await (const chunk of chunks) {
        for (let start = 0; start < chunk.length; start += FEED_BYTES) {
          const piece = chunk.slice(start, start + FEED_BYTES);
          packed += piece.length;
          yield piece;
        }
      }
    } catch (error) {
      sourceFailure = error;
    }
  }

  let isDamaged = false;
  const isTooLarge = (): boolean => unpacked > GZIP_ALLOWANCE_BYTES + MAX_GZIP_RATIO * packed;
  try {
    for await (const bytes of inflate(pieces())) {
      unpacked += bytes.length;
      if (isTooLarge()) break;
      yield bytes;
    }
  } catch {
    isDamaged = true;
  }
  if (sourceFailure) throw sourceFailure;
  if (isDamaged) throw new Problem('the gzip data is cut short or damaged');
  if (isTooLarge()) {
    throw new Problem(
      `the gzip data unpacks to over ${MAX_GZIP_RATIO} times its size, which is the limit; ` +
        'if you trust the file, unpack it first',
    );
  }
}
