/** Which of the names are tiles, and what their numbers say of where they lie. */
import { InputError } from '@isobit/ir';
import { groupBy, least, most } from '../lists.ts';
import { inNaturalOrder, listOf, quote } from '../names.ts';
import type { Tile } from '../types.ts';
import {
  COLUMN,
  LONE_LETTER,
  ROW,
  shapeOf,
  valuesAt,
  varyingFields,
  type Field,
} from './name-fields.ts';
import type { StitchOptions } from './options.ts';
import { compilePattern } from './pattern.ts';
import { groupPlanes, groupStatedPlanes, ungrouped, type Grouping } from './planes.ts';

type Places =
  | { readonly kind: 'sequence'; readonly numbers: readonly number[] }
  /** Rows and columns from zero. If they are not `labelled`, they may be the other way round. */
  | {
      readonly kind: 'grid';
      readonly rows: readonly number[];
      readonly columns: readonly number[];
      readonly labelled: boolean;
    };

export type Numbering = Places &
  Pick<Grouping, 'isByWords'> & {
    readonly tiles: readonly Tile[];
    readonly notes: readonly string[];
  };

const NOT_A_PLACE = /^(t|time|z|c|ch|chan|channel|w|slice|plane)$/;
/** Numbers that would leave a grid emptier than one tile in this many cells are not places. */
const MOST_CELLS_PER_TILE = 8;

export function numberingOf(given: readonly string[], options: StitchOptions): Numbering {
  const all = inNaturalOrder(given);
  const twice = all.find((name, at) => name === all[at + 1]);
  if (twice !== undefined) throw new InputError(`two tiles are called ${quote(twice)}`);
  const cells = (options.rows ?? NaN) * (options.columns ?? NaN);
  const pattern = options.pattern === undefined ? undefined : compilePattern(options.pattern);
  const fitting = pattern ? all.filter((name) => pattern.test(name)) : all;
  if (fitting.length === 0) {
    throw new InputError(
      pattern && all.length > 0
        ? `the pattern ${quote(options.pattern!)} fits none of ${listOf(all, 3)}`
        : 'there are no tiles',
    );
  }
  const grouping = groupingOf(fitting, pattern, cells);
  const everyAlias = inNaturalOrder([...grouping.tiles.keys()]);
  const aliases = pattern ? everyAlias : mainSeries(everyAlias, cells);
  const tiles = aliases.map((alias) => grouping.tiles.get(alias)!);
  const names = tiles.map(({ name }) => name);
  const kept = new Set(tiles.flatMap(fileNamesOf));
  const skipped = all.filter((name) => !kept.has(name));
  const why = pattern ? 'not fitting the pattern' : 'not named like the tiles';
  const notes = skipped.length > 0 ? [`skipped, as ${why}: ${listOf(skipped)}`] : [];
  const stated = pattern ? statedFields(names, pattern) : [];
  return {
    tiles,
    notes,
    isByWords: grouping.isByWords,
    ...placesOf(names, stated.length > 0 ? stated : varyingFields(aliases), cells),
  };
}

const fileNamesOf = (tile: Tile): string[] => (tile.files ?? [tile]).map(({ name }) => name);

/** Files are not planes of one tile where the options give each a place of its own. */
function groupingOf(
  names: readonly string[],
  pattern: RegExp | undefined,
  cells: number,
): Grouping {
  const stated = pattern && groupStatedPlanes(names, pattern);
  if (stated) return stated;
  const fields = pattern ? statedFields(names, pattern) : [];
  return names.length === cells || (fields.length > 0 && !twinsBy(fields))
    ? ungrouped(names)
    : groupPlanes(names);
}

/** Leaves out overviews and earlier mosaics, whose names are not of the shape that most have. */
function mainSeries(names: readonly string[], cells: number): readonly string[] {
  const [largest = [], next = []] = [...groupBy(names, shapeOf).values()].sort(
    (a, b) => b.length - a.length,
  );
  if (
    largest.length >= 3 &&
    largest.length > 2 * next.length &&
    largest.length > 0.6 * names.length
  )
    return largest;
  if (names.length === cells) return names;
  const lettered = groupBy(names, (name) => shapeOf(name).replace(LONE_LETTER, 'a'));
  const groups = [...lettered.values()].sort((a, b) => b.length - a.length);
  const [series = [], rival = []] = groups;
  // Some words or hashes are alike by chance.
  if (2 * groups.filter(({ length }) => length === 1).length > names.length) return names;
  if (rival.length < 2 || series.length > 2 * rival.length) return series;
  throw severalSeries(series[0], rival[0]);
}

