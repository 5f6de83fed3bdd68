/** How far a link can be trusted when it is the best of many that were tried. */
import { median, sampleOf } from '../lists.ts';
import { detailOf } from '../tiles/detail.ts';
import type { Bench } from './bench.ts';
import { frameOf } from './features.ts';
import { pairsInClosedLoops } from './grid-pairs.ts';
import type { Link } from './links.ts';

const LEAST_COVERAGE = 0.6;
/** How many times the usual share of a seam may differ between its two tiles. */
const MOST_MISMATCH = 4;
const EXCHANGED_PAIRS = 6;
const MOST_OVERLAP_SHARE = 0.6;

/** Whether both tiles have so much detail along the seam that true neighbours match, and no others. */
export async function hasDenseSeam(
  { views, signal }: Bench,
  { from, to, direction, overlap }: Link,
): Promise<boolean> {
  for (const tile of [from, to]) {
    signal?.throwIfAborted();
    const view = await views.of(tile);
    const { lines } = frameOf(view, direction);
    const depth = Math.min(Math.max(overlap, 0.1 * lines, 8), lines);
    const start = tile === from ? lines - depth : 0;
    const strip =
      direction === 'right'
        ? { x: start, y: 0, width: depth, height: view.height }
        : { x: 0, y: start, width: view.width, height: depth };
    if (detailOf(view, strip).coverage < LEAST_COVERAGE) return false;
  }
  return true;
}

/** One speck is much like another, but seldom matches it as well as it matches itself. */
export function leastCorrelationAmong(links: readonly Link[]): number {
  const mismatches = links.filter(({ modelled }) => !modelled).map((link) => 1 - link.correlation);
  return mismatches.length > 0 ? 1 - MOST_MISMATCH * Math.max(median(mismatches), 0.005) : 0;
}

export const linksInLoops = (links: readonly Link[]): Set<Link> =>
  pairsInClosedLoops(
    new Map(links.filter(({ modelled }) => !modelled).map((link) => [link, link])),
  );

/** Those that close a loop or have a dense seam. */
export async function provenLinks(bench: Bench, links: readonly Link[]): Promise<Link[]> {
  const looped = linksInLoops(links);
  const proven: Link[] = [];
  for (const link of links)
    if (looped.has(link) || (link.isCertain && (await hasDenseSeam(bench, link))))
      proven.push(link);
  return proven;
}

/** Whether neighbours match on their far sides too, as any two tiles of a lattice do. */
export async function isRepeating(bench: Bench, links: readonly Link[]): Promise<boolean> {
  const { matcher } = bench;
  const pairs = sampleOf(
    links.filter(({ isCertain }) => isCertain),
    EXCHANGED_PAIRS,
  );
  let matches = 0;
  await bench.visitPairs('layout', pairs, async ({ direction, correlation }, tiles) => {
    const { lines, seam } = matcher.frames[direction];
    const match = await matcher.match(tiles.toReversed(), direction, {
      overlap: [0, MOST_OVERLAP_SHARE * lines],
      slide: [-0.15 * seam, 0.15 * seam],
    });
    if (match?.isRich && match.correlation > 0.9 * correlation) matches++;
  });
  return matches > pairs.length / 2;
}
