/** Finds the offset between two tiles, and judges how far it can be believed. */
import { disposeBuffers, type DeviceBuffer, type Engine } from '@isobit/engine';
import { bestOf, sum } from '../lists.ts';
import type { Size } from '../types.ts';
import { Correlator, type Surfaces } from './correlate.ts';
import {
  backgroundFor,
  featuresOf,
  frameOf,
  type Background,
  type Direction,
  type Frame,
} from './features.ts';
import { correlations, normsByOverlap, type Offset, type Probe, type Strips } from './overlap.ts';

export interface Match extends Offset {
  readonly correlation: number;
  /** In standard deviations of what chance gives at this overlap. */
  readonly significance: number;
  /** Whether much of the seam agrees. One speck lying on another, however well, is not enough. */
  readonly isRich: boolean;
}

/** The offsets to search: the least and the most of each part. */
export interface Window {
  readonly overlap: readonly [number, number];
  readonly slide: readonly [number, number];
}

interface Candidate extends Offset {
  readonly correlation: number;
  readonly significance: number;
}

const LEAST_OVERLAP = 3;
/** Nearer to no shift at all, dust and the sensor's own pattern match better than the specimen. */
const MOST_OVERLAP_SHARE = 0.93;
const PEAKS_PER_SURFACE = 3;
const MOST_CLIMBS = 24;
const SEAM_PARTS = 12;
const SIGNIFICANT = 5.5;
const RICH_SIGNIFICANCE = 7.5;
/** Smoothing leaves one independent sample of noise in about this many pixels. */
const PIXELS_PER_SAMPLE = 2;
const NEIGHBOURS = [-1, 0, 1].flatMap((overlap) => [-1, 0, 1].map((slide) => ({ overlap, slide })));

/** Close to Fisher's atanh, on which scale a correlation's error does not depend on its size. */
function stretched(correlation: number): number {
  return correlation / Math.sqrt(Math.sqrt(Math.max(1 - correlation * correlation, 0.002)));
}

export function isWithin({ overlap, slide }: Offset, window: Window, slack = 0): boolean {
  const fits = (value: number, [low, high]: readonly number[]): boolean =>
    value >= low - slack && value <= high + slack;
  return fits(overlap, window.overlap) && fits(slide, window.slide);
}

export class Matcher {
  readonly frames: Readonly<Record<Direction, Frame>>;
  readonly #engine: Engine;
  readonly #correlator: Correlator;
  readonly #backgrounds: Readonly<Record<Direction, Background>>;