export function severalSeries(
  one: string,
  other: string,
  why = 'such as times or specimens',
): InputError {
  return new InputError(
    `${quote(one)} and ${quote(other)} seem to be of different series, ${why}; pick one with --pattern, where * stands for any text, or name their {channel} or {z} in it`,
  );
}

function statedFields(names: readonly string[], pattern: RegExp): Field[] {
  const found = names.map((name) => pattern.exec(name)!.groups ?? {});
  const fields = Object.keys(found[0])
    .filter((role) => role !== 'channel' && role !== 'slice')
    .map((label) => ({
      label,
      values: found.map((groups) => Number(groups[label])),
    }));
  const has = (label: string): boolean => label in found[0];
  if (has('row') === has('column') || has('index')) return fields;
  return [...fields, { label: has('row') ? 'column' : 'row', values: names.map(() => 0) }];
}

/** Counts from zero. Stage coordinates, which step by more than one, are ranked. */
function indicesOf({ values }: Field): number[] {
  const distinct = [...new Set(values)].sort((a, b) => a - b);
  const counts = distinct.some((value, at) => value + 1 === distinct[at + 1]);
  const ranks = new Map(
    distinct.map((value, rank) => [value, counts ? value - distinct[0] : rank]),
  );
  return values.map((value) => ranks.get(value)!);
}

/** The first two tiles that the fields do not tell apart. */
function twinsBy(fields: readonly Field[]): number[] | undefined {
  const groups = groupBy(fields[0].values.keys(), (tile) => valuesAt(fields, tile));
  return [...groups.values()].find(({ length }) => length > 1);
}

function placesOf(names: readonly string[], fields: readonly Field[], cells: number): Places {
  const inOrder: Places = { kind: 'sequence', numbers: [...names.keys()] };
  const refuseTwins = (by: readonly Field[]): void => {
    const twins = twinsBy(by);
    if (twins) throw severalSeries(names[twins[0]], names[twins[1]]);
  };
  const gridBy = (axes: readonly Field[], labelled: boolean): Places | undefined => {
    const [rows, columns] = axes.map(indicesOf);
    const area = (most(rows) + 1) * (most(columns) + 1);
    return area <= MOST_CELLS_PER_TILE * names.length
      ? { kind: 'grid', rows, columns, labelled }
      : undefined;
  };

  const axes = [ROW, COLUMN].flatMap(
    (form) => fields.findLast(({ label }) => form.test(label)) ?? [],
  );
  if (axes.length === 2) {
    refuseTwins(axes);
    const grid = gridBy(axes, true);
    if (grid) return grid;
  }
  const places = fields.filter(({ label }) => !NOT_A_PLACE.test(label));
  if (places.length > 0 && names.length !== cells) refuseTwins(places);
  const counter = (places.length > 0 ? places : fields).find((field) => !twinsBy([field]));
  if (!counter)
    return (fields.length === 2 && !twinsBy(fields) && gridBy(fields, false)) || inOrder;
  const span = most(counter.values) - least(counter.values) + 1;
  // Gaps are missing tiles, unless the tiles fill the grid anyway or are numbered in larger steps.
  const counts = counter.values.some((value, at) => value + 1 === counter.values[at + 1]);
  const hasPlaces = counts && names.length !== cells && span <= MOST_CELLS_PER_TILE * names.length;
  return hasPlaces ? { kind: 'sequence', numbers: counter.values } : inOrder;
}

/** The names that `stitchImages` would take for tiles, or for their planes. */
export function fileNamesOfTiles(names: readonly string[], options: StitchOptions): string[] {
  return numberingOf(names, options).tiles.flatMap(fileNamesOf);
}
