import { BLANKS, looksNumeric, Problem, quote, type SampleRow } from '@isobit/tables';
import type { ReadGraphOptions } from '../types.ts';
import { weightRank } from '../weight-names.ts';
import { Body } from './body.ts';
import { findEndColumns } from './column-names.ts';
import { areCounting, areDistinct, areNumeric, cellsOf } from './sampled-column.ts';
import type { Table } from './scan.ts';

/** What a table's first rows are. Rows above the header, or above the data, are titles. */
export interface TableStart {
  readonly titles: readonly SampleRow[];
  readonly header?: SampleRow;
  readonly data: readonly SampleRow[];
  /** The number of cells in a row of data. */
  readonly width: number;
}

export const MAX_TITLE_ROWS = 20;

export function findTableStart(table: Table, options: ReadGraphOptions): TableStart {
  const withRowNames =
    options.rowNames === false ? undefined : startWithRowNames(table, options.rowNames);
  if (withRowNames) return withRowNames;
  const { rows } = table;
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
  // R and pandas leave the cell above their row numbers empty.
  const isAboveNumbers =
    rows[first].cells[0] === '' &&
    rows.length > first + 1 &&
    areCounting(cellsOf(rows.slice(first + 1), 0));
  if (body.isHeader(first) || isAboveNumbers) return at(first, true);

  const inComment = commentAsHeader(rows[first], wanted, table.dialect.delimiter);
  if (inComment) return { ...at(first, false), header: inComment };
  // A first line of counts names nothing.
  if (options.header && rows[first].cells.every(looksNumeric)) return at(first + 1, false);
  if (options.header || wanted.length > 0) return at(first, true);
  if (options.rowNames === undefined) requireNoRowNames(rows[first - 1], rows.slice(first));
  if (body.standsOut(first) || body.mayNameColumns(first))
    throw unclearHeader(rows[first], 'a title or a header');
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

function commentAsHeader(
  row: SampleRow,
  wanted: readonly string[],
  delimiter: string,
): SampleRow | undefined {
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
  // Prose does not have a delimiter for each of many columns.
  const isWide = delimiter !== BLANKS && row.comment!.length > 3;
  return isNamed || isWide || hasNames(header, wanted) ? header : undefined;
}

/** R names the rows in a column for which the header has no cell, and quotes both by default. */
function startWithRowNames({ rows, head }: Table, isAsked = false): TableStart | undefined {
  const width = new Body(rows).width;
  const index = rows
    .slice(0, MAX_TITLE_ROWS)
    .findLastIndex(
      (row, k) =>
        row.width === width - 1 && !row.cells.some(looksNumeric) && rows[k + 1]?.width === width,
    );
  const [header, data] = [rows[index], rows.slice(index + 1)];
  if (!header && isAsked)
    throw new Problem(
      `--row-names: expected a header of ${width - 1} names above rows of ${width} cells`,
    );
  if (!header || width < 3 || rows.slice(0, index).some((row) => row.width === width))
    return undefined;
  const names = cellsOf(data, 0);
  const lines = head.split(/\r\n?|\n/, data[0].line);
  const areQuoted = [header, data[0]].every(({ line }) => lines[line - 1].startsWith('"'));
  const areRowNumbers =
    areCounting(names) &&
    data.length > 1 &&
    !areNumeric(cellsOf(data, 1)) &&
    findEndColumns(header.cells);
  const isSure =
    data.every((row) => row.width === width) &&
    areDistinct(names) &&
    ((areQuoted && names.every(looksNumeric)) || areRowNumbers);
  if (!isAsked && !isSure) return undefined;
  return {
    titles: rows.slice(0, index),
    header: { ...header, cells: ['', ...header.cells], width },
    data,
    width,
  };
}

/** R numbers the rows but gives that column no name, so its header looks like a title. */
function requireNoRowNames(title: SampleRow | undefined, data: readonly SampleRow[]): void {
  if (!title || title.beforeGap || title.cells.length < 2 || data.length < 2) return;
  const isNumbered = data.every(
    ({ cells }, row) => cells[0] === String(row + 1) && cells.length === title.cells.length + 1,
  );
  const isPath = data.slice(0, -1).every(({ cells }, row) => cells[1] === String(row + 2));
  if (!isNumbered || isPath) return;
  throw new Problem(
    'the rows seem to be numbered in a column that has no name; pass --row-names if this line is the header, or --no-row-names if it is a title',
    title.line,
  );
}
