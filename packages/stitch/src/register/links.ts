/** What is known of a pair of neighbours, however they came to be paired. */
import { Groups } from '../groups.ts';
import type { Point, Size } from '../types.ts';
import type { Direction } from './features.ts';
import type { Match } from './match.ts';
import type { Offset } from './overlap.ts';
import type { TilePair } from './tile-stream.ts';

export const DIRECTIONS: readonly Direction[] = ['right', 'down'];

export interface Neighbours extends TilePair {
  readonly direction: Direction;
}

export interface Link extends Neighbours, Offset {
  readonly correlation: number;
  readonly quality: number;
  /** Nothing was matched, and the offset is a guess. */
  readonly modelled: boolean;
  /** The match is rich, or others confirm it. */
  readonly isCertain: boolean;
}

/** Without a match, the offset is a guess. */
export function linkOf(
  { from, to, direction }: Neighbours,
  found: Match | Offset,
  closesLoop = false,
): Link {
  const pair = { from, to, direction, overlap: found.overlap, slide: found.slide };
  if (!('correlation' in found))
    return { ...pair, correlation: 0, quality: 0, modelled: true, isCertain: false };
  const { correlation, isRich } = found;
  const quality = correlation + 1 + Number(isRich) + Number(closesLoop);
  return { ...pair, correlation, quality, modelled: false, isCertain: isRich || closesLoop };
}

/** From the corner of a first tile of this size to that of the second. */
export function stepOf(
  { width, height }: Size,
  direction: Direction,
  { overlap, slide }: Offset,
): Point {
  return direction === 'right'
    ? { x: width - overlap, y: slide + 0 }
    : { x: slide + 0, y: height - overlap };
}

export const stepAlong = (sizes: readonly Size[], link: Link): Point =>
  stepOf(sizes[link.from], link.direction, link);

/** How far a link is from what the tiles' corners imply, as a share of a tile. */
export function misfitOf(sizes: readonly Size[], corners: readonly Point[], link: Link): number {
  const [from, to, step] = [corners[link.from], corners[link.to], stepAlong(sizes, link)];
  const { width, height } = sizes[link.from];
  return Math.max(
    Math.abs(to.x - from.x - step.x) / width,
    Math.abs(to.y - from.y - step.y) / height,
  );
}

export function groupsOf(tileCount: number, links: readonly TilePair[]): Groups {
  const groups = new Groups(tileCount);
  for (const { from, to } of links) groups.join(from, to);
  return groups;
}
