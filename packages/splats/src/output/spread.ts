/** The last pass: each encoded splat goes to its final offset, in input order within its cell. */
import type { DeviceBuffer } from '@isobit/engine';
import { bytesOf } from '../files/bytes.ts';
import { fileError } from '../files/splat-file.ts';
import { cellFinder, type Cell } from '../grid/cell-counts.ts';
import { levelsOf, locateOrRecall, type Layer } from '../grid/layer.ts';
import type { Pass } from '../grid/passes.ts';
import { NO_CELL, uploadChunk, type Chunk } from '../grid/rows.ts';
import type { Draft } from '../platform/types.ts';

/** A run of records that each cell has at each level. */
export interface Stream {
  /** A record is one slot from each of the next of `encode`'s buffers, with this many words. */
  readonly parts: readonly number[];
  start(cell: number, lod: number): readonly [file: string, position: number];
}

export interface Encoding {
  readonly streams: readonly Stream[];
  encode(chunk: Chunk): DeviceBuffer<'u32'>[];
}

/** Records wait in bins, one for each cell and level, so that writes are few and long. */
const BYTES_PER_BIN = 1 << 16;
const MOST_WAITING_BYTES = 24 << 20;

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

function copySlots(
  source: Uint32Array,
  words: number,
  target: Uint32Array,
  recordWords: number,
  offset: number,
  places: Int32Array,
  from: number,
  to: number,
): void {
  const quads = words & ~3;
  for (let row = from; row < to; row++) {
    if (places[row] < 0) continue;
    const read = row * words;
    const write = places[row] * recordWords + offset;
    let k = 0;
    for (; k < quads; k += 4) {
      target[write + k] = source[read + k];
      target[write + k + 1] = source[read + k + 1];
      target[write + k + 2] = source[read + k + 2];
      target[write + k + 3] = source[read + k + 3];
    }
    for (; k < words; k++) target[write + k] = source[read + k];
  }
}

/** The bins of one level. */
class Bins {
  readonly #draft: Draft;
  readonly #streams: readonly Stream[];
  readonly #lod: number;
  readonly #indexOf: (number: number) => number;
  /** Bin `k` has the records from `starts[k]` up to `starts[k + 1]` of each arena. */
  readonly #starts: Int32Array;
  readonly #arenas: Uint32Array[];
  readonly #next: Int32Array;
  /** Where each bin is full, or has its cell's last splat. */
  readonly #ends: Int32Array;
  readonly #counts: Float64Array;
  readonly #written: Float64Array;
  #places = new Int32Array(0);

  /** `share` is the part of each cell's records that can wait. */
  constructor(
    draft: Draft,
    streams: readonly Stream[],
    lod: number,
    cells: readonly Cell[],
    indexOf: (number: number) => number,
    share: number,
  ) {
    this.#draft = draft;
    this.#streams = streams;
    this.#lod = lod;
    this.#indexOf = indexOf;
    this.#counts = Float64Array.from(cells, ({ counts }) => counts[lod]);
    this.#written = new Float64Array(cells.length);
    const starts = (this.#starts = new Int32Array(cells.length + 1));
    this.#counts.forEach((count, k) => (starts[k + 1] = starts[k] + Math.ceil(count * share)));
    this.#next = starts.slice(0, -1);
    this.#ends = starts.slice(1);
    this.#arenas = streams.map(({ parts }) => new Uint32Array(starts[cells.length] * sum(parts)));
  }

  get isComplete(): boolean {
    return this.#counts.every((count, cell) => count === this.#written[cell]);
  }

  /** False if a splat has no room left in its cell. */
  async add(numbers: Uint32Array, slots: readonly Uint32Array[]): Promise<boolean> {
    if (this.#places.length < numbers.length) this.#places = new Int32Array(numbers.length);
    for (let from = 0; from < numbers.length;) {
      const filled: number[] = [];
      const to = this.#assign(numbers, from, filled);
      if (to === from) return false;
      let part = 0;
      this.#streams.forEach(({ parts }, k) => {
        let offset = 0;
        for (const words of parts) {
          copySlots(
            slots[part++],
            words,
            this.#arenas[k],
            sum(parts),
            offset,
            this.#places,
            from,
            to,
          );
          offset += words;
        }
      });
      for (const cell of filled) await this.#flush(cell);
      from = to;
    }
    return true;
  }

  /** Gives rows their places in the arenas, up to the first whose bin is full. */
  #assign(numbers: Uint32Array, from: number, filled: number[]): number {
    const [places, next, ends, indexOf] = [this.#places, this.#next, this.#ends, this.#indexOf];
    for (let row = from; row < numbers.length; row++) {
      places[row] = -1;
      if (numbers[row] === NO_CELL) continue;
      const cell = indexOf(numbers[row]);
      if (cell === NO_CELL || next[cell] === ends[cell]) return row;
      places[row] = next[cell]++;
      if (next[cell] === ends[cell]) filled.push(cell);
    }
    return numbers.length;
  }

  async #flush(cell: number): Promise<void> {
    const [start, end] = [this.#starts[cell], this.#ends[cell]];
    for (const [k, stream] of this.#streams.entries()) {
      const words = sum(stream.parts);
      const [file, position] = stream.start(cell, this.#lod);
      const bytes = bytesOf(this.#arenas[k].subarray(start * words, end * words));
      await this.#draft.write(file, position + 4 * words * this.#written[cell], bytes);
    }
    this.#written[cell] += end - start;
    this.#next[cell] = start;
    this.#ends[cell] = Math.min(end, start + this.#counts[cell] - this.#written[cell]);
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
  const { file, firstLod } = layer;
  const lods = Array.from({ length: levelsOf(layer) }, (_, level) => firstLod + level);
  const records = sum(lods.map((lod) => sum(cells.map(({ counts }) => counts[lod]))));
  const bytes = 4 * records * sum(streams.flatMap(({ parts }) => parts));
  const waiting = Math.min((cells.length * lods.length + 16) * BYTES_PER_BIN, MOST_WAITING_BYTES);
  const share = Math.min(1, waiting / bytes);
  const indexOf = cellFinder(layer.lattice, cells);
  const levels = lods.map((lod) => new Bins(draft, streams, lod, cells, indexOf, share));
  const changed = (): Error => fileError(file, 'its splats changed after the grid was built');

  const spares: Uint32Array[][] = [];
  const results = pass.over(file, (rows, first) => {
    const chunk = uploadChunk(engine, file.layout, rows, first);
    const readNumbers = locateOrRecall(engine, layer, chunk);
    const spare = spares.pop();
    const slots = encode(chunk).map((buffer, k) => buffer.readReusing(spare?.[k]));
    return Promise.all([readNumbers(), Promise.all(slots)]);
  });
  for await (const [numbers, slots] of results) {
    for (const [level, bins] of levels.entries())
      if (!(await bins.add(numbers[level], slots))) throw changed();
    spares.push(slots);
  }
  if (!levels.every((bins) => bins.isComplete)) throw changed();
}

/** The one cell of a `wholeLayer`. */
export const wholeCell = (count: number): Cell[] => [{ x: 0, y: 0, counts: [count] }];
