import { GZIP_ALLOWANCE_BYTES, MAX_GZIP_RATIO } from './limits.ts';
import { Problem } from './problem.ts';

/** Small, so that the count of packed bytes never runs far ahead of what they unpack to. */
const FEED_BYTES = 1 << 14;

export async function* gunzip(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const stream = new DecompressionStream('gzip');
  const writer = stream.writable.getWriter();
  const reader = stream.readable.getReader();
  let packed = 0;
  let unpacked = 0;
  let sourceFailure: unknown;

  async function feed(): Promise<void> {
    let writing = false;
    try {
      for await (const chunk of chunks) {
        writing = true;
        for (let start = 0; start < chunk.length; start += FEED_BYTES) {
          const piece = chunk.slice(start, start + FEED_BYTES);
          packed += piece.length;
          await writer.write(piece);
        }
        writing = false;
      }
      writing = true;
      await writer.close();
    } catch (error) {
      // The reader reports a failed write itself.
      if (!writing) sourceFailure = error;
      await writer.abort(error).catch(() => {});
    }
  }

  void feed();
  try {
    for (;;) {
      const { done, value } = await reader.read().catch(() => {
        throw sourceFailure ?? new Problem('the gzip data is cut short or damaged');
      });
      if (done) return;
      unpacked += value.length;
      if (unpacked > GZIP_ALLOWANCE_BYTES + MAX_GZIP_RATIO * packed) {
        throw new Problem(
          `the gzip data unpacks to over ${MAX_GZIP_RATIO} times its size, which is the limit; ` +
            'if you trust the file, unpack it first',
        );
      }
      yield value;
    }
  } finally {
    await reader.cancel().catch(() => {});
  }
}
