/** One source serves both precisions. It is typed as if for singles, and takes its types from here. */
import { scalarOf, vectorOf, type Type } from '@isobit/ir';
import type { Precision } from '@isobit/primitives';

export type { Precision };

export interface Floats {
  readonly precision: Precision;
  readonly real: 'f32';
  readonly complex: 'f32x2';
  readonly quad: 'f32x4';
  /** As many as a CPU's SIMD register holds, which is `lanes`. */
  readonly vector: 'f32x4';
  readonly lanes: 4;
  /** In one real number. */
  readonly words: number;
  readonly Holder: Float32ArrayConstructor;
  /** Ends the name of a kernel. */
  readonly suffix: string;
}

export function floatsOf(precision: Precision): Floats {
  const [real, Holder, suffix] =
    precision === 'double'
      ? (['f64', Float64Array, 'InDouble'] as const)
      : (['f32', Float32Array, ''] as const);
  const words = Holder.BYTES_PER_ELEMENT / 4;
  const [complex, quad, vector] = [2, 4, 4 / words].map((lanes) => vectorOf(real, lanes));
  return {
    precision,
    real,
    complex,
    quad,
    vector,
    lanes: 4 / words,
    words,
    Holder,
    suffix,
  } as Floats;
}

export const precisionOf = ({ type }: { readonly type: Type }): Precision =>
  scalarOf(type) === 'f64' ? 'double' : 'single';
