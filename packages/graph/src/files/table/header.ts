import { Problem, quote } from '../problem.ts';
import type { ReadGraphOptions } from '../types.ts';
import { weightRank, wordsOf } from '../weight-names.ts';
import { findEndColumns, isNodeNoun } from './column-names.ts';
import { looksNumeric, type SampleRow } from './sample.ts';

/** What a table's first rows are. Rows above the header, or above the data, are titles. */
export interface TableStart {
  readonly titles: readonly SampleRow[];
  readonly header?: SampleRow;
  readonly data: readonly SampleRow[];
  /** The number of cells in a row of data. */
  readonly width: number;
}

const MAX_TITLE_ROWS = 20;
/** What programs write for a number that they lack, and numbers with a unit or a typing slip. */
const FAILED_NUMBER = /^([-+]?(nan|inf|infinity)|n\/?a|null|none|[-?]|#.*|[-+($€£]*\.?\d.*|)$/i;

export function findTableStart(rows: readonly SampleRow[], options: ReadGraphOptions): TableStart {
  const body = new Body(rows);
  const wanted = [options.source, options.target, options.weight].filter(
    (column): column is string => typeof column === 'string' && !/^\d+$/.test(column),
  );
  const at = (index: number, hasHeader: boolean): TableStart => {
    const header = hasHeader ? rows[index] : undefined;
    const data = rows.slice(hasHeader ? index + 1 : index);
    return {
      titles: rows.slice(0, index),
      header,
      data,
      width: header?.width ?? new Body(data).width,
    };
  };

  for (
    let index = 0;
    options.header !== false && index < Math.min(rows.length, MAX_TITLE_ROWS);
    index++
  ) {
    if (hasNames(rows[index], wanted) || body.namesEnds(index)) return at(index, true);
    if (body.isSurelyData(index)) break;
  }

  let first = 0;
  while (first < Math.min(rows.length - 1, MAX_TITLE_ROWS) && body.isTitle(first)) first++;
  if (first === rows.length || options.header === false) return at(first, false);
  if (body.isHeader(first)) return at(first, true);

  const inComment = commentAsHeader(rows[first], wanted);
  if (inComment) return { ...at(first, false), header: inComment };
  // A first line of counts names nothing.
  if (options.header && rows[first].cells.every(looksNumeric)) return at(first + 1, false);
  if (options.header || wanted.length > 0) return at(first, true);
  if (body.standsOut(first)) throw unclearHeader(rows[first], 'a title or a header');
  return at(first, false);
}

export function unclearHeader({ cells, line }: SampleRow, otherReading: string): Problem {
  return new Problem(
    `${quote(cells.join(' '))} could be an edge, or ${otherReading}; pass --header to skip it, or --no-header to keep it`,
    line,
  );
}

function hasNames({ cells }: SampleRow, wanted: readonly string[]): boolean {
  const names = cells.map((cell) => cell.toLowerCase());
  return (
    wanted.length > 0 &&
    cells.length > 1 &&
    wanted.every((name) => names.includes(name.toLowerCase()))
  );
}

function commentAsHeader(row: SampleRow, wanted: readonly string[]): SampleRow | undefined {
  // Names in a comment are often spaced differently from the rows.
  const cells = row.comment?.length === 1 ? row.comment[0].split(/[\s,;]+/) : row.comment;
  if (cells?.length !== row.cells.length || cells.some(looksNumeric)) return undefined;
  const header = { ...row, cells, line: row.line - 1 };
  const ends = findEndColumns(cells);
  // Prose such as "from A to B" has the names, but not side by side.
  const isNamed =
    ends &&
    Math.abs(ends[0] - ends[1]) === 1 &&
    (Math.min(...ends) === 0 || cells.some((cell) => weightRank(cell) > 0));
  return isNamed || hasNames(header, wanted) ? header : undefined;
}

/** The shape that most rows have, against which the first rows are judged. */
class Body {
  readonly width: number;
  private readonly rows: readonly SampleRow[];
  private readonly filled: number;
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
    const { cells } = this.rows[index];
    const hasNumbers =
      this.numericColumns.length > 0 &&
      this.numericColumns.every((column) => looksNumeric(cells[column]));
    return (
      (hasNumbers && cells.length === this.filled && !this.standsOut(index)) || this.idsRecur(index)
    );
  }

  namesEnds(index: number): boolean {
    const { cells } = this.rows[index];
    // A title such as "Flights from Oslo to Rome" is not as wide as the rows under it.
    if (
      cells.length !== this.filled &&
      this.rows[index].width !== this.width &&
      !hasPlainNames(cells)
    )
      return false;
    const ends = findEndColumns(cells)?.map((column) => cells[column]);
    if (!ends) return false;
    if (cells.some(looksNumeric)) return hasPlainNames(cells) && !this.idsRecur(index);
    if (hasPlainNames(cells) || cells.some((cell) => weightRank(cell) > 0 && cell.length > 1))
      return true;
    // "node1 node2" is data above "node3 node4", and so is "u v" above "x y".
    const pattern = (cell: string): string =>
      cell.replace(/\d+|(?<![a-z])[a-z]$|(?<=[a-z])[A-Z]$|(?<![a-zA-Z])[A-Z]$/g, '*');
    const later = this.rows
      .slice(index + 1)
      .flatMap((row) => row.cells.filter((cell) => !looksNumeric(cell)));
    return (
      !this.idsRecur(index) &&
      !later.some((cell) => !ends.includes(cell) && pattern(cell) === pattern(ends[0]))
    );
  }

  isTitle(index: number): boolean {
    const { cells, beforeGap } = this.rows[index];
    const filled = cells.filter((cell) => cell !== '');
    if (filled.slice(0, 2).every(looksNumeric) || this.idsRecur(index)) return false;
    if (filled.length === 1) return this.filled > 1;
    const aboveHeader = this.isHeader(index + 1);
    if (cells.length === this.filled) {
      return (aboveHeader && !this.isHeader(index + 2)) || (beforeGap && this.standsOut(index));
    }
    if (aboveHeader || beforeGap) return true;
    // Otherwise it may be a header that lacks a name, or an edge that lacks its weight.
    const isProse = cells.length > this.filled && !cells.slice(this.filled - 1).some(looksNumeric);
    return this.hasNumericIds()
      ? !filled.slice(0, 2).some(looksNumeric)
      : isProse && this.numericColumns.length > 0;
  }

  isHeader(index: number): boolean {
    const row = this.rows[index];
    if (!row || (row.cells.length !== this.filled && row.width !== this.width)) return false;
    const { cells } = row;
    if (cells.length < 2) return false;
    // pandas numbers the columns that have no names.
    if (/^,?0,1(,2(,3)?)?$/.test(cells.join()))
      return (
        cells[0] === '' ||
        (index + 1 < this.rows.length &&
          !this.rows.slice(index + 1).some((later) => looksNumeric(later.cells[0])))
      );
    if (this.numericColumns.length === 0)
      return cells.slice(0, 2).every(isNodeNoun) && !this.idsRecur(index);

    const overNumbers = this.numericColumns.map((column) => cells[column] ?? '');
    if (overNumbers.some(looksNumeric) || overNumbers.every((cell) => FAILED_NUMBER.test(cell)))
      return false;
    return overNumbers.some((cell) => weightRank(cell) > 0) || !this.idsRecur(index);
  }

  /** Words where every other row has a numeric id, as in "Road network 2024". */
  standsOut(index: number): boolean {
    const later = this.rows.slice(index + 1);
    const hasNumericIds = ({ cells }: SampleRow): boolean =>
      looksNumeric(cells[0]) && looksNumeric(cells[1]);
    return (
      later.length > 0 &&
      !hasNumericIds(this.rows[index]) &&
      later.every(hasNumericIds) &&
      !this.rows[index].cells.slice(0, 2).includes('')
    );
  }

  private hasNumericIds(): boolean {
    return this.numericColumns.includes(0) && this.numericColumns.includes(1);
  }

  /** Whether a word among the row's ids is an id in some other, different row. */
  private idsRecur(index: number): boolean {
    const { cells } = this.rows[index];
    const ids = cells.slice(0, 2).filter((cell) => cell !== '' && !looksNumeric(cell));
    return this.rows.some(
      (other, position) =>
        position > index &&
        other.cells.length === this.filled &&
        this.numericColumns.every((column) => looksNumeric(other.cells[column])) &&
        (ids.includes(other.cells[0]) || ids.includes(other.cells[1])) &&
        (other.cells[0] !== cells[0] ||
          other.cells[1] !== cells[1] ||
          this.numericColumns.length > 0),
    );
  }
}

function hasPlainNames(cells: readonly string[]): boolean {
  const names = cells.map((cell) => wordsOf(cell).join(' '));
  return (
    names.includes('source') &&
    names.includes('target') &&
    !names.some((name) => /^(and|to|the|of)$/.test(name))
  );
}

/** The most common size. A tie goes to the rows with more numbers, then to the later row. */
function commonest(rows: readonly SampleRow[], sizeOf: (row: SampleRow) => number): number {
  const scores = new Map<number, number>();
  let best = 0;
  for (const row of rows) {
    const size = sizeOf(row);
    const numbers = row.cells.slice(0, 4).filter(looksNumeric).length;
    scores.set(size, (scores.get(size) ?? 0) + (row.cells.length > 1 ? 1 + numbers / 4096 : 1e-6));
    if (scores.get(size)! >= (scores.get(best) ?? 0)) best = size;
  }
  return best;
}
