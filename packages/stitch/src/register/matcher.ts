/** Finds the offset between two tiles, and judges how far it can be believed. */
import { disposeBuffers, type Engine } from '@isobit/engine';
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
import type { DeviceTile } from './tile-stream.ts';

type Tiles = readonly DeviceTile[];

/** Nearer to no shift at all, dust and the sensor's own pattern match better than the specimen. */
const MOST_OVERLAP_SHARE = 0.93;
const MOST_SLIDE_SHARE = 0.6;
/** A match must be this much better than the same offset between edges that do not meet. */
const MOST_CONTROL_SHARE = 0.7;

export class Matcher {
  /** Of a tile of the usual size. */
  readonly frames: Readonly<Record<Direction, Frame>>;
  readonly #engine: Engine;
  readonly #correlator: Correlator;
  /** By the length of the seam. */
  readonly #backgrounds = new Map<number, Background>();

  constructor(engine: Engine, size: Size) {
    this.#engine = engine;
    this.#correlator = new Correlator(engine);
    this.frames = { right: frameOf(size, 'right'), down: frameOf(size, 'down') };
  }

  /** The best match in the window, which by default is everywhere, unless chance could explain it. */
  async match(tiles: Tiles, direction: Direction, wanted?: Window): Promise<Match | undefined> {
    const engine = this.#engine;
    const frame = sharedFrame(tiles, direction);
    const window = clipped(
      wanted,
      frame,
      Math.max(...tiles.map((tile) => frameOf(tile, direction).lines)),
    );
    if (Object.values(window).some(([low, high]) => low > high)) return undefined;
    const flank = Math.max(this.#backgroundFor(frame.seam).spacing + 2, 6);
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
    for (const background of this.#backgrounds.values()) disposeBuffers(background);
  }

  #backgroundFor(seam: number): Background {
    if (!this.#backgrounds.has(seam))
      this.#backgrounds.set(
        seam,
        this.#engine.scope(() => backgroundFor(this.#engine, seam)),
      );
    return this.#backgrounds.get(seam)!;
  }

  #stripsOf(tiles: Tiles, direction: Direction, lines: number): Strips {
    const { seam } = sharedFrame(tiles, direction);
    const background = this.#backgroundFor(seam);
    return this.#engine.scope(() => {
      const [first, second] = tiles.map((tile, at) => {
        const frame = { ...frameOf(tile, direction), seam };
        return featuresOf(
          this.#engine,
          tile.pixels,
          frame,
          background,
          at === 0 ? frame.lines - lines : 0,
          lines,
        );
      });
      return { first, second, lines, seam };
    });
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

/** What both tiles have, should one be cropped. */
function sharedFrame([a, b]: Tiles, direction: Direction): Frame {
  return frameOf(
    { width: Math.min(a.width, b.width), height: Math.min(a.height, b.height) },
    direction,
  );
}

function clipped(window: Window | undefined, { lines, seam }: Frame, mostLines: number): Window {
  const clip = (
    low: number,
    high: number,
    given: readonly number[] = [low, high],
  ): [number, number] => [Math.ceil(Math.max(given[0], low)), Math.floor(Math.min(given[1], high))];
  return {
    overlap: clip(LEAST_OVERLAP, Math.min(MOST_OVERLAP_SHARE * mostLines, lines), window?.overlap),
    slide: clip(-MOST_SLIDE_SHARE * seam, MOST_SLIDE_SHARE * seam, window?.slide),
  };
}
