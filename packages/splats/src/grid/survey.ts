/**
 * The first pass: which splats are kept, and the range of each attribute.
 *
 * Kernels find the ranges of runs of splats, which the host merges. They compare floats as
 * integers, so no device's treatment of subnormals can show.
 */
import {
  f32x4,
  input,
  kernel,
  output,
  range,
  select,
  shuffle,
  toBits,
  u32,
  u32x2,
  u32x4,
  variable,
  variants,
  when,
  type Variable,
} from '@isobit/ir';
import {
  C0,
  coefficientsOf,
  type ShDegree,
  type SplatFile,
  type Triple,
} from '../files/splat-file.ts';
import { Sample } from '../space/sample.ts';
import type { Pass } from './passes.ts';
import { placesOf, vectorsAt } from './places.ts';
import {
  across,
  bitsOfRank,
  floatOfRank,
  hostRank,
  linearShape,
  MAGNITUDE,
  NO_CELL,
  rankOf,
  rowParameters,
  tripleAt,
  type Words,
} from './rows.ts';

export interface Range<T = Triple> {
  readonly min: T;
  readonly max: T;
}

export interface SplatRanges {
  /** Of the centres. */
  readonly position: Range;
  /** Linear, for each of a splat's own axes. */
  readonly scale: Range;
  /** Alpha, from 0 to 1. */
  readonly opacity: Range<number>;
  /** For red, green and blue, over all coefficients but the constant one. Zeros if there are none. */
  readonly sh: Range;
}

export interface Survey {
  readonly file: SplatFile;
  readonly kept: number;
  /** Those of them whose plain colour is not between 0 and 1, to the nearest 1/255. */
  readonly vivid: number;
  readonly sample: Sample;
  /** The least and greatest ranks of three vectors: centre, shape and harmonics. */
  readonly low: Uint32Array;
  readonly high: Uint32Array;
  /** Every splat's place, if they were to be remembered. */
  readonly places?: Uint32Array;
}

const RUN = 128;
const MOST_PLAIN_COLOUR = (0.5 + 0.5 / 255) / C0;
/** Where each vector starts in `low` and `high`. */
const [CENTRE, SHAPE, SH] = [0, 4, 8];

const extremes = (): ReturnType<typeof output<'u32x4'>> => output(u32x4);

/** One invocation covers a run of splats. The last lanes of `lowSh` and `highSh` count the vivid and the kept. */
const surveyRuns = variants((degree: ShDegree) =>
  kernel(
    `surveySplatsOfDegree${degree}`,
    {
      ...rowParameters,
      places: input(u32x2),
      lowCentre: extremes(),
      lowShape: extremes(),
      lowSh: extremes(),
      highCentre: extremes(),
      highShape: extremes(),
      highSh: extremes(),
    },
    (given, run) => {
      const coefficients = coefficientsOf(degree);
      const names = ['Centre', 'Shape', 'Red', 'Green', 'Blue'];
      const low = names.map((name) => variable(u32x4(NO_CELL), `low${name}`));
      const high = names.map((name) => variable(u32x4(0), `high${name}`));
      const [kept, vivid] = ['kept', 'vivid'].map((name) => variable(u32(0), name));
      const include = (k: number, vectors: Words[]): void => {
        const ranks = vectors.map(rankOf);
        low[k].set(ranks.reduce((a, b) => a.min(b), low[k].get()));
        high[k].set(ranks.reduce((a, b) => a.max(b), high[k].get()));
      };

      const first = run.mul(RUN).named('first');
      range(first, first.add(RUN).min(given.places.length), (index) => {
        when(given.places.at(index).x.ne(NO_CELL), () => {
          const row = index.mul(given.stride).named('row');
          const opacity = given.rows.at(row.add(given.opacity));
          include(0, [tripleAt(given, row.add(given.position))]);
          include(1, [tripleAt(given, row.add(given.scale), opacity)]);
          for (const channel of degree > 0 ? [0, 1, 2] : []) {
            const start = row.add(given.sh).add(channel * coefficients);
            include(2 + channel, vectorsAt(given, start, coefficients));
          }
          const colour = across(tripleAt(given, row.add(given.colour)).and(MAGNITUDE), 'max');
          vivid.set(vivid.add(select(colour.gt(toBits('f32', MOST_PLAIN_COLOUR)), u32(1), 0)));
          kept.set(kept.add(1));
        });
      });

      const channels = (ends: Variable<'u32x4'>[], op: 'min' | 'max'): Words => {
        const [red, green, blue] = ends.slice(2).map((end) => across(end, op));
        return u32x4(red, green, blue, op === 'min' ? vivid : kept);
      };
      return {
        lowCentre: low[0],
        lowShape: low[1],
        lowSh: channels(low, 'min'),
        highCentre: high[0],
        highShape: high[1],
        highSh: channels(high, 'max'),
      };
    },
  ),
);

