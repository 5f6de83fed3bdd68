/**
 * The second pass: how many splats each cell has at each level.
 *
 * Cell numbers need the bounds, so they cannot come in the first.
 */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import { InputError, u32x2 } from '@isobit/ir';
import { histogram, sort } from '@isobit/primitives';
import { cellNumberer, type Lattice } from './lattice.ts';
import { locate, type Layer } from './layer.ts';
import type { Pass } from './passes.ts';
import { NO_CELL } from './rows.ts';

export interface Cell {
  /** The column, counted from the least x of the scene. */
  readonly x: number;
  /** The row, counted from the least y. */
  readonly y: number;
  /** Its splats at each level of detail. */
  readonly counts: readonly number[];
}

const MOST_CELLS = 1 << 20;
/** A lattice up to this size gets a counter for every cell. A larger one is mostly empty. */
const MOST_DENSE_CELLS = 1 << 14;
const PLACES_AT_ONCE = 1 << 18;

export class CellCounts {
  readonly #lattice: Lattice;
  readonly #levels: number;
  readonly #isDense: boolean;
  readonly #counts = new Map<number, number[]>();

  constructor(lattice: Lattice, levels: number) {
    this.#lattice = lattice;
    this.#levels = levels;
    this.#isDense = lattice.columns * lattice.rows <= MOST_DENSE_CELLS;
  }

  async addLayer(pass: Pass, layer: Layer): Promise<void> {
    const { engine } = pass;
    const tallies = pass.over(layer.file, (chunk) =>
      this.#tally(engine, locate(engine, layer, chunk)).read(),
    );
    for await (const tally of tallies) this.#merge(tally, layer.lod);
  }

  /** Counts remembered places with no need of the file, and gives their cell numbers. */
  async addPlaces(pass: Pass, places: Uint32Array, lod: number): Promise<Uint32Array> {
    const { engine } = pass;
    const all = new Uint32Array(places.length / 2);
    const most = Math.min(PLACES_AT_ONCE, Math.floor(engine.info.limits.bufferBytes / 16) || 1);
    for (let first = 0; first < all.length; first += most) {
      const [numbers, tally] = await pass.queue(() => {
        const part = engine.buffer(places.subarray(2 * first, 2 * (first + most)), u32x2);
        const cells = cellNumberer(engine, this.#lattice)(part);
        return Promise.all([cells, this.#tally(engine, cells)].map((buffer) => buffer.read()));
      });
      all.set(numbers, first);
      this.#merge(tally, lod);
      await pass.advance(numbers.length);
    }
    return all;
  }

  /** The occupied cells, by column and then by row. */
  cells(): Cell[] {
    const { rows } = this.#lattice;
    return Array.from(Uint32Array.from(this.#counts.keys()).sort(), (number) => ({
      x: Math.floor(number / rows),
      y: number % rows,
      counts: this.#counts.get(number)!,
    }));
  }

  /** A count for every cell, or else the numbers in order. */
  #tally(engine: Engine, numbers: DeviceBuffer<'u32'>): DeviceBuffer<'u32'> {
    const bins = this.#lattice.columns * this.#lattice.rows;
    return this.#isDense ? histogram(engine, numbers, { bins }) : sort(engine, numbers).keys;
  }

  #merge(tally: Uint32Array, lod: number): void {
    if (this.#isDense)
      return tally.forEach((count, number) => count > 0 && this.#add(number, lod, count));
    for (let start = 0, end = 0; start < tally.length && tally[start] !== NO_CELL; start = end) {
      while (end < tally.length && tally[end] === tally[start]) end++;
      this.#add(tally[start], lod, end - start);
    }
  }

  #add(number: number, lod: number, count: number): void {
    if (!this.#counts.has(number)) {
      if (this.#counts.size === MOST_CELLS)
        throw new InputError(
          `over ${MOST_CELLS} cells are occupied, which is the limit; use larger cells`,
        );
      this.#counts.set(number, new Array<number>(this.#levels).fill(0));
    }
    this.#counts.get(number)![lod] += count;
  }
}

/** Finds the place among `cells` of a cell number, or `NO_CELL`. */
export function cellFinder(
  { columns, rows }: Lattice,
  cells: readonly Pick<Cell, 'x' | 'y'>[],
): (number: number) => number {
  if (columns * rows > MOST_CELLS) {
    const places = new Map(cells.map(({ x, y }, index) => [(x * rows + y) | 0, index]));
    return (number) => places.get(number | 0) ?? NO_CELL;
  }
  const places = new Uint32Array(columns * rows).fill(NO_CELL);
  cells.forEach(({ x, y }, index) => (places[x * rows + y] = index));
  return (number) => (number < places.length ? places[number] : NO_CELL);
}
