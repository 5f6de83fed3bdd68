/** Tells an adjacency matrix from an edge list, and finds where its names are. */
import { looksNumeric, Problem, type SampleRow } from '@isobit/tables';
import { MISSING } from '../attributes/typed-texts.ts';
import type { ReadGraphOptions } from '../types.ts';
import { findEndColumns } from './column-names.ts';
import { MAX_TITLE_ROWS } from './header.ts';
import { areCounting, areDistinct, cellsOf, valueOf } from './sampled-column.ts';
import type { Table } from './scan.ts';

export interface MatrixShape {
  readonly titles: readonly SampleRow[];
  /** The columns' names, without the corner. */
  readonly names?: readonly string[];
  readonly hasRowNames: boolean;
  /** The empty columns to its left. */
  readonly indent: number;
  readonly size: number;
  readonly data: readonly SampleRow[];
}

/** What a matrix has where there is no edge, besides zero. */
export const isGap = (cell: string): boolean =>
  MISSING.test(cell) || /^(inf(inity)?|∞|–|—)$/i.test(cell);
const isValue = (cell: string): boolean => looksNumeric(cell) || isGap(cell);

/** A square of fewer rows is also a usual size for an edge list that was typed by hand. */
const SURE_SIZE = 5;
/** An edge list with this many columns of numbers has a header to tell them apart. */
const WIDE_SIZE = 7;

/** None where the table is square with them, as an upper triangle is. */
function indentOf(rows: readonly SampleRow[]): number {
  const body = rows.slice(rows.length >> 2).filter(({ cells }) => cells.length > 1);
  if (body.length === 0 || body.some(({ cells }) => cells.length === rows.length)) return 0;
  return Math.min(
    ...[...rows.filter(({ cells }) => cells.length > 2), ...body].map(({ cells }) =>
      cells.findIndex(Boolean),
    ),
  );
}

export function findMatrixShape(table: Table, options: ReadGraphOptions): MatrixShape {
  const indent = indentOf(table.rows);
  const rows = table.rows.map((row) => ({
    ...row,
    cells: row.cells.slice(Math.min(indent, row.cells.findIndex(Boolean))),
    width: row.width - indent,
  }));
  const widest = Math.max(...rows.slice(rows.length >> 1).map(({ cells }) => cells.length));
  const isTitle = ({ cells, beforeGap }: SampleRow, row: number): boolean => {
    if (
      cells.every(isValue) ||
      rows.some((other, k) => k > row && other.cells[0] !== '' && cells.includes(other.cells[0]))
    )
      return false;
    const next = rows[row + 1]?.cells;
    const isAboveNames = next !== undefined && !next.slice(1).some(isValue) && next.length > 1;
    return (
      isAboveNames ||
      cells.length === 1 ||
      (!cells.slice(1).every(isValue) &&
        (cells.length < widest - 1 || (beforeGap && cells.length > widest)))
    );
  };
  let first = 0;
  while (first < Math.min(rows.length - 1, MAX_TITLE_ROWS) && isTitle(rows[first], first)) first++;
  const [top, ...rest] = rows.slice(first);
  if (!top) throw new Problem('expected the rows of a matrix');

  const firsts = cellsOf(rest, 0);
  const repeatsNames =
    rest.length > 0 && areDistinct(firsts) && firsts.every((cell) => top.cells.includes(cell));
  const hasCorner = top.cells[0] === '' || (!isValue(top.cells[0]) && firsts.every(looksNumeric));
  const isNumbered =
    top.cells.length > 2 && areCounting(top.cells) && rest.length === top.cells.length;
  const hasHeader =
    options.header ??
    (!top.cells.slice(1).every(isValue) || (hasCorner && repeatsNames) || isNumbered);
  const data = hasHeader ? rest : [top, ...rest];
  const width = Math.max(0, ...data.map(({ cells }) => cells.length));
  const lacksCorner = hasHeader && width === top.cells.length + 1 && top.cells[0] !== '';
  const hasRowNames =
    options.rowNames ??
    (lacksCorner ||
      !cellsOf(data, 0).every(isValue) ||
      (hasHeader && (top.cells[0] === '' || (repeatsNames && !isNumbered))));
  const namesFirstRow = hasRowNames && repeatsNames && top.cells[0] === firsts[0];
  const names = hasHeader
    ? top.cells.slice(
        hasRowNames && !lacksCorner && !namesFirstRow
          ? Math.max(top.cells.findIndex(Boolean), 1)
          : 0,
      )
    : undefined;
  const isPadded =
    data.every((row) => row.width > width) && data.length + Number(hasRowNames) === width + 1;
  const size = names?.length ?? width + Number(isPadded) - Number(hasRowNames);
  return { titles: rows.slice(0, first), names, hasRowNames, indent, size, data };
}

