/** Every way of laying the tiles out that their names and the options allow. */
import { InputError } from '@isobit/ir';
import { least, most } from '../lists.ts';
import type { Cell } from '../types.ts';
import type { Numbering } from './numbering.ts';
import { startCorners, tileOrders, type StitchOptions } from './options.ts';

type Path = Required<Pick<StitchOptions, 'order' | 'snake' | 'start'>>;

export interface ScanPattern extends Path {
  readonly rows: number;
  readonly columns: number;
  cellOf(tile: number): Cell;
}

/** The tiles as `count` lines of `length`, before it is said which way those run. */
interface Lines {
  readonly count: number;
  readonly length: number;
  placeOf(tile: number): readonly [line: number, step: number];
}

/** The longest row or column that is looked for when none is given. */
const LONGEST_GUESSED_LINE = 500;

function layoutOf({ count, length, placeOf }: Lines, path: Path): ScanPattern {
  const { order, snake, start } = path;
  const [rows, columns] = order === 'rows' ? [count, length] : [length, count];
  return {
    ...path,
    rows,
    columns,
    cellOf(tile) {
      const [line, step] = placeOf(tile);
      const along = snake && line % 2 === 1 ? length - 1 - step : step;
      const [row, column] = order === 'rows' ? [line, along] : [along, line];
      return {
        row: start.startsWith('bottom') ? rows - 1 - row : row,
        column: start.endsWith('right') ? columns - 1 - column : column,
      };
    },
  };
}

function linesOfSequence(numbers: readonly number[], count?: number, length?: number): Lines[] {
  const [low, high] = [least(numbers), most(numbers)];
  // The first tiles may be missing, so counting may have started below the least number.
  const firsts = new Set([
    1,
    0,
    low,
    ...(count && length ? [high + 1 - count * length, low - 1] : []),
  ]);
  return [...firsts]
    .filter((first) => first <= low && low - first <= numbers.length / 2)
    .flatMap((first) => {
      const span = high + 1 - first;
      const guesses = Array.from(
        { length: Math.min(span - 1, LONGEST_GUESSED_LINE) },
        (_, at) => at + 1,
      );
      const lengths = length
        ? [length]
        : count
          ? [Math.ceil(span / count)]
          : [span, ...guesses.slice(1)];
      return lengths
        .map((each): Lines => ({
          count: count ?? Math.ceil(span / each),
          length: each,
          placeOf: (tile) => [
            Math.floor((numbers[tile] - first) / each),
            (numbers[tile] - first) % each,
          ],
        }))
        .filter((lines) => lines.count * lines.length >= span);
    });
}

function linesOfGrid(lines: readonly number[], steps: readonly number[]): Lines {
  return {
    count: most(lines) + 1,
    length: most(steps) + 1,
    placeOf: (tile) => [lines[tile], steps[tile]],
  };
}

/** The likeliest first: the defaults, then the fullest grids, then the squarest. */
export function layoutsFor(numbering: Numbering, options: StitchOptions): ScanPattern[] {
  const { rows, columns } = options;
  const choices = <T>(given: T | undefined, all: readonly T[]): readonly T[] =>
    given === undefined ? all : [given];
  const layouts = choices(options.order, tileOrders).flatMap((order) => {
    const [count, length] = order === 'rows' ? [rows, columns] : [columns, rows];
    const allLines =
      numbering.kind === 'sequence'
        ? linesOfSequence(numbering.numbers, count, length)
        : numbering.labelled && options.order === 'columns'
          ? [linesOfGrid(numbering.columns, numbering.rows)]
          : [linesOfGrid(numbering.rows, numbering.columns)];
    return allLines.flatMap((lines) =>
      choices(options.snake, [false, true]).flatMap((snake) =>
        choices(options.start, startCorners).map((start) =>
          layoutOf(lines, { order, snake, start }),
        ),
      ),
    );
  });
  const fitting = layouts.filter(
    (layout) => layout.rows <= (rows ?? Infinity) && layout.columns <= (columns ?? Infinity),
  );
  if (fitting.length === 0) throw misfit(numbering, options);
  const area = (layout: ScanPattern): number => layout.rows * layout.columns;
  const oblongness = (layout: ScanPattern): number => Math.abs(layout.rows - layout.columns);
  return fitting.sort((a, b) => area(a) - area(b) || oblongness(a) - oblongness(b));
}

function misfit(numbering: Numbering, { rows, columns }: StitchOptions): InputError {
  const grid = [rows && `${rows} rows`, columns && `${columns} columns`]
    .filter(Boolean)
    .join(' and ');
  const found =
    numbering.kind === 'grid'
      ? `the names have ${most(numbering.rows) + 1} rows and ${most(numbering.columns) + 1} columns`
      : `there are ${numbering.tiles.length} tiles, numbered over ${most(numbering.numbers) - least(numbering.numbers) + 1} places`;
  return new InputError(`${found}, which do not fit ${grid}`);
}

/** The layouts that differ from one only in the number that counting starts at. */
export function renumberingsOf(
  layout: ScanPattern,
  layouts: readonly ScanPattern[],
): ScanPattern[] {
  const lines = layout.order === 'rows' ? 'rows' : 'columns';
  const flags = describeScanPattern(layout);
  return layouts.filter(
    (other) =>
      other !== layout &&
      other[lines] <= layout[lines] &&
      describeScanPattern({ ...other, [lines]: layout[lines] }) === flags,
  );
}

export function describeScanPattern({ rows, columns, order, snake, start }: ScanPattern): string {
  return `--rows ${rows} --cols ${columns} --order ${order} --${snake ? '' : 'no-'}snake --start ${start}`;
}
