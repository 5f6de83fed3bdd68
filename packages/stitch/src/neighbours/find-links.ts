/**
 * Finds neighbours from the images alone. A few tiles are compared with all others at any offset,
 * which shows the stage's steps, and then all with all at those steps only. Just the best leads of
 * each side are matched in full, so that work grows as the tiles do.
 */
import { pause } from '@isobit/engine';
import type { Groups } from '../groups.ts';
import { groupBy, median } from '../lists.ts';
import type { Bench } from '../register/bench.ts';
import { hasDenseSeam, leastCorrelationAmong } from '../register/evidence.ts';
import type { Direction } from '../register/features.ts';
import { DIRECTIONS, groupsOf, linkOf, type Link } from '../register/links.ts';
import { isWithin, LEAST_OVERLAP, type Window } from '../register/match.ts';
import type { Offset } from '../register/overlap.ts';
import { toleranceOf, windowAround } from '../register/stage-model.ts';
import { detailOf } from '../tiles/detail.ts';
import { Thumbnails, type Lead } from './thumbnails.ts';

export const MOST_SEARCHED_TILES = 2000;
const LEADS_PER_SIDE = 2;
const LEAST_SCORE = 0.4;
const PAIRS_PER_VISIT = 8;
const MOST_OVERLAP_SHARE = 0.9;
const MOST_SLIDE_SHARE = 0.2;

export interface Findings {
  /** All certain, and each between tiles that nothing joined before. */
  readonly links: readonly Link[];
  /** Matches that rest on a speck or two. */
  readonly hints: readonly Link[];
}

/** Adds to the `known` links. It gives up once `patience` tiles in a row are found to have no new neighbour. */
export async function findLinks(
  bench: Bench,
  known: readonly Link[],
  patience: number,
): Promise<Findings> {
  const search = new LinkSearch(bench, known);
  if (search.groups.count === 1) return search;
  const seeds = await search.prepare();
  for (const direction of DIRECTIONS) {
    const own = known.filter((link) => link.direction === direction);
    const [overlap, slide] = [
      median(own.map((link) => link.overlap)),
      median(own.map((link) => link.slide)),
    ];
    if (own.length > 0) await search.sweepAround(direction, { overlap, slide });
  }
  for (let failures = 0; failures < patience && search.groups.count > 1 && seeds.length > 0;) {
    const ranks = search.groups.ranks();
    const [seed] = seeds.splice(
      Math.max(
        seeds.findIndex((tile) => ranks[tile] > 0),
        0,
      ),
      1,
    );
    const before = search.links.length;
    await search.lookAround(seed);
    failures = search.links.length > before ? 0 : failures + 1;
  }
  return search;
}

class LinkSearch implements Findings {
  readonly links: Link[] = [];
  readonly hints: Link[] = [];
  readonly groups: Groups;
  readonly #bench: Bench;
  readonly #known: readonly Link[];
  readonly #thumbnails: Thumbnails;
  /** The tiles with no neighbour yet in each direction, and those with none against it. */
  readonly #open: Record<Direction, { firsts: Set<number>; seconds: Set<number> }>;
  readonly #swept: Record<Direction, Window[]> = { right: [], down: [] };
  readonly #tried = new Set<string>();

