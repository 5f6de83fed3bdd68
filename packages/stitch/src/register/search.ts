/** The steps from a pair's correlation surfaces to its match. */
import { bestOf, sum } from '../lists.ts';
import type { Surfaces } from './correlate.ts';
import {
  isStraight,
  isWithin,
  LEAST_OVERLAP,
  stretched,
  type Candidate,
  type Match,
  type Window,
} from './match.ts';
import type { Offset, Probe } from './overlap.ts';

export interface Field {
  /** Of the strips. */
  readonly lines: number;
  readonly seam: number;
  readonly window: Window;
  /** From `normsByOverlap`. */
  readonly norms: readonly number[];
  readonly surfaces: Surfaces;
  correlations(probes: readonly Probe[]): Promise<number[]>;
}

const PEAKS_PER_SURFACE = 3;
const MOST_CLIMBS = 24;
const SEAM_PARTS = 12;
const SIGNIFICANT = 5.5;
const RICH_SIGNIFICANCE = 7.5;
/** Smoothing leaves one independent sample of noise in about this many pixels. */
const PIXELS_PER_SAMPLE = 2;
const AXES = ['overlap', 'slide'] as const;
const NEIGHBOURS = [-1, 0, 1].flatMap((overlap) => [-1, 0, 1].map((slide) => ({ overlap, slide })));
const PARABOLA_REACH = 4;

const moved = ({ overlap, slide }: Offset, axis: keyof Offset, by: number): Offset =>
  axis === 'overlap' ? { overlap: overlap + by, slide } : { overlap, slide: slide + by };

export class Search {
  readonly #field: Field;
  readonly #measured = new Map<string, number>();

  constructor(field: Field) {
    this.#field = field;
  }

