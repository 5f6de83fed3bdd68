/** Finds the offset between two tiles, and judges how far it can be believed. */
import { disposeBuffers, type DeviceBuffer, type Engine } from '@isobit/engine';
import type { Size } from '../types.ts';
import { Correlator } from './correlate.ts';
import {
  backgroundFor,
  featuresOf,
  frameOf,
  type Background,
  type Direction,
  type Frame,
} from './features.ts';
import { LEAST_OVERLAP, stretched, type Match, type Window } from './match.ts';
import { correlations, normsByOverlap, type Strips } from './overlap.ts';
import { Search } from './search.ts';

type Tiles = readonly DeviceBuffer<'f32'>[];

/** Nearer to no shift at all, dust and the sensor's own pattern match better than the specimen. */
const MOST_OVERLAP_SHARE = 0.93;
const MOST_SLIDE_SHARE = 0.6;
/** A match must be this much better than the same offset between edges that do not meet. */
const MOST_CONTROL_SHARE = 0.7;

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
  async match(tiles: Tiles, direction: Direction, wanted?: Window): Promise<Match | undefined> {
    const engine = this.#engine;
    const frame = this.frames[direction];
    const window = clipped(wanted, frame);
    if (Object.values(window).some(([low, high]) => low > high)) return undefined;
    const flank = Math.max(this.#backgrounds[direction].spacing + 2, 6);
    const lines = Math.min(window.overlap[1] + flank, frame.lines);
    const strips = this.#stripsOf(tiles, direction, lines);
    try {
      const norms = await normsByOverlap(engine, strips);
      if (norms[lines] === 0) return undefined;
      const search = new Search({
        lines,
        seam: frame.seam,
        window,
        norms,
        surfaces: await this.#correlator.surfaces(strips, norms[lines], window.slide),
        correlations: (probes) => correlations(engine, strips, probes),
      });
      const peak = await search.bestPeak();
      const summit = peak && (await search.climb(peak));
      const match = summit && (await search.judge(summit, flank));
      if (!match || (await this.#isOfTheCamera(match, tiles, direction, strips))) return undefined;
      return { ...match, ...(await search.centre(match)) };
    } finally {
      disposeBuffers(strips);
    }
  }

  dispose(): void {
    this.#correlator.dispose();
    disposeBuffers(this.#backgrounds);
  }

  #stripsOf([first, second]: Tiles, direction: Direction, lines: number): Strips {
    const [engine, frame, background] = [
      this.#engine,
      this.frames[direction],
      this.#backgrounds[direction],
    ];
    return engine.scope(() => ({
      first: featuresOf(engine, first, frame, background, frame.lines - lines, lines),
      second: featuresOf(engine, second, frame, background, 0, lines),
      lines,
      seam: frame.seam,
    }));
  }

  /** Dust and lighting are the same in every tile, so they match just as well with the tiles exchanged. */
  async #isOfTheCamera(
    match: Match,
    tiles: Tiles,
    direction: Direction,
    strips: Strips,
  ): Promise<boolean> {
    const exchanged = this.#stripsOf(tiles.toReversed(), direction, strips.lines);
    const controls = [
      exchanged,
      { ...exchanged, first: strips.first },
      { ...exchanged, second: strips.second },
    ];
    const found = await Promise.all(
      controls.map((control) => correlations(this.#engine, control, [match])),
    ).finally(() => disposeBuffers(exchanged));
    return (
      stretched(Math.max(...found.flat())) >= MOST_CONTROL_SHARE * stretched(match.correlation)
    );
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
    slide: clip(-MOST_SLIDE_SHARE * seam, MOST_SLIDE_SHARE * seam, window?.slide),
  };
}
