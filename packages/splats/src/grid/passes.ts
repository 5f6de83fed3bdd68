import {
  abortable,
  pause,
  type Engine,
  type JobControls,
  type Operation,
  type Progress,
} from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { inBackground } from '../files/bytes.ts';
import { fileError, type SplatFile } from '../files/splat-file.ts';
import { uploadChunk, type Chunk } from './rows.ts';

/** Each phase counts the splats that it has read. */
export type SplatProgress = Progress<'survey' | 'sort' | 'merge' | 'count' | 'write'>;

export interface PassOptions extends JobControls<SplatProgress> {
  /** Splats on the device at a time. It changes no result. */
  readonly chunkSize?: number;
}

/** The default `chunkSize`. The CPU does best in its cache, and a GPU with few round trips. */
const chunking: Operation<number> = {
  name: 'splat chunks',
  strategies: [
    { name: 'cache-sized', needs: ['tasks'], run: 1 << 15 },
    { name: 'large', needs: [], run: 1 << 16 },
  ],
};

export const splatOperations: readonly Operation[] = [chunking];

const MOST_CHUNK = 1 << 20;
const MOST_ROW_BYTES = 320;
const PAUSE_EVERY_MS = 50;

export function checkWhole(name: string, value: number, least: number, most: number): void {
  if (!Number.isInteger(value) || value < least || value > most)
    throw new InputError(`${name} must be a whole number from ${least} to ${most}, not ${value}`);
}

/** One trip through some files, with its progress. */
export class Pass {
  readonly engine: Engine;
  readonly #options: PassOptions;
  readonly #phase: SplatProgress['phase'];
  readonly #total: number;
  readonly #chunkSize: number;
  #done = 0;
  #pausedAt = performance.now();

  constructor(
    engine: Engine,
    phase: SplatProgress['phase'],
    files: readonly SplatFile[],
    options: PassOptions,
  ) {
    const { limits } = engine.info;
    const { chunkSize = engine.choose(chunking) } = options;
    checkWhole('chunkSize', chunkSize, 1, MOST_CHUNK);
    this.engine = engine;
    this.#options = options;
    this.#phase = phase;
    this.#total = files.reduce((total, { count }) => total + count, 0);
    this.#chunkSize = Math.min(chunkSize, Math.floor(limits.bufferBytes / MOST_ROW_BYTES) || 1);
  }

  get signal(): AbortSignal | undefined {
    return this.#options.signal;
  }

  /**
   * Gives the result of `start` for each chunk. While the caller deals with one result, the device
   * works on the next chunk, and the one after that is read and uploaded. Buffers that `start` makes are freed
   * when it returns, and the chunk when its result is there.
   */
  async *over<R>(
    file: SplatFile,
    start: (chunk: Chunk, rows: Float32Array) => Promise<R>,
  ): AsyncGenerator<R> {
    let pending: Promise<R> | undefined;
    let first = 0;
    try {
      for await (const rows of file.chunks(this.#chunkSize)) {
        const count = rows.length / file.layout.stride;
        if (!Number.isInteger(count) || first + count > file.count)
          throw fileError(file, `expected chunks of whole rows, and ${file.count} rows in all`);
        if (count === 0) continue;
        const chunk = uploadChunk(this.engine, file.layout, rows, first);
        const release = (error: unknown): never => {
          chunk.args.rows.dispose();
          throw error;
        };
        const earlier = pending && [await pending.catch(release)];
        const working = this.queue(async () => start(chunk, rows));
        pending = inBackground(working.finally(() => chunk.args.rows.dispose()));
        first += count;
        if (earlier) yield earlier[0];
        await this.advance(count);
      }
      if (first < file.count) throw fileError(file, `expected ${file.count} rows, found ${first}`);
      if (pending) yield await pending;
    } finally {
      await pending?.catch(() => {});
    }
  }

  /** Queues work that ends in a read, and frees the buffers that it makes. */
  queue<R>(work: () => Promise<R>): Promise<R> {
    return inBackground(
      abortable(this.signal, () => this.engine.scope(() => [inBackground(work())])[0]),
    );
  }

  async advance(splats: number): Promise<void> {
    const { signal, onProgress } = this.#options;
    this.#done += splats;
    onProgress?.({ phase: this.#phase, done: this.#done, total: this.#total });
    if (signal && performance.now() - this.#pausedAt > PAUSE_EVERY_MS) {
      await pause(signal);
      this.#pausedAt = performance.now();
    }
    signal?.throwIfAborted();
  }
}
