import { NO_CELL } from '../grid/rows.ts';

/** A chunk's rows by cell, and within a cell in the file's order. */
export interface CellOrder {
  /** Padded with zeros, so that most chunks have as many and can share memory. */
  readonly rows: Uint32Array;
  /** The cells that have any, ascending. */
  readonly cells: Uint32Array;
  /** Cell `cells[k]` has the rows from `starts[k]` up to `starts[k + 1]`. */
  readonly starts: Uint32Array;
}

const PADDED_TO = 1024;

/** A counting sort whose time does not grow with the number of cells. */
export class CellSorter {
  readonly #indexOf: (number: number) => number;
  /** All zero between chunks. */
  readonly #tallies: Uint32Array;
  #cellOfRow = new Int32Array(0);
  #found = new Uint32Array(0);

  constructor(cellCount: number, indexOf: (number: number) => number) {
    this.#indexOf = indexOf;
    this.#tallies = new Uint32Array(cellCount);
  }

  /** Undefined if a splat's cell is not one of the grid's. */
  sort(numbers: Uint32Array): CellOrder | undefined {
    if (this.#found.length < numbers.length) {
      this.#cellOfRow = new Int32Array(numbers.length);
      this.#found = new Uint32Array(numbers.length);
    }
    const tallies = this.#tallies;
    const found = this.#tally(numbers);
    if (found < 0) return undefined;
    const cells = this.#found.slice(0, found).sort();
    const starts = new Uint32Array(found + 1);
    for (let k = 0; k < found; k++) {
      starts[k + 1] = starts[k] + tallies[cells[k]];
      tallies[cells[k]] = starts[k];
    }
    const padded = Math.ceil(starts[found] / PADDED_TO) * PADDED_TO;
    const rows = this.#place(numbers.length, new Uint32Array(Math.min(padded, numbers.length)));
    for (let k = 0; k < found; k++) tallies[cells[k]] = 0;
    return { rows, cells, starts };
  }

  /** Gives how many cells have rows, or -1. */
  #tally(numbers: Uint32Array): number {
    const [tallies, cellOfRow, indexOf] = [this.#tallies, this.#cellOfRow, this.#indexOf];
    let found = 0;
    for (let row = 0; row < numbers.length; row++) {
      cellOfRow[row] = -1;
      if (numbers[row] === NO_CELL) continue;
      const cell = indexOf(numbers[row]);
      if (cell === NO_CELL) return -1;
      cellOfRow[row] = cell;
      if (tallies[cell]++ === 0) this.#found[found++] = cell;
    }
    return found;
  }

  #place(count: number, rows: Uint32Array): Uint32Array {
    const [next, cellOfRow] = [this.#tallies, this.#cellOfRow];
    for (let row = 0; row < count; row++)
      if (cellOfRow[row] >= 0) rows[next[cellOfRow[row]]++] = row;
    return rows;
  }
}
