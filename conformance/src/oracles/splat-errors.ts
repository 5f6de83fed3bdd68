/** How far the splats of a lossy file are from those that it was made of, in whatever order it has them. */
import { axesOf } from './splat-render.ts';
import type { Splat } from './splat-scenes.ts';

export type Errors = Record<'position' | 'size' | 'shape' | 'colour' | 'alpha' | 'sh', number>;

/** Pairs each of `expected` with the nearest of `found`. */
export function paired(found: readonly Splat[], expected: readonly Splat[]): [Splat, Splat][] {
  if (found.length !== expected.length)
    throw new Error(`there are ${found.length} splats, not ${expected.length}`);
  const sorted = found.toSorted((a, b) => a.position[0] - b.position[0]);
  const [xs, ys, zs] = [0, 1, 2].map((k) =>
    Float64Array.from(sorted, ({ position }) => position[k]),
  );
  return expected.map((splat) => {
    const [x, y, z] = splat.position;
    let start = 0;
    for (let step = 1 << 30; step > 0; step >>= 1) if (xs[start + step] <= x) start += step;
    let [nearest, least] = [start, Infinity];
    for (const [first, step] of [
      [start, -1],
      [start + 1, 1],
    ]) {
      for (let k = first; (xs[k] - x) ** 2 < least; k += step) {
        const squared = (xs[k] - x) ** 2 + (ys[k] - y) ** 2 + (zs[k] - z) ** 2;
        if (squared < least) [nearest, least] = [k, squared];
      }
    }
    return [sorted[nearest], splat];
  });
}

function covarianceOf(splat: Splat): number[] {
  const axes = axesOf(splat);
  return [0, 1, 2].flatMap((i) =>
    [0, 1, 2].map((j) => axes.reduce((sum, a) => sum + a[i] * a[j], 0)),
  );
}

/** Root mean squares. That of `size` is of logarithms, and that of `shape` is of relative covariances. */
export function errorsOf(found: readonly Splat[], expected: readonly Splat[]): Errors {
  const pairs = paired(found, expected);
  function rms(valuesOf: (splat: Splat) => readonly number[], isRelative = false): number {
    let [sum, count] = [0, 0];
    for (const pair of pairs) {
      const [a, b] = pair.map(valuesOf);
      const unit = isRelative ? Math.hypot(...b) : 1;
      b.forEach((value, k) => (sum += ((a[k] - value) / unit) ** 2));
      count += isRelative ? 1 : b.length;
    }
    return Math.sqrt(sum / (count || 1));
  }
  return {
    position: rms(({ position }) => position),
    size: rms(({ scale }) => scale),
    shape: rms(covarianceOf, true),
    colour: rms(({ colour }) => colour),
    alpha: rms(({ opacity }) => [1 / (1 + Math.exp(-opacity))]),
    sh: rms(({ sh }) => sh.flat()),
  };
}
