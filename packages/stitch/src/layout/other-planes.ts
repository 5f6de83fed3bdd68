import { inNaturalOrder } from '../names.ts';
import type { TilePosition } from '../types.ts';
import { compilePattern } from './pattern.ts';
import { groupPlanes } from './planes.ts';

/** Fiji's and MIST's lists name one file of a tile. This adds its other channels and slices among `names`. */
export function withOtherPlanes(
  positions: readonly TilePosition[],
  names: readonly string[],
  pattern = '*',
): TilePosition[] {
  const listed = new Map(positions.map((position) => [position.name, position]));
  const form = compilePattern(pattern);
  const { tiles } = groupPlanes(
    inNaturalOrder(names.filter((name) => listed.has(name) || form.test(name))),
  );
  const others = [...tiles.values()].flatMap(({ files = [] }) => {
    const [first, ...rest] = files.flatMap(({ name }) => listed.get(name) ?? []);
    if (!first || rest.some(({ x, y }) => x !== first.x || y !== first.y)) return [];
    return files.flatMap(({ name }) => (listed.has(name) ? [] : { name, x: first.x, y: first.y }));
  });
  return [...positions, ...others];
}
