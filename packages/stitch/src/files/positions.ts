import { csvField } from '@isobit/tables';
import { InputError } from '@isobit/ir';
import { quote } from '../names.ts';
import { tileListOf } from '../place/tile-list.ts';
import type { Stitching } from '../types.ts';

export const positionFormats = ['csv', 'mist', 'fiji'] as const;
export type PositionFormat = (typeof positionFormats)[number];

/** Neither MIST nor Fiji has a way to quote a name. */
function plainName(name: string, format: string): string {
  if (/[;\r\n]|^\s*#/.test(name))
    throw new InputError(`${format} file cannot hold the name ${quote(name)}; write CSV`);
  return name;
}

const withPoint = (value: number): string =>
  Number.isInteger(value) ? value.toFixed(1) : String(value);

const LINES: Record<PositionFormat, (stitching: Stitching) => Iterable<string>> = {
  *csv(stitching) {
    yield 'file,x,y';
    for (const tile of tileListOf(stitching))
      for (const { name } of tile.files ?? [tile]) yield `${csvField(name)},${tile.x},${tile.y}`;
  },
  *mist({ tiles, shifts }) {
    const qualities = new Map<string, number>();
    for (const { to, quality } of shifts)
      qualities.set(to, Math.max(quality, qualities.get(to) ?? -Infinity));
    const inRows = tiles.toSorted((a, b) => a.row - b.row || a.column - b.column);
    for (const { name, x, y, row, column } of inRows) {
      yield (
        `file: ${plainName(name, 'a MIST')}; corr: ${(qualities.get(name) ?? -1).toFixed(10)}; ` +
        `position: (${Math.round(x)}, ${Math.round(y)}); grid: (${column}, ${row});`
      );
    }
  },
  *fiji(stitching) {
    yield* ['dim = 2', ''];
    for (const { name, x, y } of tileListOf(stitching))
      yield `${plainName(name, 'a Fiji')}; ; (${withPoint(x)}, ${withPoint(y)})`;
  },
};

/** `formatPositions`, a line at a time. */
export function positionLines(stitching: Stitching, format: PositionFormat): Iterable<string> {
  if (!positionFormats.includes(format))
    throw new InputError(`the format must be ${positionFormats.join(' or ')}, not ${format}`);
  return LINES[format](stitching);
}

/**
 * The text of a CSV file, of MIST's global positions, or of Fiji's `TileConfiguration.txt`. The CSV
 * lists each file of a tile. The others list the first, since their readers would blend the rest with it.
 */
export function formatPositions(stitching: Stitching, format: PositionFormat = 'csv'): string {
  return `${[...positionLines(stitching, format)].join('\n')}\n`;
}
