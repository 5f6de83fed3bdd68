/** Measures every pair of neighbours: a free search, a stage model, and a second look where they differ. */
import { median } from '../lists.ts';
import type { Cell } from '../types.ts';
import type { Bench } from './bench.ts';
import type { Direction } from './features.ts';
import { pairsInClosedLoops, pairsOf, type GridPair, type Matches } from './grid-pairs.ts';
import { linkOf, type Link } from './links.ts';
import { isWithin, type Match, type Window } from './match.ts';
import type { Offset } from './overlap.ts';
import {
  assumedModel,
  fitStageModel,
  toleranceOf,
  windowAround,
  type StageModel,
} from './stage-model.ts';

export interface Registration {
  readonly links: readonly Link[];
  readonly models: Readonly<Record<Direction, StageModel>>;
}

const USUAL_OVERLAP_SHARE = 0.1;
const RECENT_MATCHES = 5;
/** A match that the stage model expects is preferred to one that correlates at most this much better. */
const BENEFIT_OF_DOUBT = 0.05;

export async function registerGrid(bench: Bench, cells: readonly Cell[]): Promise<Registration> {
  const pairs = pairsOf(cells);
  const matches = await search(bench, pairs);
  await refine(bench, pairs, matches);
  const models = modelsOf(bench, pairs, matches);
  const looped = pairsInClosedLoops(matches);
  return {
    models,
    links: pairs
      .toSorted((a, b) => a.row - b.row || a.column - b.column)
      .map((pair) =>
        linkOf(pair, matches.get(pair) ?? models[pair.direction].expected(pair), looped.has(pair)),
      ),
  };
}

function statedWindow({ matcher, overlapShare }: Bench, direction: Direction): Window | undefined {
  if (overlapShare === undefined) return undefined;
  return assumedModel(matcher.frames[direction], overlapShare).window({ row: 0, column: 0 });
}

/** Looks first where the last matches lay, which takes a narrow strip, and then everywhere. */
async function search(bench: Bench, pairs: readonly GridPair[]): Promise<Matches> {
  const { matcher } = bench;
  const matches: Matches = new Map();
  const rich: Record<Direction, Match[]> = { right: [], down: [] };
  await bench.visitPairs('search', pairs, async (pair, tiles) => {
    const { direction } = pair;
    const recent = rich[direction].slice(-RECENT_MATCHES);
    const usual = (part: keyof Offset): number => median(recent.map((match) => match[part]));
    const likely =
      recent.length < 3
        ? statedWindow(bench, direction)
        : windowAround(
            { overlap: usual('overlap'), slide: usual('slide') },
            1.5 * toleranceOf(matcher.frames[direction]),
          );
    const near = likely && (await matcher.match(tiles, direction, likely));
    const match = near?.isRich ? near : ((await matcher.match(tiles, direction)) ?? near);
    if (match) matches.set(pair, match);
    if (match?.isRich) rich[direction].push(match);
  });
  return matches;
}

function modelsOf(
  bench: Bench,
  pairs: readonly GridPair[],
  matches: Matches,
): Record<Direction, StageModel> {
  const { frames } = bench.matcher;
  const looped = pairsInClosedLoops(matches);
  const [right, down] = (['right', 'down'] as const).map((direction) => {
    const own = pairs.filter((pair) => pair.direction === direction);
    const sightings = own
      .filter((pair) => matches.has(pair))
      .map((pair) => ({ pair, match: matches.get(pair)!, closesLoop: looped.has(pair) }));
    return fitStageModel(sightings, own.length, frames[direction], statedWindow(bench, direction));
  });
  const share =
    bench.overlapShare ??
    (right && right.usual.overlap / frames.right.lines) ??
    (down && down.usual.overlap / frames.down.lines) ??
    USUAL_OVERLAP_SHARE;
  return {
    right: right ?? assumedModel(frames.right, share),
    down: down ?? assumedModel(frames.down, share),
  };
}

/** Searches again, within the model's window, each pair whose match is not there. */
async function refine(bench: Bench, pairs: readonly GridPair[], matches: Matches): Promise<void> {
  const models = modelsOf(bench, pairs, matches);
  const looped = pairsInClosedLoops(matches);
  const windowOf = (pair: GridPair): Window => models[pair.direction].window(pair);
  const doubtful = pairs.filter(
    (pair) => !matches.has(pair) || !isWithin(matches.get(pair)!, windowOf(pair)),
  );
  await bench.visitPairs('refine', doubtful, async (pair, tiles) => {
    const near = await bench.matcher.match(tiles, pair.direction, windowOf(pair));
    const far = matches.get(pair);
    // Stages do jump, so a match that leaves no doubt stands wherever it lies.
    const farStands =
      far &&
      (far.isRich || looped.has(pair)) &&
      !(near && near.correlation + BENEFIT_OF_DOUBT >= far.correlation);
    if (farStands) return;
    if (near) matches.set(pair, near);
    else matches.delete(pair);
  });
}
