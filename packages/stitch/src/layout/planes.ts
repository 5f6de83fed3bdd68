/** Which files are channels and slices of one tile, by their names. */
import { InputError } from '@isobit/ir';
import { bestOf, groupBy } from '../lists.ts';
import { inNaturalOrder, quote } from '../names.ts';
import type { Tile, TileFile } from '../types.ts';
import {
  labelIn,
  piecesOf,
  ROW,
  shapeOf,
  valuesAt,
  varyingFields,
  type NameField,
} from './name-fields.ts';
import { plainNames } from './plain-names.ts';

export interface Grouping {
  /** By the name that a tile would have if all its planes were numbered 0. */
  readonly tiles: ReadonlyMap<string, Tile>;
  /** Whether only words tell channels apart, so that they may as well be different specimens. */
  readonly isByWords: boolean;
}

interface Part {
  readonly name: string;
  readonly place: string;
  /** Equal for the files of one channel. */
  readonly channel: string;
  readonly depth: number;
}

const CHANNEL = /^(ch|chan|channel|w|wave|wavelength|cy|af|alexa|round|cycle)$/;
const SLICE = /^(z|zs|slice|plane|focus)$/;
const [VIOLET, INFRARED, MOST_WAVELENGTHS] = [340, 800, 6];

function roleOf({ label, values, piece }: NameField, name: string): 'channel' | 'slice' | 'place' {
  const pieces = piecesOf(name);
  const labels = pieces
    .filter((_, at) => at % 2 === 0)
    .slice(0, -1)
    .map(labelIn);
  // Of several c, the column is the one that follows the row.
  const row = labels.findIndex((other) => ROW.test(other));
  const column = labels.includes('c', row) ? labels.indexOf('c', row) : labels.lastIndexOf('c');
  const isColumn =
    row >= 0 && piece >> 1 === column && !labels.some((other) => /^(x|col|column)$/.test(other));
  // EVOS writes A01f00d1, with d for the dye.
  const isDye = label === 'd' && labels[(piece >> 1) - 1] === 'f';
  if (
    CHANNEL.test(label) ||
    (label === 'c' && !isColumn) ||
    isDye ||
    pieces[piece + 1].startsWith('nm')
  )
    return 'channel';
  // Harmony writes r02c03f01p01, with p for the plane, and Micro-Manager img_000000000_DAPI_001.
  const isLast = piece === pieces.length - 2;
  if (
    SLICE.test(label) ||
    (label === 'p' && labels.includes('f')) ||
    (isLast && /img_\d{9}_.+_\d+\.\w+$/.test(name))
  )
    return 'slice';
  const distinct = [...new Set(values)];
  const areWavelengths =
    !/^[xy]$/.test(label) &&
    distinct.length <= MOST_WAVELENGTHS &&
    distinct.every(
      (value) => value >= VIOLET && value <= INFRARED && !distinct.includes(value + 1),
    );
  return areWavelengths ? 'channel' : 'place';
}

const masked = (name: string, fields: readonly NameField[], mask: string): string =>
  name
    .split(/(\d+)/)
    .map((piece, at) => (fields.some((field) => field.piece === at) ? mask : piece))
    .join('');

