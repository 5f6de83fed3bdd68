/**
 * The last pass: each encoded splat goes to its final offset, in input order within its cell. The
 * device puts a chunk's records in order of cell, so the host writes runs of records and never moves one.
 */
import type { DeviceBuffer } from '@isobit/engine';
import { fileError } from '../files/splat-file.ts';
import { cellFinder, type Cell } from '../grid/cell-counts.ts';
import { locateOrRecall, type Layer } from '../grid/layer.ts';
import type { Pass } from '../grid/passes.ts';
import { NO_CELL, type Chunk } from '../grid/rows.ts';
import type { Draft } from '../platform/types.ts';
import { CellSorter, type CellOrder } from './cell-order.ts';

/** A run of records that each cell has at each level. */
export interface Stream {
  /** A record is one slot from each of the next of `encode`'s buffers, with this many words. */
  readonly parts: readonly number[];
  start(cell: number, lod: number): readonly [file: string, position: number];
}

export interface Encoding {
  readonly streams: readonly Stream[];
  /** Buffers with a slot for each row that `order` lists. */
  encode(chunk: Chunk, order: DeviceBuffer<'u32'>): DeviceBuffer<'u32'>[];
}

/** One chunk, encoded. */
interface Batch extends Omit<CellOrder, 'rows'> {
  readonly slots: readonly Uint32Array[];
}

/** Chunks wait until each cell has about this much, so that writes are few and long. */
const BYTES_PER_CELL = 1 << 17;
const MOST_WAITING_BYTES = 24 << 20;
const MOST_WAITING_CHUNKS = 64;

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

/** Writes the records of one level. */
class LevelWriter {
  /** The slots of batches that have been written, to read later ones into. */
  readonly spares: Batch['slots'][] = [];
  readonly #draft: Draft;
  readonly #streams: readonly Stream[];
  readonly #lod: number;
  readonly #counts: Float64Array;
  readonly #written: Float64Array;
  readonly #waiting: Batch[] = [];

  constructor(draft: Draft, streams: readonly Stream[], lod: number, cells: readonly Cell[]) {
    this.#draft = draft;
    this.#streams = streams;
    this.#lod = lod;
    this.#counts = Float64Array.from(cells, ({ counts }) => counts[lod]);
    this.#written = new Float64Array(cells.length);
  }

  get isComplete(): boolean {
    return this.#counts.every((count, cell) => count === this.#written[cell]);
  }

  add(batch: Batch): void {
    this.#waiting.push(batch);
  }

  /** Merges the waiting batches by cell. False if a cell has more splats than it has room for. */
  async flush(): Promise<boolean> {
    const cursors = this.#waiting.splice(0).map((batch) => ({ ...batch, at: 0 }));
    for (;;) {
      const cell = cursors.reduce(
        (least, { cells, at }) => Math.min(least, cells[at] ?? NO_CELL),
        NO_CELL,
      );
      if (cell === NO_CELL) break;
      const runs = cursors
        .filter(({ cells, at }) => cells[at] === cell)
        .map((cursor) => ({
          slots: cursor.slots,
          from: cursor.starts[cursor.at],
          to: cursor.starts[++cursor.at],
        }));
      const before = this.#written[cell];
      this.#written[cell] += sum(runs.map(({ from, to }) => to - from));
      if (this.#written[cell] > this.#counts[cell]) return false;
      let firstSlot = 0;
      for (const { parts, start } of this.#streams) {
        const [file, position] = start(cell, this.#lod);
        const pieces: Uint32Array[] = [];
        for (const { slots, from, to } of runs) {
          // The parts of a record take turns, so only a record of one part runs on into the next.
          const step = parts.length === 1 ? to - from : 1;
          for (let record = from; record < to; record += step) {
            for (const [part, words] of parts.entries())
              pieces.push(
                slots[firstSlot + part].subarray(record * words, (record + step) * words),
              );
          }
        }
        await this.#draft.write(file, position + 4 * sum(parts) * before, pieces);
        firstSlot += parts.length;
      }
    }
    this.spares.push(...cursors.map(({ slots }) => slots));
    return true;
  }
}

export async function spreadLayer(
  pass: Pass,
  draft: Draft,
  layer: Layer,
  cells: readonly Cell[],
  { streams, encode }: Encoding,
): Promise<void> {
  const { engine } = pass;
  const { file } = layer;
  const writer = new LevelWriter(draft, streams, layer.lod, cells);
  const sorter = new CellSorter(cells.length, cellFinder(layer.lattice, cells));
  const changed = (): never => {
    throw fileError(file, 'its splats changed after the grid was built');
  };

  const results = pass.over(file, async (chunk) => {
    const { rows, ...runs } = sorter.sort(await locateOrRecall(engine, layer, chunk)) ?? changed();
    const spare = writer.spares.pop();
    const slots = await pass.queue(() => {
      const buffers = encode(chunk, engine.buffer(rows));
      return Promise.all(buffers.map((buffer, k) => buffer.as('u32').read({ reuse: spare?.[k] })));
    });
    return { ...runs, slots };
  });

  const room = Math.min(cells.length * BYTES_PER_CELL, MOST_WAITING_BYTES);
  let [bytes, chunks] = [0, 0];
  async function flush(): Promise<void> {
    [bytes, chunks] = [0, 0];
    if (!(await writer.flush())) changed();
  }
  for await (const batch of results) {
    writer.add(batch);
    bytes += sum(batch.slots.map(({ byteLength }) => byteLength));
    if (bytes >= room || ++chunks === MOST_WAITING_CHUNKS) await flush();
  }
  await flush();
  if (!writer.isComplete) changed();
}

/** The one cell of a `wholeLayer`. */
export const wholeCell = (count: number): Cell[] => [{ x: 0, y: 0, counts: [count] }];
