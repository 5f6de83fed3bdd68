/** What the first rows show of a column. */
import { looksNumeric, type SampleRow } from '@isobit/tables';
import { MISSING } from '../attributes/typed-texts.ts';

export type Cells = readonly string[];

export const cellsOf = (rows: readonly SampleRow[], column: number): Cells =>
  rows.map(({ cells }) => cells[column] ?? '');

export const countDistinct = (cells: Cells): number => new Set(cells).size;

export const areDistinct = (cells: Cells): boolean => countDistinct(cells) === cells.length;

export function shareValues(first: Cells, second: Cells): boolean {
  const values = new Set(first);
  return second.some((cell) => values.has(cell));
}

export function areNumeric(cells: Cells): boolean {
  const present = cells.filter((cell) => !MISSING.test(cell));
  return present.length > 0 && present.filter(looksNumeric).length >= present.length / 2;
}

/** Roughly: enough to tell zeros, whole numbers and years. A blank is 0. */
export const valueOf = (cell: string | undefined): number => Number((cell ?? '').replace(',', '.'));

/** Whether they go up by one from 0 or 1. */
export function areCounting(cells: Cells): boolean {
  const first = cells[0] === '0' ? 0 : 1;
  return cells.every((cell, place) => cell === String(first + place));
}

const TIMES: readonly (readonly [what: string, least: number, most: number])[] = [
  ['years', 1800, 2100],
  ['dates', 1900_01_01, 2100_12_31],
  ['times', 5e8, 2.5e9],
  ['times', 5e11, 2.5e12],
  ['times', 5e14, 2.5e15],
  ['times', 5e17, 2.5e18],
];

/** What a column of numbers seems to hold, if that is no amount. */
export function seemingTimes(cells: Cells): string | undefined {
  // 0 and -1 stand for a time that is not known.
  const values = cells
    .filter(looksNumeric)
    .map(valueOf)
    .filter((x) => x !== 0 && x !== -1);
  if (values.length < 2) return undefined;
  return TIMES.find(([what, least, most]) =>
    values.every((x) => x >= least && x <= most && (what === 'times' || Number.isInteger(x))),
  )?.[0];
}
