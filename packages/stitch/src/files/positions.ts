import { csvField } from '@isobit/tables';
import { InputError } from '@isobit/ir';
import { quote } from '../names.ts';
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

const LINES: Record<PositionFormat, (stitching: Stitching) => string[]> = {
  csv: ({ tiles }) => ['file,x,y', ...tiles.map(({ name, x, y }) => `${csvField(name)},${x},${y}`)],
  mist({ tiles, shifts }) {
    const qualities = new Map<string, number>();
    for (const { to, quality } of shifts)
      qualities.set(to, Math.max(quality, qualities.get(to) ?? -Infinity));
    return tiles
      .toSorted((a, b) => a.row - b.row || a.column - b.column)
      .map(
        ({ name, x, y, row, column }) =>
          `file: ${plainName(name, 'a MIST')}; corr: ${(qualities.get(name) ?? -1).toFixed(10)}; ` +
          `position: (${Math.round(x)}, ${Math.round(y)}); grid: (${column}, ${row});`,
      );
  },
  fiji: ({ tiles }) => [
    'dim = 2',
    '',
    ...tiles.map(
      ({ name, x, y }) => `${plainName(name, 'a Fiji')}; ; (${withPoint(x)}, ${withPoint(y)})`,
    ),
  ],
};

/** The text of a CSV file, of MIST's global positions, or of Fiji's `TileConfiguration.txt`. */
export function formatPositions(stitching: Stitching, format: PositionFormat = 'csv'): string {
  if (!positionFormats.includes(format))
    throw new InputError(`the format must be ${positionFormats.join(' or ')}, not ${format}`);
  return `${LINES[format](stitching).join('\n')}\n`;
}
