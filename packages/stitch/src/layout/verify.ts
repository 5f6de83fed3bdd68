/** Whether the images bear a layout out. */
import { InputError } from '@isobit/ir';
import { groupBy, median, sampleOf } from '../lists.ts';
import { quote } from '../names.ts';
import type { Arrangement } from '../place/arrangement.ts';
import type { Bench } from '../register/bench.ts';
import {
  hasDenseSeam,
  isRepeating,
  leastCorrelationAmong,
  linksInLoops,
  provenLinks,
} from '../register/evidence.ts';
import { DIRECTIONS, groupsOf, misfitOf, type Link } from '../register/links.ts';
import { toleranceOf, windowAround } from '../register/stage-model.ts';
import { isWithin } from '../register/match.ts';
import { sizeClash, type TileSet } from '../tiles/tile-set.ts';
import type { PlacedTile } from '../types.ts';

/** Of a tile. A match that the others pull further from its offset does not count. */
const MOST_MISFIT = 0.05;
/** Of a tile: further than any stage strays. */
const CONTRADICTION = 0.3;
/** Fewer that rest on specks may be chance. */
const SPARSE_CONTRADICTIONS = 3;
const JUDGED_PAIRS = 64;
const COMPARED_PAIRS = 5;
/** In pixels, between the shifts that two channels of one pair show. */
const MOST_DISAGREEMENT = 2;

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
  const judged = refuted + unmatched.length > allowed ? sampleOf(unmatched, JUDGED_PAIRS) : [];
  for (const link of judged)
    if (await hasDenseSeam(bench, link)) refuted += unmatched.length / judged.length;
  if (refuted > allowed) return `only ${agreeing} of ${links.length} pairs of neighbours match`;

  const rift = hasOverlap ? undefined : await riftIn(bench, measured, unmatched);
  if (rift)
    return `nothing joins the tiles around ${quote(tiles[rift.from].name)} to those around ${quote(tiles[rift.to].name)}, which may be another scan`;
  return isStated ? undefined : doubtAboutGuess(bench, measured);
}

/** Of a tile that makes the grid larger by a row or a column, although its detail speaks against that. */
export async function doubtAboutSize(
  bench: Bench,
  links: readonly Link[],
  tiles: readonly PlacedTile[],
): Promise<string | undefined> {
  const measured = tiles.filter(({ placement }) => placement === 'measured');
  const [rows, columns] = (['row', 'column'] as const).map(
    (line) => new Set(measured.map((tile) => tile[line])),
  );
  const isOutside = ({ row, column }: PlacedTile): boolean =>
    !rows.has(row) || !columns.has(column);
  const outer = links.filter(({ from, to }) => isOutside(tiles[from]) !== isOutside(tiles[to]));
  for (const link of sampleOf(outer, JUDGED_PAIRS)) {
    const { name } = [tiles[link.from], tiles[link.to]].find(isOutside)!;
    if (await hasDenseSeam(bench, link))
      return `${quote(name)} has detail, and matches no neighbour`;
  }
  return undefined;
}

/** A pair on a border between two sets of tiles, all along which detail fails to match. */
async function riftIn(
  bench: Bench,
  measured: readonly Link[],
  unmatched: readonly Link[],
): Promise<Link | undefined> {
  const groups = groupsOf(bench.sizes.length, measured);
  const linked = new Set(measured.flatMap(({ from, to }) => [from, to]));
  const borders = groupBy(
    unmatched.filter(
      ({ from, to }) => linked.has(from) && linked.has(to) && !groups.areJoined(from, to),
    ),
    ({ from, to }) => [groups.rootOf(from), groups.rootOf(to)].sort((a, b) => a - b).join(),
  );
  for (const border of sampleOf([...borders.values()], JUDGED_PAIRS)) {
    const judged = sampleOf(border, COMPARED_PAIRS);
    let dense = 0;
    for (const link of judged) dense += Number(await hasDenseSeam(bench, link));
    if (dense >= Math.max(2, judged.length / 2)) return border[0];
  }
  return undefined;
}

/** Among the many layouts that are tried, lattices and lone specks give wrong ones their matches too. */
async function doubtAboutGuess(
  bench: Bench,
  measured: readonly Link[],
): Promise<string | undefined> {
  const directions = [...groupBy(measured, ({ direction }) => direction).values()];
  if (directions.length > 1 && linksInLoops(measured).size === 0) {
    for (const own of directions)
      if ((await provenLinks(bench, sampleOf(own, JUDGED_PAIRS))).length === 0)
        return 'the tiles share too little detail';
  }
  return (await isRepeating(bench, measured))
    ? 'the specimen repeats, so that any tile matches any other'
    : undefined;
}

/**
 * Where the images alone gave the layout, one wrong link misplaces all that hangs on it. This gives
 * a tile that is not held by dense seams, by closed loops, or by good matches at the stage's step.
 */
export async function looseTileIn(
  bench: Bench,
  links: readonly Link[],
): Promise<number | undefined> {
  const looped = [...linksInLoops(links)];
  const groups = groupsOf(bench.sizes.length, looped);
  const leastCorrelation = leastCorrelationAmong(looped);
  for (const direction of DIRECTIONS) {
    const peers = looped.filter((link) => link.direction === direction);
    const [overlap, slide] = (['overlap', 'slide'] as const).map((part) =>
      median(peers.map((link) => link[part])),
    );
    const usual = windowAround(
      { overlap, slide },
      1.5 * toleranceOf(bench.matcher.frames[direction]),
    );
    for (const link of links) {
      if (link.direction !== direction || link.modelled || groups.areJoined(link.from, link.to))
        continue;
      const isUsual =
        peers.length > 0 && isWithin(link, usual) && link.correlation >= leastCorrelation;
      if (isUsual || (link.isCertain && (await hasDenseSeam(bench, link))))
        groups.join(link.from, link.to);
    }
  }
  return groups.count > 1 ? groups.ranks().findIndex((rank) => rank > 0) : undefined;
}

/** One of the `found` links that put a tile far from where it was placed, if they outweigh what placed it. */
export async function contradictionIn(
  bench: Bench,
  found: readonly Link[],
  links: readonly Link[],
  tiles: readonly PlacedTile[],
): Promise<Link | undefined> {
  const sidesOf = ({ from, to, direction }: Link): string[] => [
    `${from} ${direction}`,
    `${direction} ${to}`,
  ];
  const held = new Map(
    links.flatMap((link) => sidesOf(link).map((side) => [side, link.correlation] as const)),
  );
  const against = found.filter(
    (link) =>
      misfitOf(bench.sizes, tiles, link) > CONTRADICTION &&
      sidesOf(link).every((side) => link.correlation > (held.get(side) ?? 0)),
  );
  if (against.length >= SPARSE_CONTRADICTIONS) return against[0];
  for (const link of against) if (await hasDenseSeam(bench, link)) return link;
  return undefined;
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
