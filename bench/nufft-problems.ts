import { seededRandom } from '@isobit/engine';
import {
  directSum,
  modeFrequencies,
  relativeError,
} from '../conformance/src/oracles/direct-sum.ts';

export const POINTS = 4_000_000;
export const TOLERANCE = 1e-5;
export const SHAPES = [[1_000_000], [1024, 1024], [96, 96, 96]];
export const LAYOUTS = ['uniform', 'clustered'] as const;

/** Clustered points form one bell with a deviation of 0.05 radians. */
export function pointsOf(layout: (typeof LAYOUTS)[number], dimensions: number): Float32Array {
  const random = seededRandom(dimensions);
  return new Float32Array(POINTS * dimensions).map(() =>
    layout === 'uniform'
      ? Math.PI * (2 * random() - 1)
      : 0.1 * (random() + random() + random() - 1.5),
  );
}

export function randomValues(count: number): Float32Array {
  const random = seededRandom(7);
  return new Float32Array(2 * count).map(() => random() - 0.5);
}

export const geometricMean = (ratios: readonly number[]): number =>
  Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);

const SAMPLES = 16;

/** Gives a result's relative error at a few of its outputs, for the default sign. */
export function sampledError(
  type: 1 | 2,
  points: Float32Array,
  values: Float32Array,
  modes: readonly number[],
): (result: Float32Array) => number {
  const ends = [points, modeFrequencies(modes)];
  const [sources, targets] = type === 1 ? ends : ends.toReversed();
  const random = seededRandom(3);
  const picks = Array.from({ length: SAMPLES }, () =>
    Math.floor((random() * targets.length) / modes.length),
  );
  const pick = (all: Float32Array | Float64Array, width: number): number[] =>
    picks.flatMap((at) => [...all.subarray(width * at, width * (at + 1))]);
  const exact = directSum(
    sources,
    values,
    pick(targets, modes.length),
    modes.length,
    type === 1 ? 1 : -1,
  );
  return (result) => relativeError(pick(result, 2), exact);
}
