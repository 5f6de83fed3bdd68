import { looksNumeric, type SampleRow } from '@isobit/tables';
import { weightRank, wordsOf } from '../weight-names.ts';
import { findEndColumns, isIdName, isMetadata, isNodeNoun, isPlaceholder } from './column-names.ts';

/** What programs write for a number that they lack, and numbers with a unit or a typing slip. */
const FAILED_NUMBER = /^([-+]?(nan|inf|infinity)|n\/?a|null|none|[-?]|#.*|[-+($€£]*\.?\d.*|)$/i;

/** The shape that most of a table's rows have, against which its first rows are judged. */
export class Body {
  /** The usual number of cells, with the empty ones at the end and without. */
  readonly width: number;
  private readonly filled: number;
  private readonly rows: readonly SampleRow[];
  private readonly numericColumns: readonly number[];

  constructor(rows: readonly SampleRow[]) {
    this.rows = rows;
    this.width = commonest(rows, (row) => row.width);
    this.filled = commonest(rows, (row) => row.cells.length);
    const regular = rows.filter((row) => row.cells.length === this.filled);
    const late = regular.slice(Math.floor(regular.length / 2));
    this.numericColumns = Array.from({ length: this.filled }, (_, column) => column).filter(
      (column) => late.filter(({ cells }) => looksNumeric(cells[column])).length > late.length / 2,
    );
  }

  isSurelyData(index: number): boolean {
    const hasNumbers = this.numericColumns.length > 0 && this.hasDataShape(this.rows[index]);
    return hasNumbers || this.idsRecur(index);
  }

  /** Whether the row is a header with usual names for the source and the target. */
  namesEnds(index: number): boolean {
    const { cells } = this.rows[index];
    const ends = findEndColumns(cells)?.map((column) => cells[column]);
    if (!ends) return false;
    const isPlain = ends.join().toLowerCase() === 'source,target';
    if (cells.some(looksNumeric)) return isPlain && this.fits(index) && !this.idsRecur(index);
    // A title such as "Flights from Oslo to Rome" is not as wide as the rows under it.
    const others = cells.filter((cell) => !ends.includes(cell));
    const isUsual = (name: string): boolean => weightRank(name) > 0 || isMetadata(name);
    const leads = isPlain && ends[0] === cells[0] && ends[1] === cells[1];
    if (!this.fits(index) && !leads && !others.every(isUsual)) return false;
    if (isPlain || others.some((name) => weightRank(name) > 0)) return true;

    return !hasSiblings(ends, this.rows.slice(index + 1)) && !this.idsRecur(index);
  }

  /** Whether the row is a header by its contrast with the rows below, whatever its names. */
  isHeader(index: number): boolean {
    if (!this.fits(index) || this.rows[index].cells.length < 2) return false;
    const { cells } = this.rows[index];
    // pandas numbers the columns that have no names.
    if (/^,0,1(,2(,3)?)?$/.test(cells.join())) return true;
    if (/^0,1(,2(,3)?)?$/.test(cells.join())) {
      const later = this.rows.slice(index + 1);
      return later.length > 0 && !later.some((row) => row.cells.slice(0, 2).some(looksNumeric));
    }
    if (this.numericColumns.length === 0) {
      const ids = cells.slice(0, 2);
      const areNames =
        ids.every(isNodeNoun) ||
        (isIdName(ids[0]) && ids[1] !== '' && isMetadata(ids[1])) ||
        (ids.every(isPlaceholder) && this.rows.length > 1 && !hasSiblings(ids, this.rows));
      return areNames && !this.idsRecur(index);
    }
    const names = this.numericColumns.map((column) => cells[column] ?? '');
    if (names.some(looksNumeric) || names.every((name) => FAILED_NUMBER.test(name))) return false;
    return names.some((name) => weightRank(name) > 0) || !this.idsRecur(index);
  }

  isTitle(index: number): boolean {
    const { cells, beforeGap } = this.rows[index];
    const filled = cells.filter((cell) => cell !== '');
    if (filled.slice(0, 2).every(looksNumeric) || this.idsRecur(index)) return false;
    if (filled.length === 1) return this.filled > 1;
    const aboveHeader = this.isHeader(index + 1);
    if (cells.length === this.filled) {
      if (aboveHeader) return !this.isHeader(index + 2);
      return beforeGap && this.standsOut(index) && !this.isHeader(index);
    }
    if (aboveHeader || beforeGap) return true;

    // What is left may be an edge that lacks its weight, or has a space in an id.
    if (this.numericColumns.includes(0) && this.numericColumns.includes(1)) {
      return !looksNumeric(filled[0]);
    }
    const isProse = cells.length > this.filled && !cells.slice(this.filled - 1).some(looksNumeric);
    return isProse && this.numericColumns.length > 0;
  }

  /** Words where every other row has numeric ids, as in "Road network 2024". */
  standsOut(index: number): boolean {
    const [row, ...later] = this.rows.slice(index).map(({ cells }) => cells.slice(0, 2));
    const hasWord = row.some((id) => id !== '' && !looksNumeric(id));
    return hasWord && later.length > 0 && later.every((ids) => ids.every(looksNumeric));
  }

  /** Whether one of the row's ids is a word such as "gene" or "target", and neither comes again. */
  mayNameColumns(index: number): boolean {
    const ids = this.rows[index].cells.slice(0, 2);
    const isName = (id: string): boolean => isNodeNoun(id) && !/\d/.test(id);
    return (
      this.numericColumns.length === 0 &&
      index + 1 < this.rows.length &&
      ids.some(isName) &&
      !this.idsRecur(index)
    );
  }

  private fits(index: number): boolean {
    const row = this.rows.at(index);
    return row?.cells.length === this.filled || row?.width === this.width;
  }

  private hasDataShape({ cells }: SampleRow): boolean {
    return (
      cells.length === this.filled &&
      this.numericColumns.every((column) => looksNumeric(cells[column]))
    );
  }

  /** Whether a word among the row's ids is an id in a later row that is no copy of it. */
  private idsRecur(index: number): boolean {
    const { cells } = this.rows[index];
    const words = cells.slice(0, 2).filter((cell) => cell !== '' && !looksNumeric(cell));
    return this.rows
      .slice(index + 1)
      .some(
        (other) =>
          other.cells.slice(0, 2).some((id) => words.includes(id)) &&
          other.cells.some((cell, column) => cell !== cells[column]) &&
          this.hasDataShape(other),
      );
  }
}

/** "node1 node2" is data beside "node3 node4", and so is "u v" beside "x y". */
function hasSiblings(ends: readonly string[], rows: readonly SampleRow[]): boolean {
  return rows
    .flatMap((row) => row.cells.slice(0, 2))
    .some((id) => !ends.includes(id) && !looksNumeric(id) && stemOf(id) === stemOf(ends[0]));
}

/** A name without the number or single letter that tells it from its siblings. */
function stemOf(name: string): string {
  return wordsOf(name)
    .map((word) => (/^(\d+|.)$/.test(word) ? '*' : word))
    .join(' ');
}

/** The most common size. A tie goes to the rows with more numbers, then to the later row. */
function commonest(rows: readonly SampleRow[], sizeOf: (row: SampleRow) => number): number {
  const scores = new Map<number, number>();
  let best = 0;
  for (const row of rows) {
    const size = sizeOf(row);
    const numbers = row.cells.slice(0, 4).filter(looksNumeric).length;
    const vote = row.cells.length > 1 ? 1 + numbers / 4096 : 1e-6;
    scores.set(size, (scores.get(size) ?? 0) + vote);
    if (scores.get(size)! >= (scores.get(best) ?? 0)) best = size;
  }
  return best;
}
