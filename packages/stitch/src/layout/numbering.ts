/** Which of the names are tiles, and what their numbers say of where they lie. */
import { InputError } from '@isobit/ir';
import { groupBy, least, most } from '../lists.ts';
import { inNaturalOrder, listOf, quote } from '../names.ts';
import type { StitchOptions } from './options.ts';
import { compilePattern } from './pattern.ts';

export type Numbering = { readonly names: readonly string[]; readonly notes: readonly string[] } & (
  | { readonly kind: 'sequence'; readonly numbers: readonly number[] }
  /** Rows and columns from zero. If they are not `labelled`, they may be the other way round. */
  | {
      readonly kind: 'grid';
      readonly rows: readonly number[];
      readonly columns: readonly number[];
      readonly labelled: boolean;
    }
);

/** A number that differs between names, with the word before it. */
interface Field {
  readonly label: string;
  readonly values: readonly number[];
}

const ROW = /^(r|row|y)$/;
const COLUMN = /^(c|col|column|x)$/;
const NOT_A_PLACE = /^(t|time|z|c|ch|chan|channel|w|slice|plane)$/;
/** A hyphen between an axis and its number, which is a sign unless every name has it. */
const SIGN = /(?<=(?:[xy]|(?<![a-z])(?:r|row|c|col|column))[_= ]?)-(?=\d)/g;
/** Numbers that would leave a grid emptier than one tile in this many cells are not places. */
const MOST_CELLS_PER_TILE = 8;

const stemOf = (name: string): string => name.toLowerCase().replace(/\.[a-z]+$/, '');
const shapeOf = (name: string): string => stemOf(name).replace(SIGN, '').replace(/\d+/g, '0');

export function numberingOf(given: readonly string[], options: StitchOptions): Numbering {
  const all = inNaturalOrder(given);
  const twice = all.find((name, at) => name === all[at + 1]);
  if (twice !== undefined) throw new InputError(`two tiles are called ${quote(twice)}`);
  const cells = (options.rows ?? NaN) * (options.columns ?? NaN);
  const pattern = options.pattern === undefined ? undefined : compilePattern(options.pattern);
  const names = pattern ? all.filter((name) => pattern.test(name)) : mainSeries(all, cells);
  if (names.length === 0) {
    throw new InputError(
      pattern && all.length > 0
        ? `the pattern ${quote(options.pattern!)} fits none of ${listOf(all, 3)}`
        : 'there are no tiles',
    );
  }
  const kept = new Set(names);
  const skipped = all.filter((name) => !kept.has(name));
  const why = pattern ? 'not fitting the pattern' : 'not named like the tiles';
  const notes = skipped.length > 0 ? [`skipped, as ${why}: ${listOf(skipped)}`] : [];
  const stated = pattern ? statedFields(names, pattern) : [];
  return {
    names,
    notes,
    ...placesOf(names, stated.length > 0 ? stated : varyingFields(names), cells),
  };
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
  // A letter may count rows, as in A1, A2, B1.
  const lettered = groupBy(names, (name) =>
    shapeOf(name).replace(/(?<![a-z])[a-z](?![a-z])/g, 'a'),
  );
  const [series = [], rival = []] = [...lettered.values()].sort((a, b) => b.length - a.length);
  if (series.length < 2) return names;
  if (rival.length < 2 || series.length > 2 * rival.length) return series;
  throw severalSeries(series[0], rival[0]);
}

function severalSeries(one: string, other: string): InputError {
  return new InputError(
    `${quote(one)} and ${quote(other)} seem to be of different series, such as channels or times; pick one with --pattern, where * stands for any text`,
  );
}

function statedFields(names: readonly string[], pattern: RegExp): Field[] {
  const found = names.map((name) => pattern.exec(name)!.groups ?? {});
  const fields = Object.keys(found[0]).map((label) => ({
    label,
    values: found.map((groups) => Number(groups[label])),
  }));
  const has = (label: string): boolean => label in found[0];
  if (has('row') === has('column') || has('index')) return fields;
  return [...fields, { label: has('row') ? 'column' : 'row', values: names.map(() => 0) }];
}

function varyingFields(names: readonly string[]): Field[] {
  if (groupBy(names, shapeOf).size > 1) return [];
  const pieces = names.map((name) => stemOf(name).split(/(\d+)/));
  return pieces[0].flatMap((_, at) => {
    if (at % 2 === 0) return [];
    const isSigned = pieces.some((parts) => !parts[at - 1].endsWith('-'));
    const values = pieces.map(
      (parts) => Number(parts[at]) * (isSigned && parts[at - 1].endsWith('-') ? -1 : 1),
    );
    const label = /([a-z]+)[^a-z]?-?$/.exec(pieces[0][at - 1])?.[1] ?? '';
    return least(values) < most(values) ? [{ label, values }] : [];
  });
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
  const groups = groupBy(fields[0].values.keys(), (tile) =>
    fields.map(({ values }) => values[tile]).join(),
  );
  return [...groups.values()].find(({ length }) => length > 1);
}

type Places = Numbering extends infer N
  ? N extends Numbering
    ? Omit<N, 'names' | 'notes'>
    : never
  : never;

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

/** The names that `stitchImages` would take for tiles. */
export function tileNames(names: readonly string[], options: StitchOptions): readonly string[] {
  return numberingOf(names, options).names;
}
