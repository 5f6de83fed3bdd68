import { InputError } from '@isobit/ir';
import type { StitchControls, TilePosition } from '../types.ts';

export const tileOrders = ['rows', 'columns'] as const;
export const startCorners = ['top-left', 'top-right', 'bottom-left', 'bottom-right'] as const;

/** Whatever is left out is found from the names and the images. */
export interface StitchOptions extends StitchControls {
  readonly rows?: number;
  readonly columns?: number;
  /** Whether successive tiles run along a row or down a column. */
  readonly order?: (typeof tileOrders)[number];
  /** Whether every other row or column runs backwards. */
  readonly snake?: boolean;
  /** The corner at which the first tile lies. */
  readonly start?: (typeof startCorners)[number];
  /**
   * Picks the tiles and says where they lie, as in `img_r{row}_c{col}.tif` or `*_p{index}.png`. It
   * also takes `{channel}`, `{z}`, MIST's `{rr}` and Fiji's `{ii}`. `notes` names the files that it
   * leaves out.
   */
  readonly pattern?: string;
  /** The nominal overlap, in percent of a tile. */
  readonly overlap?: number;
  /**
   * The tiles to use and roughly where they lie, in place of a grid. `'stage'` takes those in
   * OME-TIFF files. Those are also the start where neither the options nor the names state a grid.
   * Refining finds which way the stage's axes run; without it, x must run right and y down.
   */
  readonly positions?: readonly TilePosition[] | 'stage';
  /** If false, nothing is matched: the positions, or the grid with its overlap, are applied as they are. */
  readonly refine?: boolean;
  /**
   * The channel to match on: its name, or its number from 1. The default is the one with detail in
   * the most places, or the next if that shows no layout. Of each tile's slices, the sharper ones
   * are averaged.
   */
  readonly channel?: string | number;
}

export const MOST_TILES = 1_000_000;

export function checkOptions(options: StitchOptions): void {
  const count: Rule = [
    (value) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= MOST_TILES,
    `a whole number from 1 to ${MOST_TILES}`,
  ];
  const oneOf = (choices: readonly unknown[]): Rule => [
    (value) => choices.includes(value),
    choices.join(' or '),
  ];
  const rules: Record<keyof StitchOptions, Rule> = {
    rows: count,
    columns: count,
    order: oneOf(tileOrders),
    snake: oneOf([true, false]),
    start: oneOf(startCorners),
    pattern: [(value) => typeof value === 'string', 'a string'],
    overlap: [
      (value) => typeof value === 'number' && value >= 0 && value < 100,
      'a percentage from 0 to below 100',
    ],
    positions: [
      (value) =>
        value === 'stage' || (Array.isArray(value) && value.length > 0 && value.every(isPosition)),
      "'stage' or a list of { name, x, y }",
    ],
    refine: oneOf([true, false]),
    channel: [
      (value) => typeof value === 'string' || Number.isInteger(value),
      'a name or a number',
    ],
    signal: [(value) => value instanceof AbortSignal, 'an AbortSignal'],
    onProgress: [(value) => typeof value === 'function', 'a function'],
  };
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(rules, name))
      throw new InputError(`unknown option "${name}": expected ${Object.keys(rules).join(', ')}`);
    const [accepts, expected] = rules[name as keyof StitchOptions];
    if (value !== undefined && !accepts(value))
      throw new InputError(`${name} must be ${expected}, not ${String(value)}`);
  }
}

const isPosition = (item?: TilePosition): boolean =>
  typeof item?.name === 'string' && Number.isFinite(item.x) && Number.isFinite(item.y);

type Rule = readonly [accepts: (value: unknown) => boolean, expected: string];