  constructor(bench: Bench, known: readonly Link[]) {
    const all = (): Set<number> => new Set(bench.sizes.keys());
    this.#bench = bench;
    this.#known = known;
    this.#thumbnails = new Thumbnails(bench);
    this.#open = {
      right: { firsts: all(), seconds: all() },
      down: { firsts: all(), seconds: all() },
    };
    this.groups = groupsOf(bench.sizes.length, known);
    for (const link of known) this.#close(link);
  }

  /** Gives the tiles that have an open side, the most detailed first. */
  async prepare(): Promise<number[]> {
    const sides = DIRECTIONS.flatMap((direction) => Object.values(this.#open[direction]));
    const tiles = [...this.#bench.sizes.keys()].filter((tile) =>
      sides.some((side) => side.has(tile)),
    );
    for (const tile of tiles.splice(MOST_SEARCHED_TILES))
      for (const side of sides) side.delete(tile);
    const coverages = new Map<number, number>();
    for (const tile of tiles) {
      await pause(this.#bench.signal);
      const view = await this.#bench.views.of(tile);
      this.#thumbnails.add(tile, view);
      coverages.set(tile, detailOf(view).coverage);
    }
    return tiles.sort((a, b) => coverages.get(b)! - coverages.get(a)!);
  }

  /** All open sides against each other, near one offset. */
  async sweepAround(direction: Direction, offset: Offset): Promise<void> {
    if (
      this.groups.count === 1 ||
      this.#swept[direction].some((window) => isWithin(offset, window))
    )
      return;
    const tolerance = toleranceOf(this.#bench.matcher.frames[direction]);
    this.#swept[direction].push(windowAround(offset, tolerance / 2));
    const { firsts, seconds } = this.#open[direction];
    await this.#follow([...firsts], [...seconds], direction, windowAround(offset, 1.5 * tolerance));
  }

  /** One tile's open sides against all others, at any offset. */
  async lookAround(tile: number): Promise<void> {
    for (const direction of DIRECTIONS) {
      const { lines, seam } = this.#bench.matcher.frames[direction];
      const window: Window = {
        overlap: [LEAST_OVERLAP, MOST_OVERLAP_SHARE * lines],
        slide: [-MOST_SLIDE_SHARE * seam, MOST_SLIDE_SHARE * seam],
      };
      const { firsts, seconds } = this.#open[direction];
      const strangersIn = (side: Set<number>): number[] =>
        [...side].filter((other) => !this.groups.areJoined(tile, other));
      const before = this.links.length;
      if (firsts.has(tile)) await this.#follow([tile], strangersIn(seconds), direction, window);
      if (seconds.has(tile)) await this.#follow(strangersIn(firsts), [tile], direction, window);
      for (const link of this.links.slice(before)) await this.sweepAround(direction, link);
    }
  }

  async #follow(
    firsts: readonly number[],
    seconds: readonly number[],
    direction: Direction,
    window: Window,
  ): Promise<void> {
    const { matcher, visitPairs } = this.#bench;
    const all: Lead[] = [];
    await this.#thumbnails.compare(firsts, seconds, direction, window, (lead) => {
      if (lead.score >= LEAST_SCORE && this.#isOpen(lead)) all.push(lead);
    });
    const byScore = (a: Lead, b: Lead): number => b.score - a.score;
    const bySide = groupBy(all.sort(byScore), (lead) =>
      firsts.length <= seconds.length ? lead.from : lead.to,
    );
    const leads = [...bySide.values()].flatMap((own) => own.slice(0, LEADS_PER_SIDE)).sort(byScore);
    for (let start = 0; start < leads.length; start += PAIRS_PER_VISIT) {
      const some = leads.slice(start, start + PAIRS_PER_VISIT).filter((lead) => this.#isOpen(lead));
      const leastCorrelation = leastCorrelationAmong([...this.#known, ...this.links]);
      await visitPairs('layout', some, async (lead, tiles) => {
        const key = [lead.from, lead.to, direction, lead.overlap, lead.slide].join();
        if (!this.#isOpen(lead) || this.#tried.has(key)) return;
        this.#tried.add(key);
        const match = await matcher.match(
          tiles,
          direction,
          windowAround(lead, this.#thumbnails.reach),
        );
        if (!match) return;
        const link = linkOf(lead, match);
        if (link.correlation < leastCorrelation && !(await hasDenseSeam(this.#bench, link))) return;
        (match.isRich ? this.links : this.hints).push(link);
        if (match.isRich) this.#close(link);
      });
    }
  }

  #isOpen({ from, to, direction }: Lead): boolean {
    const { firsts, seconds } = this.#open[direction];
    return firsts.has(from) && seconds.has(to) && !this.groups.areJoined(from, to);
  }

  #close({ from, to, direction }: Link): void {
    this.#open[direction].firsts.delete(from);
    this.#open[direction].seconds.delete(to);
    this.groups.join(from, to);
  }
}
