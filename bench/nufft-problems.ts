import { seededRandom } from '@isobit/engine';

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
