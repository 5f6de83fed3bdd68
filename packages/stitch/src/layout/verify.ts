/** Whether the images bear a layout out. */
import { InputError } from '@isobit/ir';
import { sampleOf } from '../lists.ts';
import { quote } from '../names.ts';
import type { Arrangement } from '../place/arrangement.ts';
import type { Bench } from '../register/bench.ts';
import { frameOf } from '../register/features.ts';
import { misfitOf, type Link } from '../register/links.ts';
import { toleranceOf, windowAround } from '../register/stage-model.ts';
import { detailOf } from '../tiles/detail.ts';
import { sizeClash, type TileSet } from '../tiles/tile-set.ts';
import type { PlacedTile } from '../types.ts';

/** Of a tile. A match that the others pull further from its offset does not count. */
const MOST_MISFIT = 0.05;
const LEAST_COVERAGE = 0.6;
const JUDGED_PAIRS = 64;
const COMPARED_PAIRS = 5;
/** In pixels, between the shifts that two channels of one pair show. */
const MOST_DISAGREEMENT = 2;

/** Whether both tiles have so much detail along the seam that true neighbours would have matched. */
async function shouldMatch(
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

/**
 * What speaks against the placed tiles, if anything does. A layout that `isStated` needs less proof
 * than a guess, and with a stated overlap it needs none in one of its directions.
 */
export async function doubtAbout(
  bench: Bench,
  { links, assumed }: Arrangement,
  tiles: readonly PlacedTile[],
  isStated: boolean,
): Promise<string | undefined> {
  const hasOverlap = isStated && bench.overlapShare !== undefined;
  if (tiles.length === 1 || (hasOverlap && bench.overlapShare === 0)) return undefined;
  const measured = links.filter(({ modelled }) => !modelled);
  if (measured.length === 0) return 'no two neighbours match';
  if (assumed.length > 0 && !hasOverlap)
    return `no two ${assumed[0] === 'right' ? 'columns' : 'rows'} match (--overlap takes them on trust)`;
  const agreeing = measured.filter(
    (link) => misfitOf(bench.sizes, tiles, link) <= MOST_MISFIT,
  ).length;
  const unmatched = links.filter(
    ({ modelled, direction }) => modelled && !assumed.includes(direction),
  );
  const allowed = isStated ? agreeing : agreeing / 3;
  let refuted = measured.length - agreeing;
  if (refuted + unmatched.length <= allowed) return undefined;
  const judged = sampleOf(unmatched, JUDGED_PAIRS);
  for (const link of judged)
    if (await shouldMatch(bench, link)) refuted += unmatched.length / judged.length;
  return refuted > allowed
    ? `only ${agreeing} of ${links.length} pairs of neighbours match`
    : undefined;
}

/** A tile of another size must have been matched, or be cropped like the rest of its row or column. */
export function checkSizes({ sizes, size }: TileSet, tiles: readonly PlacedTile[]): void {
  const isUsual = (tile: number): boolean =>
    sizes[tile].width === size.width && sizes[tile].height === size.height;
  const fits = (tile: number, side: 'width' | 'height', line: 'column' | 'row'): boolean =>
    sizes[tile][side] === size[side] ||
    (sizes[tile][side] < size[side] &&
      tiles.every(
        (other, at) => other[line] !== tiles[tile][line] || sizes[at][side] === sizes[tile][side],
      ));
  const odd = tiles.findIndex(
    ({ placement }, tile) =>
      placement !== 'measured' && !(fits(tile, 'width', 'column') && fits(tile, 'height', 'row')),
  );
  if (odd < 0) return;
  const clash = sizeClash(
    tiles[odd].name,
    sizes[odd],
    tiles.find((_, tile) => isUsual(tile))!.name,
    size,
  );
  throw new InputError(`${clash}, and it matches no neighbour (--pattern picks the files to use)`);
}

/** Whether another channel's tiles lie as these links say, as far as its own detail shows. */
export async function agreesWith(other: Bench, links: readonly Link[]): Promise<boolean> {
  let votes = 0;
  const pairs = sampleOf(
    links.filter(({ isCertain }) => isCertain),
    COMPARED_PAIRS,
  );
  await other.visitPairs('refine', pairs, async (link, tiles) => {
    const { matcher } = other;
    const near = await matcher.match(
      tiles,
      link.direction,
      windowAround(link, toleranceOf(matcher.frames[link.direction])),
    );
    const match = near ?? (await matcher.match(tiles, link.direction));
    if (!match?.isRich) return;
    const gap = Math.max(
      Math.abs(match.overlap - link.overlap),
      Math.abs(match.slide - link.slide),
    );
    votes += gap <= MOST_DISAGREEMENT ? 1 : -1;
  });
  return votes >= 0;
}

export const describeLink = (names: readonly string[], { from, to, direction }: Link): string =>
  `${quote(names[to])} lies ${direction === 'right' ? 'to the right of' : 'below'} ${quote(names[from])}`;
