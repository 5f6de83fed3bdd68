/** Measures tiles around positions that a file, the stage or a search of the images gave. */
import { InputError } from '@isobit/ir';
import { bestOf, groupBy, sampleOf } from '../lists.ts';
import { inNaturalOrder, quote } from '../names.ts';
import { cellsAt, type Arrangement } from '../place/arrangement.ts';
import type { Bench } from '../register/bench.ts';
import type { Link } from '../register/links.ts';
import { matchAround, pairsAround, registerPositions } from '../register/register-positions.ts';
import type { TileSet } from '../tiles/tile-set.ts';
import type { Point, Tile, TilePosition } from '../types.ts';
import { groupPlanes, ungrouped, type Grouping } from './planes.ts';

const TESTED_PAIRS = 8;

/** `known` links stand in for any that are not measured again. */
export async function arrangeAround(
  bench: Bench,
  corners: readonly Point[],
  notes: readonly string[] = [],
  known: readonly Link[] = [],
): Promise<Arrangement> {
  const { sizes, size } = bench;
  const pairs = pairsAround(corners, sizes, size);
  const keyOf = ({ from, to }: { from: number; to: number }): number => from * sizes.length + to;
  const keys = new Set(known.map(keyOf));
  const fresh = await registerPositions(
    bench,
    pairs.filter((pair) => !keys.has(keyOf(pair))),
  );
  return {
    links: [...known, ...fresh],
    cells: cellsAt(corners, pairs, sizes, size),
    corners,
    assumed: [],
    notes,
  };
}

const placeOf = ({ x, y }: Point): string => `${x} ${y}`;

/** In pixels, if every tile has a position of its own. */
export function stageCorners({
  stagePositions,
  stack: { pixelSize },
}: TileSet): Point[] | undefined {
  if (
    !stagePositions ||
    !pixelSize ||
    new Set(stagePositions.map(placeOf)).size < stagePositions.length
  )
    return undefined;
  const [origin] = stagePositions;
  return stagePositions.map(({ x, y }) => ({
    x: (x - origin.x) / pixelSize.x,
    y: (y - origin.y) / pixelSize.y,
  }));
}

/** A stage's axes may run any way across the camera's. This gives the corners as the most pairs match. */
export async function orientStage(bench: Bench, stage: readonly Point[]): Promise<Point[]> {
  const trials: { corners: Point[]; matched: number }[] = [];
  for (let turn = 0; turn < 8 && !trials.some(({ matched }) => matched === 1); turn++) {
    const corners = stage.map(({ x, y }) => ({
      x: (turn & 4 ? y : x) * (turn & 2 ? -1 : 1),
      y: (turn & 4 ? x : y) * (turn & 1 ? -1 : 1),
    }));
    const directions = groupBy(
      pairsAround(corners, bench.sizes, bench.size),
      ({ direction }) => direction,
    );
    const pairs = [...directions.values()].flatMap((own) => sampleOf(own, TESTED_PAIRS));
    let matched = 0;
    await bench.visitPairs('layout', pairs, async (pair, tiles) => {
      const match = await matchAround(bench, tiles, pair);
      if (match) matched += match.isRich ? 1 : 0.25;
    });
    trials.push({ corners, matched: matched / Math.max(pairs.length, 1) });
  }
  return bestOf(trials, ({ matched }) => matched)!.corners;
}

/** The tiles of a list of positions, in natural order. Files at one position are the planes of a tile. */
export function tilesAt(positions: readonly TilePosition[]): {
  tiles: Tile[];
  corners: Point[];
  isByWords: boolean;
} {
  const listed = positions.flatMap(({ name, files = [{ name }], x, y }) =>
    files.map((file) => ({ name: file.name, x, y })),
  );
  const byName = new Map<string, Point>();
  for (const position of listed) {
    if (placeOf(byName.get(position.name) ?? position) !== placeOf(position))
      throw new InputError(`${quote(position.name)} is given two positions`);
    byName.set(position.name, position);
  }
  const names = inNaturalOrder([...byName.keys()]);
  const isAligned = ({ tiles }: Grouping): boolean =>
    [...tiles.values()].every(({ name, files = [] }) =>
      files.every((file) => placeOf(byName.get(file.name)!) === placeOf(byName.get(name)!)),
    );
  const grouping = [groupPlanes(names)].find(isAligned) ?? ungrouped(names);
  const byFirstName = new Map([...grouping.tiles.values()].map((tile) => [tile.name, tile]));
  const tiles = names.flatMap((name) => byFirstName.get(name) ?? []);
  const twins = [...groupBy(tiles, ({ name }) => placeOf(byName.get(name)!)).values()].find(
    ({ length }) => length > 1,
  );
  if (twins) {
    throw new InputError(
      `${quote(twins[0].name)} and ${quote(twins[1].name)} are given one position, but are not named as channels or slices of one tile; list only one, or give their folder and no positions`,
    );
  }
  return {
    tiles,
    isByWords: grouping.isByWords,
    corners: tiles.map(({ name }) => ({ x: byName.get(name)!.x, y: byName.get(name)!.y })),
  };
}