const lineariseShapes = variants(() =>
  kernel(
    'lineariseSplatShapes',
    { shapes: input(u32x4), linear: output(f32x4) },
    ({ shapes }, index) => {
      const { sizes, alpha } = linearShape(shapes.at(index));
      return { linear: shuffle([sizes, f32x4(alpha)], [0, 1, 2, 4]) };
    },
  ),
);

export async function surveyFile(
  pass: Pass,
  file: SplatFile,
  { remember = false, seed }: { remember?: boolean; seed?: number } = {},
): Promise<Survey> {
  const { engine } = pass;
  const [low, high] = [new Uint32Array(12).fill(NO_CELL), new Uint32Array(12)];
  const places = remember ? new Uint32Array(2 * file.count) : undefined;
  const sample = new Sample(file, seed);
  let [kept, vivid] = [0, 0];

  const results = pass.over(file, (chunk, rows) => {
    sample.add(rows);
    const placed = placesOf(engine, chunk, file.shDegree);
    const runs = Math.ceil(chunk.count / RUN);
    const ends = engine.run(surveyRuns(file.shDegree), runs, { ...chunk.args, places: placed });
    return Promise.all([
      Promise.all([ends.lowCentre, ends.lowShape, ends.lowSh].map((end) => end.read())),
      Promise.all([ends.highCentre, ends.highShape, ends.highSh].map((end) => end.read())),
      places && placed.read().then((words) => places.set(words, 2 * chunk.first)),
    ]);
  });
  for await (const [lows, highs] of results) {
    for (let vector = 0; vector < 3; vector++) {
      for (let at = 0; at < lows[vector].length; at++) {
        const k = 4 * vector + (at & 3);
        low[k] = Math.min(low[k], lows[vector][at]);
        high[k] = Math.max(high[k], highs[vector][at]);
      }
    }
    for (let at = 3; at < highs[2].length; at += 4) {
      kept += highs[2][at];
      vivid += lows[2][at];
    }
  }
  return { file, kept, vivid, sample, low, high, places };
}

/** The ranges over all the surveyed files. Sizes and alpha are as the device computes them. */
export async function mergeRanges(pass: Pass, surveys: readonly Survey[]): Promise<SplatRanges> {
  const { engine } = pass;
  const ranks = Array.from({ length: 12 }, (_, k) => {
    const least = Math.min(...surveys.map(({ low }) => low[k]));
    const most = Math.max(...surveys.map(({ high }) => high[k]));
    return least <= most ? [least, most] : [hostRank(0), hostRank(0)];
  });
  const triple = (start: number, value: (k: number) => number): Triple =>
    [value(start) + 0, value(start + 1) + 0, value(start + 2) + 0] as const;
  const rangeAt = (start: number): Range => ({
    min: triple(start, (k) => floatOfRank(ranks[k][0])),
    max: triple(start, (k) => floatOfRank(ranks[k][1])),
  });

  const ends = [0, 1].flatMap((end) => ranks.slice(SHAPE, SH).map((pair) => bitsOfRank(pair[end])));
  const linear = await pass.queue(() => {
    const shapes = engine.buffer(Uint32Array.from(ends), u32x4);
    return engine.run(lineariseShapes(), 2, { shapes }).linear.read();
  });
  return {
    position: rangeAt(CENTRE),
    scale: { min: triple(0, (k) => linear[k]), max: triple(4, (k) => linear[k]) },
    opacity: { min: linear[3], max: linear[7] },
    sh: rangeAt(SH),
  };
}