  /** Scores each reading of the highest peaks of both surfaces. */
  async bestPeak(): Promise<Candidate | undefined> {
    const { surfaces, norms, window } = this.#field;
    const { phase, plain, period } = surfaces;
    const sharpness = phase.map(({ height, spread }) => height / spread);
    const likeness = plain.map(({ height, slide }, overlap) => {
      const offset = { overlap, slide: Math.min(slide, period - slide) };
      return this.#candidate(offset, Math.min(height / norms[overlap], 1)).significance;
    });
    const readings = [
      ...this.#summits(sharpness).map((overlap) => ({ overlap, slide: phase[overlap].slide })),
      ...this.#summits(likeness).map((overlap) => ({ overlap, slide: plain[overlap].slide })),
    ]
      .flatMap((peak) => [peak, moved(peak, 'slide', -period)])
      .filter((offset) => isWithin(offset, window));
    return bestOf(await this.#score(readings), ({ significance }) => significance);
  }

  /** Steps to the best neighbour until none is better. A slope that leaves the window is no match. */
  async climb(start: Candidate): Promise<Candidate | undefined> {
    let here = start;
    for (let step = 0; step < MOST_CLIMBS; step++) {
      if (here.overlap < LEAST_OVERLAP || !isWithin(here, this.#field.window, 1)) break;
      const around = NEIGHBOURS.map(({ overlap, slide }) => ({
        overlap: here.overlap + overlap,
        slide: here.slide + slide,
      }));
      const best = bestOf(await this.#score(around), ({ correlation }) => correlation)!;
      if (best.correlation <= here.correlation) return here;
      here = best;
    }
    return undefined;
  }

  /** `flank` is a distance by which any real peak has begun to fall. */
  async judge(summit: Candidate, flank: number): Promise<Match | undefined> {
    const { correlation, significance } = summit;
    const noise = this.#noise(summit);
    // A few blurred objects are too few samples to be significant, but noise cannot match so well.
    const isClear = correlation >= 0.5 && correlation >= 6 * noise && significance >= 2.5;
    if (significance < SIGNIFICANT && !isClear) return undefined;

    const probes = [
      Array.from({ length: SEAM_PARTS }, (_, part): Probe => ({
        ...summit,
        part: [part, SEAM_PARTS],
      })),
      ...AXES.map((axis) => [-flank, flank].map((by) => moved(summit, axis, by))),
    ];
    // One read-back serves all of these, and as a rule `centre` too.
    await this.#score([...probes, ...AXES.map((axis) => this.#lineThrough(summit, axis))].flat());
    const [parts, ...flanks] = await Promise.all(probes.map((some) => this.#score(some)));
    // Stripes make a ridge, which says nothing along its length.
    const height = stretched(correlation);
    const fallsOff = (sides: Candidate[]): boolean =>
      height - sum(sides.map((side) => stretched(side.correlation))) / sides.length >=
      Math.max(4.5 * noise, 0.1 * height);
    if (!flanks.every(fallsOff)) return undefined;

    const agreeing =
      parts.filter((part) => part.correlation >= correlation / 2).length / SEAM_PARTS;
    const isRich =
      agreeing >= (isStraight(summit, this.#field.seam) ? 0.5 : 0.9) &&
      significance >= RICH_SIGNIFICANCE &&
      correlation >= 0.2;
    return { ...summit, isRich };
  }

  /** Noise decides which point of a broad peak is highest, so there the vertex of a parabola is better. */
  async centre(summit: Candidate): Promise<Offset> {
    const roughness = (1 - summit.correlation) * this.#noise(summit);
    let here: Offset = { overlap: summit.overlap, slide: summit.slide };
    for (const axis of [...AXES, ...AXES]) {
      const line = this.#lineThrough(here, axis);
      if (line.length === 0) continue;
      const reach = line.length >> 1;
      const steps = line.map((_, at) => at - reach);
      const heights = await this.#correlations(line);
      const fall = heights[reach] - (heights[reach - 1] + heights[reach + 1]) / 2;
      if (fall > 4 * roughness) continue;
      const fit = (term: (step: number) => number): number =>
        sum(steps.map((step, at) => term(step) * heights[at])) /
        sum(steps.map((step) => term(step) * term(step)));
      const slope = fit((step) => step);
      const curve = fit((step) => step * step - (reach * (reach + 1)) / 3);
      const vertex = Math.round(-slope / (2 * curve));
      if (curve < 0 && Math.abs(vertex) <= reach) here = moved(here, axis, vertex);
    }
    return here;
  }

  /** The offsets that a parabola is fitted to, or none if the strips leave too little room. */
  #lineThrough(middle: Offset, axis: keyof Offset): Offset[] {
    const room = Math.min(middle.overlap - LEAST_OVERLAP, this.#field.lines - middle.overlap);
    const reach = axis === 'slide' ? PARABOLA_REACH : Math.min(room, PARABOLA_REACH);
    if (reach < 2) return [];
    return Array.from({ length: 2 * reach + 1 }, (_, at) => moved(middle, axis, at - reach));
  }

  /** Asks the device only for the probes that it has not yet measured. */
  async #correlations(probes: readonly Probe[]): Promise<number[]> {
    const keyOf = ({ overlap, slide, part }: Probe): string => `${overlap} ${slide} ${part}`;
    const unknown = probes.filter((probe) => !this.#measured.has(keyOf(probe)));
    const found = await this.#field.correlations(unknown);
    unknown.forEach((probe, at) => this.#measured.set(keyOf(probe), found[at]));
    return probes.map((probe) => this.#measured.get(keyOf(probe))!);
  }

  /** The overlaps at which the scores have their highest local maxima. */
  #summits(scores: readonly number[]): number[] {
    const { window, norms } = this.#field;
    const [low, high] = window.overlap;
    const scoreAt = (overlap: number): number =>
      (overlap >= low && overlap <= high && norms[overlap] > 0 && scores[overlap]) || 0;
    return [...scores.keys()]
      .filter((at) => scoreAt(at) > Math.max(scoreAt(at - 1), 0) && scoreAt(at) >= scoreAt(at + 1))
      .sort((a, b) => scoreAt(b) - scoreAt(a) || a - b)
      .slice(0, PEAKS_PER_SURFACE);
  }

  /** Leaves out the probes that do not fit the strips. */
  async #score(probes: readonly Probe[]): Promise<Candidate[]> {
    const fitting = probes.filter(
      ({ overlap }) => overlap >= LEAST_OVERLAP - 1 && overlap <= this.#field.lines,
    );
    const found = await this.#correlations(fitting);
    return fitting.map((probe, at) => this.#candidate(probe, found[at]));
  }

  #candidate(offset: Offset, correlation: number): Candidate {
    const { seam, surfaces, norms } = this.#field;
    const { overlap, slide } = offset;
    const share = Math.max(1 - Math.abs(slide) / seam, 0.1);
    const seen = surfaces.plain[overlap].spread / norms[overlap] / Math.sqrt(share);
    const chance = Math.max(seen || 0, this.#noise(offset));
    return { overlap, slide, correlation, significance: stretched(correlation) / chance };
  }

  /** The standard deviation of the correlation of white noise. */
  #noise({ overlap, slide }: Offset): number {
    return Math.sqrt(
      PIXELS_PER_SAMPLE / (overlap * Math.max(this.#field.seam - Math.abs(slide), 1)),
    );
  }
}
