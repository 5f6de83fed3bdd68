/** What the stage does in one direction, as far as the matches show it. */
import { bestOf, groupBy, median, quantile, sampleOf, sum } from '../lists.ts';
import type { Cell } from '../types.ts';
import type { Frame } from './features.ts';
import type { GridPair } from './grid-pairs.ts';
import { isStraight, isWithin, type Match, type Window } from './match.ts';
import type { Offset } from './overlap.ts';

export interface Sighting {
  readonly pair: GridPair;
  readonly match: Match;
  readonly closesLoop: boolean;
}

export interface StageModel {
  /** Whether it rests on matches, and not on an assumed overlap. */
  readonly isMeasured: boolean;
  readonly usual: Offset;
  expected(cell: Cell): Offset;
  /** Where the match of the pair that ends in this cell should lie. */
  window(cell: Cell): Window;
}

const MOST_CENTRES = 200;

export function windowAround({ overlap, slide }: Offset, radius: number): Window {
  return { overlap: [overlap - radius, overlap + radius], slide: [slide - radius, slide + radius] };
}

/** How far a stage is expected to stray, before its own record is known. */
export const toleranceOf = ({ lines }: Frame): number => Math.max(8, 0.03 * lines);

export function assumedModel(frame: Frame, overlapShare: number): StageModel {
  const usual = { overlap: Math.round(overlapShare * frame.lines), slide: 0 };
  const window = windowAround(usual, 1.5 * toleranceOf(frame));
  return { isMeasured: false, usual, expected: () => usual, window: () => window };
}

const isCertain = ({ match, closesLoop }: Sighting): boolean => match.isRich || closesLoop;

/** The largest set of matches that agree, unless so few do that they may be coincidences. */
function consensus(
  sightings: readonly Sighting[],
  pairCount: number,
  frame: Frame,
  stated?: Window,
): Sighting[] {
  const weightOf = (sighting: Sighting): number => {
    const { match } = sighting;
    const weight = isCertain(sighting) ? 3 : isStraight(match, frame.seam) ? match.correlation : 0;
    return stated && isWithin(match, stated) ? 2 * weight : weight;
  };
  const total = (some: readonly Sighting[]): number => sum(some.map(weightOf));
  const clusters = sampleOf(sightings, MOST_CENTRES).map((centre) => {
    const window = windowAround(centre.match, toleranceOf(frame));
    return sightings.filter(({ match }) => isWithin(match, window));
  });
  const best = bestOf(clusters, total) ?? [];
  const enough = Math.max(Math.min(0.3 * pairCount, 1.5), 0.15 * total(sightings));
  return total(best) >= enough || best.some(isCertain) ? best : [];
}

/**
 * The median, plus what is peculiar to a cell's row and to its column: backlash, or an overlap
 * that changes. A line has an effect of its own only where that stands out from its scatter.
 */
function fitPart(
  sightings: readonly Sighting[],
  part: keyof Offset,
  tolerance: number,
): (cell?: Cell) => number {
  const usual = median(sightings.map(({ match }) => match[part]));
  const effects = { row: new Map<number, number>(), column: new Map<number, number>() };
  const predict = (cell?: Cell): number =>
    usual + (cell ? (effects.row.get(cell.row) ?? 0) + (effects.column.get(cell.column) ?? 0) : 0);
  for (const line of ['row', 'column'] as const) {
    for (const [index, members] of groupBy(sightings, ({ pair }) => pair[line])) {
      const residuals = members.map(({ pair, match }) => match[part] - predict(pair));
      const effect = median(residuals);
      const scatter = quantile(
        residuals.map((residual) => Math.abs(residual - effect)),
        0.75,
      );
      const standsOut =
        Math.abs(effect) > (members.length < 3 ? tolerance / members.length : 0) + 1.5 * scatter;
      if (standsOut) effects[line].set(index, effect);
    }
  }
  return predict;
}

/** `stated` is where the user's overlap says that matches lie. */
export function fitStageModel(
  sightings: readonly Sighting[],
  pairCount: number,
  frame: Frame,
  stated?: Window,
): StageModel | undefined {
  const agreeing = new Set(consensus(sightings, pairCount, frame, stated));
  const believed = sightings.filter((sighting) => agreeing.has(sighting) || isCertain(sighting));
  if (believed.length === 0) return undefined;

  const tolerance = toleranceOf(frame);
  const [overlap, slide] = (['overlap', 'slide'] as const).map((part) =>
    fitPart(believed, part, tolerance),
  );
  const expected = (cell?: Cell): Offset => ({
    overlap: Math.round(overlap(cell)),
    slide: Math.round(slide(cell)),
  });
  const errors = believed.map(({ pair, match }) =>
    Math.max(Math.abs(match.overlap - overlap(pair)), Math.abs(match.slide - slide(pair))),
  );
  const radius = Math.min(Math.max(2.5 * quantile(errors, 0.75) + 2, tolerance), 4 * tolerance);
  return {
    isMeasured: true,
    usual: expected(),
    expected,
    window: (cell) => windowAround(expected(cell), radius),
  };
}