  constructor(engine: Engine, size: Size) {
    this.#engine = engine;
    this.#correlator = new Correlator(engine);
    this.frames = { right: frameOf(size, 'right'), down: frameOf(size, 'down') };
    this.#backgrounds = engine.scope(() => ({
      right: backgroundFor(engine, size.height),
      down: backgroundFor(engine, size.width),
    }));
  }

  /** The best match in the window, which by default is everywhere, unless chance could explain it. */
  async match(
    tiles: readonly DeviceBuffer<'f32'>[],
    direction: Direction,
    wanted?: Window,
  ): Promise<Match | undefined> {
    const engine = this.#engine;
    const [frame, background] = [this.frames[direction], this.#backgrounds[direction]];
    const window = clipped(wanted, frame);
    if (window.overlap[0] > window.overlap[1]) return undefined;
    const flank = background.spacing + 2;
    const lines = Math.min(window.overlap[1] + flank, frame.lines);
    const strips = engine.scope(() => ({
      first: featuresOf(engine, tiles[0], frame, background, frame.lines - lines, lines),
      second: featuresOf(engine, tiles[1], frame, background, 0, lines),
      lines,
      seam: frame.seam,
    }));
    try {
      const norms = await normsByOverlap(engine, strips);
      if (norms[lines] === 0) return undefined;
      const surfaces = await this.#correlator.surfaces(strips, norms[lines], window.slide);
      const search = new Search(engine, strips, window, norms, surfaces);
      const peak = await search.bestPeak();
      const summit = peak && (await search.climb(peak));
      return summit && (await search.judge(summit, flank));
    } finally {
      disposeBuffers(strips);
    }
  }

  dispose(): void {
    this.#correlator.dispose();
    disposeBuffers(this.#backgrounds);
  }
}

function clipped(window: Window | undefined, { lines, seam }: Frame): Window {
  const clip = (
    low: number,
    high: number,
    given: readonly number[] = [low, high],
  ): [number, number] => [Math.ceil(Math.max(given[0], low)), Math.floor(Math.min(given[1], high))];
  return {
    overlap: clip(LEAST_OVERLAP, MOST_OVERLAP_SHARE * lines, window?.overlap),
    slide: clip(-0.6 * seam, 0.6 * seam, window?.slide),
  };
}

/** The steps from a pair's correlation surfaces to its match. */
class Search {
  readonly #engine: Engine;
  readonly #strips: Strips;
  readonly #window: Window;
  readonly #norms: readonly number[];
  readonly #surfaces: Surfaces;

  constructor(
    engine: Engine,
    strips: Strips,
    window: Window,
    norms: readonly number[],
    surfaces: Surfaces,
  ) {
    this.#engine = engine;
    this.#strips = strips;
    this.#window = window;
    this.#norms = norms;
    this.#surfaces = surfaces;
  }

  /** Scores each reading of the highest peaks of both surfaces. */
  async bestPeak(): Promise<Candidate | undefined> {
    const { phase, plain, period } = this.#surfaces;
    const sharpness = phase.map(({ height, spread }) => height / spread);
    const likeness = plain.map(({ height, slide }, overlap) => {
      const offset = { overlap, slide: Math.min(slide, period - slide) };
      return this.#candidate(offset, Math.min(height / this.#norms[overlap], 1)).significance;
    });
    const readings = [
      ...this.#summits(sharpness).map((overlap) => ({ overlap, slide: phase[overlap].slide })),
      ...this.#summits(likeness).map((overlap) => ({ overlap, slide: plain[overlap].slide })),
    ]
      .flatMap(({ overlap, slide }) =>
        [slide, slide - period].map((each) => ({ overlap, slide: each })),
      )
      .filter((offset) => isWithin(offset, this.#window));
    return bestOf(await this.#score(readings), ({ significance }) => significance);
  }

  /** Steps to the best neighbour until none is better. A slope that leaves the window is no match. */
  async climb(start: Candidate): Promise<Candidate | undefined> {
    let here = start;
    for (let step = 0; step < MOST_CLIMBS; step++) {
      if (here.overlap < LEAST_OVERLAP || !isWithin(here, this.#window, 1)) break;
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

  async judge(summit: Candidate, flank: number): Promise<Match | undefined> {
    const { overlap, slide, correlation, significance } = summit;
    const noise = this.#noise(summit);
    // A few blurred objects are too few samples to be significant, but noise cannot match so well.
    const isClear = correlation >= 0.5 && correlation >= 6 * noise && significance >= 2.5;
    if (significance < SIGNIFICANT && !isClear) return undefined;

    const [acrossSeam, alongSeam, parts] = await Promise.all([
      this.#score([-flank, flank].map((by) => ({ overlap: overlap + by, slide }))),
      this.#score([-flank, flank].map((by) => ({ overlap, slide: slide + by }))),
      this.#score(
        Array.from({ length: SEAM_PARTS }, (_, part): Probe => ({
          overlap,
          slide,
          part: [part, SEAM_PARTS],
        })),
      ),
    ]);
    // Stripes and the remains of vignetting make a ridge, which says nothing along its length.
    const height = stretched(correlation);
    const fallsOff = (sides: Candidate[]): boolean =>
      height - sum(sides.map((side) => stretched(side.correlation))) / sides.length >=
      Math.max(4.5 * noise, 0.1 * height);
    if (!fallsOff(acrossSeam) || !fallsOff(alongSeam)) return undefined;

    const agreeing = parts.filter((part) => part.correlation >= correlation / 2).length;
    const isRich =
      agreeing >= SEAM_PARTS / 2 && significance >= RICH_SIGNIFICANCE && correlation >= 0.2;
    return { overlap, slide, correlation, significance, isRich };
  }

  /** The overlaps at which the scores have their highest local maxima. */
  #summits(scores: readonly number[]): number[] {
    const [low, high] = this.#window.overlap;
    const scoreAt = (overlap: number): number =>
      (overlap >= low && overlap <= high && this.#norms[overlap] > 0 && scores[overlap]) || 0;
    return [...scores.keys()]
      .filter((at) => scoreAt(at) > Math.max(scoreAt(at - 1), 0) && scoreAt(at) >= scoreAt(at + 1))
      .sort((a, b) => scoreAt(b) - scoreAt(a) || a - b)
      .slice(0, PEAKS_PER_SURFACE);
  }

  /** Leaves out the probes that do not fit the strips. */
  async #score(probes: readonly Probe[]): Promise<Candidate[]> {
    const fitting = probes.filter(
      ({ overlap }) => overlap >= LEAST_OVERLAP - 1 && overlap <= this.#strips.lines,
    );
    const found = await correlations(this.#engine, this.#strips, fitting);
    return fitting.map((probe, at) => this.#candidate(probe, found[at]));
  }

  #candidate(offset: Offset, correlation: number): Candidate {
    const { overlap, slide } = offset;
    const share = Math.max(1 - Math.abs(slide) / this.#strips.seam, 0.1);
    const seen = this.#surfaces.plain[overlap].spread / this.#norms[overlap] / Math.sqrt(share);
    const chance = Math.max(seen || 0, this.#noise(offset));
    return { overlap, slide, correlation, significance: stretched(correlation) / chance };
  }

  /** The standard deviation of the correlation of white noise. */
  #noise({ overlap, slide }: Offset): number {
    return Math.sqrt(
      PIXELS_PER_SAMPLE / (overlap * Math.max(this.#strips.seam - Math.abs(slide), 1)),
    );
  }
}