/** For names of one shape, with the name that stands for each place. */
function partsOf(names: readonly string[]): { parts: Part[]; aliases: Map<string, string> } {
  const fields = varyingFields(names);
  const countOf = (some: readonly NameField[]): number =>
    new Set(names.map((_, at) => valuesAt(some, at))).size;
  const channels = fields.filter((field) => roleOf(field, names[0]) === 'channel');
  // A number that changes only with the channel, such as an exposure, tells no places apart.
  const roles = groupBy(fields, (field) =>
    countOf([...channels, field]) === countOf(channels) ? 'channel' : roleOf(field, names[0]),
  );
  const repeats = countOf(roles.get('place') ?? []) < names.length;
  const hasPlanes = roles.has('place') && repeats;
  const places = hasPlanes ? roles.get('place')! : fields;
  const slices = hasPlanes ? (roles.get('slice') ?? []) : [];
  const planes = fields.filter((field) => !places.includes(field));
  const parts = names.map((name, at) => ({
    name,
    place: valuesAt(places, at),
    channel: masked(name, [...places, ...slices], '#')
      .replace(/-#/g, '#')
      .replace(/\.\w+$/, ''),
    depth: slices[0]?.values[at] ?? 0,
  }));
  return {
    parts,
    aliases: new Map(parts.map(({ name, place }) => [place, masked(name, planes, '0')])),
  };
}

/** Each text without the words that all start or end with. */
function differencesOf(texts: readonly string[]): string[] {
  if (texts.length === 1) return [''];
  const words = texts.map((text): string[] => text.match(/[a-z]+\d*|\d+(?:nm)?|[^]/gi) ?? []);
  for (const end of [0, -1]) {
    while (words.every((own) => own.length > 0 && own.at(end) === words[0].at(end)))
      for (const own of words) own.splice(end, 1);
  }
  const labels = words.map((own) =>
    own
      .join('')
      .replace(/#[\W_]*/g, '')
      .replace(/^[\W_]+|[\W_]+$/g, ''),
  );
  return new Set(labels).size === texts.length ? labels : [...texts];
}

function tilesOf(parts: readonly Part[], aliasOf: (place: string) => string): Map<string, Tile> {
  const channels = inNaturalOrder(
    [...groupBy(parts, ({ channel }) => channel.toLowerCase()).values()].map(
      ([{ channel }]) => channel,
    ),
  );
  const labels = differencesOf(channels);
  const ranks = new Map(channels.map((channel, rank) => [channel.toLowerCase(), rank]));
  const depths = [...new Set(parts.map(({ depth }) => depth))].sort((a, b) => a - b);
  const planeOf = ({ channel, depth }: Part): number =>
    depths.indexOf(depth) * channels.length + ranks.get(channel.toLowerCase())!;
  const tiles = new Map<string, Tile>();
  for (const [place, own] of groupBy(parts, (part) => part.place)) {
    const files = own
      .sort((a, b) => planeOf(a) - planeOf(b))
      .map((part, at): TileFile => {
        const plane = planeOf(part);
        if (at > 0 && plane === planeOf(own[at - 1]))
          throw new InputError(
            `${quote(own[at - 1].name)} and ${quote(part.name)} name the same plane of one tile; pick one with --pattern, where * stands for any text`,
          );
        return {
          name: part.name,
          channel: labels[plane % channels.length],
          slice: Math.floor(plane / channels.length),
        };
      });
    tiles.set(aliasOf(place), { name: files[0].name, files });
  }
  return tiles;
}

export const ungrouped = (names: readonly string[]): Grouping => ({
  tiles: new Map(names.map((name) => [name, { name }])),
  isByWords: false,
});

/** By numbers such as `ch01` and `z3`, and by words such as `DAPI` in names that are otherwise alike. */
export function groupPlanes(names: readonly string[]): Grouping {
  const given = new Map(plainNames(names).map((plain, at) => [plain, names[at]]));
  const series = [...groupBy(given.keys(), shapeOf).values()].map((own) => {
    const { parts, aliases } = partsOf(own);
    return { aliases, parts: parts.map((part) => ({ ...part, name: given.get(part.name)! })) };
  });
  const main = bestOf(series, ({ aliases }) => aliases.size);
  if (!main || main.aliases.size < 2) return ungrouped(names);
  const alike = series.filter(
    ({ aliases }) =>
      2 * aliases.size > main.aliases.size &&
      [...aliases.keys()].every((place) => main.aliases.has(place)),
  );
  const parts = alike.flatMap((each) => each.parts);
  if (parts.length === main.aliases.size) return ungrouped(names);
  const others = series
    .filter((each) => !alike.includes(each))
    .flatMap((each) => each.parts.map(({ name }) => name));
  return {
    tiles: new Map([
      ...tilesOf(parts, (place) => main.aliases.get(place)!),
      ...ungrouped(others).tiles,
    ]),
    isByWords: alike.length > 1,
  };
}

/** By a pattern's `{channel}` and `{z}`, if it has either. */
export function groupStatedPlanes(names: readonly string[], pattern: RegExp): Grouping | undefined {
  if (!/\(\?<(channel|slice)>/.test(pattern.source)) return undefined;
  const parts = names.map((name): Part => {
    const { groups, indices } = pattern.exec(name)!;
    const spans = ['channel', 'slice']
      .map((role) => indices!.groups![role])
      .filter((span) => span !== undefined);
    const place = spans
      .sort((a, b) => b[0] - a[0])
      .reduce((text, [start, end]) => `${text.slice(0, start)}0${text.slice(end)}`, name);
    return { name, place, channel: groups!.channel ?? '', depth: Number(groups!.slice ?? 0) };
  });
  return { tiles: tilesOf(parts, (place) => place), isByWords: false };
}
