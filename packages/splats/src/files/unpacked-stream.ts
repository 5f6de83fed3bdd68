import { gunzip } from '#platform';
import { IsobitError } from '@isobit/ir';
import type { ByteSource } from '../platform/types.ts';
import { readBlocks } from './bytes.ts';
import { fileError } from './splat-file.ts';

const BLOCK_BYTES = 1 << 16;
/** Four bytes of zstd can unpack to 128 KiB, so it is fed in small pieces. */
const ZSTD_FEED_BYTES = 512;
/** What zstd's own decoder allows. */
const MOST_ZSTD_WINDOW = 1 << 27;

async function* unzstd(blocks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const { Decompress } = await import('fzstd');
  const ready: Uint8Array[] = [];
  const stream = new Decompress((piece) => {
    // The frame's window is not touched until this returns.
    const window = (stream as unknown as { s?: { e?: number } }).s?.e ?? 0;
    if (window > MOST_ZSTD_WINDOW) throw new Error(`it asks for a window of ${window} bytes`);
    ready.push(piece);
  });
  for await (const block of blocks) {
    for (let at = 0; at < block.length; at += ZSTD_FEED_BYTES) {
      stream.push(block.subarray(at, at + ZSTD_FEED_BYTES));
      yield* ready.splice(0);
    }
  }
  stream.push(new Uint8Array(0), true);
  yield* ready;
}

/** The unpacked bytes of part of a file, read in order. */
export class UnpackedStream {
  readonly #source: ByteSource;
  readonly #pieces: AsyncIterator<Uint8Array>;
  #piece: Uint8Array = new Uint8Array(0);

  constructor(source: ByteSource, codec: 'gzip' | 'zstd', start = 0, count = source.size) {
    async function* copies(): AsyncGenerator<Uint8Array> {
      for await (const block of readBlocks(source, { start, count, rowBytes: 1 }, BLOCK_BYTES))
        yield block.slice();
    }
    this.#source = source;
    this.#pieces = (codec === 'gzip' ? gunzip : unzstd)(copies())[Symbol.asyncIterator]();
  }

  /** Moves on by `length` bytes, copying them if there is somewhere to put them. */
  async take(length: number, into?: Uint8Array): Promise<void> {
    for (let done = 0; done < length;) {
      if (this.#piece.length === 0 && !(await this.#advance()))
        throw fileError(
          this.#source,
          'the file is truncated, or its header claims more splats than it holds',
        );
      const part = this.#piece.subarray(0, Math.min(length - done, this.#piece.length));
      into?.set(part, done);
      done += part.length;
      this.#piece = this.#piece.subarray(part.length);
    }
  }

  /** Reads to the end, where the checksum is, unless that is over `most` bytes away. */
  async rest(most: number): Promise<Uint8Array[]> {
    const pieces = [this.#piece];
    for (let extra = this.#piece.length; await this.#advance(); pieces.push(this.#piece)) {
      if ((extra += this.#piece.length) > most)
        throw fileError(this.#source, `over ${most} bytes follow the splats, which is the limit`);
    }
    return pieces;
  }

  async close(): Promise<void> {
    await this.#pieces.return?.().catch(() => {});
  }

  async #advance(): Promise<boolean> {
    const { done, value } = await this.#pieces.next().catch((error: Error) => {
      if (error instanceof IsobitError) throw error;
      throw fileError(
        this.#source,
        `the compressed data is truncated or damaged (${error.message})`,
      );
    });
    if (!done) this.#piece = value;
    return !done;
  }
}
