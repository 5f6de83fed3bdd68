/** From a first arrangement to one that the images bear out, or to the reason why there is none. */
import { groupBy, most } from '../lists.ts';
import { listOf, quote } from '../names.ts';
import { findLinks, MOST_SEARCHED_TILES } from '../neighbours/find-links.ts';
import { placeArrangement, type Arrangement } from '../place/arrangement.ts';
import type { Bench } from '../register/bench.ts';
import { provenLinks } from '../register/evidence.ts';
import { groupsOf, stepAlong, type Link } from '../register/links.ts';
import type { Stitching } from '../types.ts';
import { arrangeGridWith } from './arrange-grid.ts';
import { arrangeAround } from './arrange-positions.ts';
import type { ScanPattern } from './scan-patterns.ts';
import type { StitchOptions } from './options.ts';
import {
  contradictionIn,
  describeLink,
  doubtAbout,
  doubtAboutSize,
  looseTileIn,
} from './verify.ts';

export interface Solution {
  readonly arrangement: Arrangement;
  readonly placed: Stitching;
}

/** What is said of the layout before any image is looked at. */
export interface Claims {
  readonly names: readonly string[];
  /** The grids that the names and the options allow. */
  readonly layouts: readonly ScanPattern[];
  /** Whether the first arrangement is more than a guess. */
  readonly isStated: boolean;
  /** Whether anything but the count of files gives both the rows and the columns. */
  readonly hasSize: boolean;
  readonly options: StitchOptions;
}

/** How many tiles are searched for in vain, to confirm a layout and to find one. */
const PATIENCE = { confirming: 2, finding: 8 };

const PLANES_HINT = '. If several files show one place, name their {channel} or {z} in --pattern';

/** A solution, or a message. */
export async function findLayout(
  bench: Bench,
  first: Arrangement | undefined,
  claims: Claims,
): Promise<Solution | string> {
  const { names, layouts, isStated, hasSize, options } = claims;
  const place = async (arrangement: Arrangement): Promise<Solution> => ({
    arrangement,
    placed: await placeArrangement(bench, names, arrangement),
  });
  const doubtOf = async ({ arrangement, placed }: Solution): Promise<string | undefined> =>
    (await doubtAbout(bench, arrangement, placed.tiles, isStated && arrangement === first)) ??
    (hasSize ? undefined : doubtAboutSize(bench, arrangement.links, placed.tiles));

  const solution = first && (await place(first));
  let doubt = solution && (await doubtOf(solution));
  const certain = first?.links.filter(({ isCertain }) => isCertain) ?? [];
  if (solution && !doubt) {
    // Where matches leave tiles apart, their true neighbours may be elsewhere.
    const found = await findLinks(bench, certain, PATIENCE.confirming);
    const against = await contradictionIn(bench, found.links, first.links, solution.placed.tiles);
    if (!against) return solution;
    doubt = describeLink(names, against);
    certain.push(...found.links);
  }
  const refusal = (reason = doubt): string => refusalOf(claims, reason);
  if (options.positions !== undefined) return refusal();

  // A wrong layout pairs many strangers, and some of those match on a speck.
  const known = await provenLinks(bench, certain);
  const found = await findLinks(bench, known, PATIENCE.finding);
  const links = await withAgreeingHints(bench, names, [...known, ...found.links], found.hints);
  if (links.length === 0) return refusal();
  const grid = await arrangeGridWith(bench, layouts, links);
  const regridded = grid && (await place(grid));
  if (regridded && !(await doubtOf(regridded))) return regridded;

  const ranks = groupsOf(names.length, links).ranks();
  const strays = names.filter((_, tile) => ranks[tile] > 0);
  if (strays.length > 0) {
    const limit =
      names.length > MOST_SEARCHED_TILES
        ? `, and at most ${MOST_SEARCHED_TILES} tiles are searched`
        : '';
    return refusal(
      isStated ? doubt : `nothing joins ${listOf(strays, 3)} to the other tiles${limit}`,
    );
  }
  const { tiles } = await placeByLinks(bench, names, links);
  const note =
    'the names do not give the order of the tiles, so their neighbours were found from the images';
  const free = await place(await arrangeAround(bench, tiles, [note], links));
  const loose = await looseTileIn(bench, free.arrangement.links);
  const freeDoubt =
    (await doubtOf(free)) ??
    twinsIn(bench, free.placed) ??
    (loose === undefined
      ? undefined
      : `too little detail joins ${quote(names[loose])} to the other tiles`);
  if (freeDoubt) return refusal(isStated ? doubt : freeDoubt);
  const [rows, columns] = (['row', 'column'] as const).map(
    (line) => most(free.arrangement.cells.map((cell) => cell[line])) + 1,
  );
  const contradicted = statedFlags({
    ...options,
    rows: options.rows === rows ? undefined : options.rows,
    columns: options.columns === columns ? undefined : options.columns,
  });
  if (contradicted.length === 0) return free;
  return `the images do not bear out ${contradicted.join(' ')}: they show ${rows} rows and ${columns} columns, in which ${describeLink(names, links.at(-1)!)}; correct that or leave it out`;
}

