/** Measures the neighbours among tiles that lie anywhere, and whose corners are roughly known. */
import { groupBy, median } from '../lists.ts';
import type { Point, Size } from '../types.ts';
import type { Bench } from './bench.ts';
import { frameOf, type Direction } from './features.ts';
import { DIRECTIONS, linkOf, type Link, type Neighbours } from './links.ts';
import type { Match } from './match.ts';
import type { Offset } from './overlap.ts';
import { toleranceOf, windowAround } from './stage-model.ts';
import type { DeviceTile } from './tile-stream.ts';

export interface ExpectedPair extends Neighbours, Offset {}

/** Tiles that are said to lie this share apart may yet overlap. */
const MOST_GAP = 0.05;
const MOST_SLIDE = 0.55;

/** Calls `visit` for both orders of every two tiles that are less than about a tile apart. */
function forEachNearPair(
  corners: readonly Point[],
  { width, height }: Size,
  visit: (from: number, to: number) => void,
): void {
  const keyOf = ({ x, y }: Point, right = 0, down = 0): string =>
    `${Math.floor(x / (1.1 * width)) + right} ${Math.floor(y / (1.1 * height)) + down}`;
  const buckets = groupBy(corners.keys(), (tile) => keyOf(corners[tile]));
  corners.forEach((corner, from) => {
    for (const right of [-1, 0, 1])
      for (const down of [-1, 0, 1])
        for (const to of buckets.get(keyOf(corner, right, down)) ?? [])
          if (to !== from) visit(from, to);
  });
}

/** The nearest tile on each side of each, in an order that sweeps along the longer axis. */
export function pairsAround(
  corners: readonly Point[],
  sizes: readonly Size[],
  size: Size,
): ExpectedPair[] {
  const nearest = new Map<string, { pair: ExpectedPair; distance: number }>();
  forEachNearPair(corners, size, (from, to) => {
    const [dx, dy] = [
      Math.round(corners[to].x - corners[from].x),
      Math.round(corners[to].y - corners[from].y),
    ];
    const direction = Math.abs(dx) / size.width >= Math.abs(dy) / size.height ? 'right' : 'down';
    const [step, slide] = direction === 'right' ? [dx, dy] : [dy, dx];
    const { lines, seam } = frameOf(sizes[from], direction);
    if (step <= 0 || step > (1 + MOST_GAP) * lines || Math.abs(slide) > MOST_SLIDE * seam) return;
    const found = {
      pair: { from, to, direction, overlap: lines - step, slide },
      distance: dx * dx + dy * dy,
    } as const;
    for (const side of [`${from} ${direction}`, `${direction} ${to}`])
      if (found.distance < (nearest.get(side)?.distance ?? Infinity)) nearest.set(side, found);
  });
  const extentOf = (axis: keyof Point): number =>
    new Set(
      corners.map((corner) => Math.round(corner[axis] / (axis === 'x' ? size.width : size.height))),
    ).size;
  const axis = extentOf('x') > extentOf('y') ? 'x' : 'y';
  return [...new Set([...nearest.values()].map(({ pair }) => pair))].sort(
    (a, b) => corners[a.to][axis] - corners[b.to][axis] || a.to - b.to || a.from - b.from,
  );
}

/** A match near where it is expected, or else a rich one anywhere. */
export async function matchAround(
  { matcher }: Bench,
  tiles: readonly DeviceTile[],
  pair: ExpectedPair,
): Promise<Match | undefined> {
  const near = await matcher.match(
    tiles,
    pair.direction,
    windowAround(pair, 1.5 * toleranceOf(matcher.frames[pair.direction])),
  );
  const far = near?.isRich ? undefined : await matcher.match(tiles, pair.direction);
  return far?.isRich ? far : near;
}

/** A pair with no match keeps its offset, corrected by what the rich matches usually differ by. */
export async function registerPositions(
  bench: Bench,
  pairs: readonly ExpectedPair[],
): Promise<Link[]> {
  const matches = new Map<ExpectedPair, Match | undefined>();
  await bench.visitPairs('search', pairs, async (pair, tiles) => {
    matches.set(pair, await matchAround(bench, tiles, pair));
  });
  const biasOf = (direction: Direction, part: keyof Offset): number => {
    const rich = pairs.filter((pair) => pair.direction === direction && matches.get(pair)?.isRich);
    return Math.round(median(rich.map((pair) => matches.get(pair)![part] - pair[part]))) || 0;
  };
  const biases = new Map(
    DIRECTIONS.map((direction) => [
      direction,
      [biasOf(direction, 'overlap'), biasOf(direction, 'slide')],
    ]),
  );
  const corrected = (pair: ExpectedPair): Offset => {
    const [overlap, slide] = biases.get(pair.direction)!;
    return { overlap: pair.overlap + overlap, slide: pair.slide + slide };
  };
  const doubtful = pairs.filter(
    (pair) => !matches.get(pair)?.isRich && biases.get(pair.direction)!.some(Boolean),
  );
  await bench.visitPairs('refine', doubtful, async (pair, tiles) => {
    const window = windowAround(corrected(pair), toleranceOf(bench.matcher.frames[pair.direction]));
    matches.set(pair, await bench.matcher.match(tiles, pair.direction, window));
  });
  return pairs.map((pair) => linkOf(pair, matches.get(pair) ?? corrected(pair)));
}
