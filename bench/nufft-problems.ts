import { seededRandom, type Engine } from '@isobit/engine';
import type { NufftPlan } from '@isobit/nufft';
import {
  directSum,
  modeFrequencies,
  preciseSum,
  relativeError,
} from '../conformance/src/oracles/direct-sum.ts';

type Floats = Float32Array | Float64Array;

export const POINTS = 4_000_000;
export const TOLERANCE = 1e-5;
export const SHAPES = [[1_000_000], [1024, 1024], [96, 96, 96]];
export const LAYOUTS = ['uniform', 'clustered'] as const;

/** Clustered points form one bell with a deviation of 0.05 radians. */
export function pointsOf(
  layout: (typeof LAYOUTS)[number],
  dimensions: number,
  count = POINTS,
): Float32Array {
  const random = seededRandom(dimensions);
  return new Float32Array(count * dimensions).map(() =>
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

/** From a host array to a host array, as the peer does. */
export function fromHost(
  engine: Engine,
  transform: NufftPlan['execute'],
  values: Float32Array,
): Promise<Float32Array> {
  const output = engine.scope(() => transform(engine.buffer(values, 'f32x2')));
  return output.read().finally(() => output.dispose());
}

/** Gives a result's relative error at a few of its outputs, for the default sign. */
export function sampledError(
  type: 1 | 2,
  points: Floats,
  values: Floats,
  modes: readonly number[],
  samples = 16,
): (result: Floats) => number {
  const ends = [points, modeFrequencies(modes)];
  const [sources, targets] = type === 1 ? ends : ends.toReversed();
  const random = seededRandom(3);
  const picks = Array.from({ length: samples }, () =>
    Math.floor((random() * targets.length) / modes.length),
  );
  const pick = (all: Floats, width: number): number[] =>
    picks.flatMap((at) => [...all.subarray(width * at, width * (at + 1))]);
  const exact = (values instanceof Float64Array ? preciseSum : directSum)(
    sources,
    values,
    pick(targets, modes.length),
    modes.length,
    type === 1 ? 1 : -1,
  );
  return (result) => relativeError(pick(result, 2), exact);
}