/** The table's shape if it is surely a matrix. Throws if it may be one. */
export function matrixIn(table: Table, options: ReadGraphOptions): MatrixShape | undefined {
  if (table.rows.length < 2) return undefined;
  const shape = findMatrixShape(table, options);
  const { names, hasRowNames, size, data } = shape;
  const values = data.map(({ cells }) => cells.slice(Number(hasRowNames)));
  if (size < 2 || data.length < 2 || !values.every((row) => row.every(isValue))) return undefined;
  const labels = hasRowNames ? cellsOf(data, 0) : [];
  if (!areDistinct(labels)) return undefined;

  const isSquare = table.isWhole ? data.length === size : data.length <= size;
  const namesAgree = names && hasRowNames && labels.every((label) => names.includes(label));
  if (
    namesAgree &&
    (isSquare || data.length > 2) &&
    (size >= SURE_SIZE || !names.some(looksNumeric))
  )
    return shape;

  const at = (row: number, column: number): number => valueOf(values[row][column]) || 0;
  const everyCell = (test: (row: number, column: number) => boolean): boolean =>
    values.every((_, row) => values.every((__, column) => test(row, column)));
  const isBinary = values.every((row) =>
    row.every((cell) => !(Math.abs(valueOf(cell) - 0.5) > 0.5) && !(valueOf(cell) % 1)),
  );
  const isIncidence = hasRowNames && isBinary && data.length > 2;
  if (names && findEndColumns(names) && !isIncidence) return undefined;
  const hasDiagonalOf = (value: number): boolean =>
    values.every((_, row) => at(row, row) === value);
  const hasPattern =
    isSquare &&
    (isBinary ||
      hasDiagonalOf(0) ||
      ((hasDiagonalOf(1) || size > 3 || (size > 2 && everyCell((a, b) => at(a, b) <= at(a, a)))) &&
        everyCell((a, b) => at(a, b) === at(b, a))));
  const mayHoldNumbering =
    !names && !hasRowNames && areCounting(values[0].slice(1)) && options.header === undefined;
  if (hasPattern && size >= SURE_SIZE && !mayHoldNumbering && !(names && hasRowNames)) return shape;

  const hasZeros = [0, 1, 2].every(
    (column) => values.filter((_, row) => at(row, column) === 0).length >= values.length / 4,
  );
  const isSparse =
    size > 2 &&
    hasZeros &&
    (size > 3 || values.some((_, row) => at(row, 0) === 0 && at(row, 1) === 0));
  const isPair = size === 2 && !hasRowNames && (isBinary || !hasDiagonalOf(0));
  const hasWordsDown =
    names &&
    hasRowNames &&
    table.rows[shape.titles.length].cells[0] === '' &&
    !labels.some(looksNumeric);
  const mayBeMatrix =
    hasPattern ||
    isSparse ||
    hasWordsDown ||
    (!names && size >= (data.length < size ? SURE_SIZE : WIDE_SIZE)) ||
    (isSquare && size >= SURE_SIZE) ||
    (isBinary && data.length > 2);
  if (!mayBeMatrix || (isPair && (data.length === 2 || !!names))) return undefined;
  throw new Problem(
    `this may be an adjacency matrix; pass --format matrix if it is${mayHoldNumbering ? ' (with --header --row-names if its rows and columns are numbered)' : ''}, ` +
      'or --format edgelist if each row is an edge',
    table.rows[shape.titles.length].line,
  );
}