/** Each group of tiles from an origin of its own. */
function placeByLinks(
  bench: Bench,
  names: readonly string[],
  links: readonly Link[],
): Promise<Stitching> {
  const nowhere = names.map(() => ({ row: 0, column: 0, x: 0, y: 0 }));
  return placeArrangement(bench, names, { links, cells: nowhere, corners: nowhere });
}

/** Two weak matches that put two groups in the same relation are as good as a rich one. */
async function withAgreeingHints(
  bench: Bench,
  names: readonly string[],
  links: readonly Link[],
  hints: readonly Link[],
): Promise<readonly Link[]> {
  const groups = groupsOf(names.length, links);
  const between = hints.filter(({ from, to }) => !groups.areJoined(from, to));
  if (between.length < 2) return links;
  const { tiles } = await placeByLinks(bench, names, links);
  const relations = between.map((link) => {
    const [step, from, to] = [
      stepAlong(bench.sizes, link),
      groups.rootOf(link.from),
      groups.rootOf(link.to),
    ];
    const [x, y] = (['x', 'y'] as const).map(
      (axis) => Math.sign(to - from) * (tiles[link.from][axis] + step[axis] - tiles[link.to][axis]),
    );
    return { link, x, y, ends: `${Math.min(from, to)} ${Math.max(from, to)}` };
  });
  const confirmed = [...groupBy(relations, ({ ends }) => ends).values()].flatMap((own) =>
    own.filter((one) =>
      own.some(
        ({ link, x, y }) =>
          (link.from !== one.link.from || link.to !== one.link.to) &&
          Math.abs(x - one.x) <= 1 &&
          Math.abs(y - one.y) <= 1,
      ),
    ),
  );
  if (confirmed.length === 0) return links;
  return withAgreeingHints(
    bench,
    names,
    [...links, ...confirmed.map(({ link }) => ({ ...link, isCertain: true }))],
    between,
  );
}

/** Tiles that land on one another are planes of one tile, or a repeating specimen has misled the search. */
function twinsIn({ size }: Bench, { tiles }: Stitching): string | undefined {
  const twins = [...groupBy(tiles, ({ row, column }) => `${row} ${column}`).values()].find(
    ([one, other]) =>
      other &&
      Math.abs(one.x - other.x) < 0.07 * size.width &&
      Math.abs(one.y - other.y) < 0.07 * size.height,
  );
  return twins && `${listOf(twins.map(({ name }) => name))} would lie in one place`;
}

function statedFlags({
  rows,
  columns: cols,
  order,
  snake,
  start,
  pattern,
}: StitchOptions): string[] {
  const placing = /\{(?!(z+|slice|ch|channel)\})/i.test(pattern ?? '') ? pattern : undefined;
  return Object.entries({ rows, cols, order, snake, start, pattern: placing }).flatMap(
    ([flag, value]) =>
      value === undefined
        ? []
        : typeof value === 'boolean'
          ? `--${value ? '' : 'no-'}${flag}`
          : `--${flag} ${value}`,
  );
}

function refusalOf({ isStated, options }: Claims, reason?: string): string {
  const because = reason ? `: ${reason}` : '';
  if (options.positions !== undefined)
    return `the images do not bear out the positions${because}; check that they are in pixels, with y down, or pass --no-refine to apply them as they are`;
  if (!isStated)
    return `neither the names nor the images show how the tiles are laid out${because}; give --rows and --cols, or --positions${PLANES_HINT}`;
  const claim = statedFlags(options).join(' ') || 'the layout that the names give';
  return `the images do not bear out ${claim}${because}; correct --rows, --cols or --pattern, give --positions, or pass --overlap with --no-refine to place the tiles without matching${statedFlags(options).length > 0 ? '' : PLANES_HINT}`;
}
