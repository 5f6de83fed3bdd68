export type Precision = 'single' | 'double';

/** The types of one precision. They are typed as singles', since the code is the same for both. */
export interface Floats {
  readonly real: 'f32';
  readonly complex: 'f32x2';
  /** As many as a CPU's SIMD register holds, which is `lanes`. */
  readonly vector: 'f32x4';
  readonly lanes: 4;
  readonly Holder: Float32ArrayConstructor;
}

const FLOATS = {
  single: { real: 'f32', complex: 'f32x2', vector: 'f32x4', lanes: 4, Holder: Float32Array },
  double: { real: 'f64', complex: 'f64x2', vector: 'f64x2', lanes: 2, Holder: Float64Array },
};

export const floatsOf = (precision: Precision): Floats => FLOATS[precision] as Floats;

export type ComplexOf<P extends Precision> = P extends 'double' ? 'f64x2' : 'f32x2';
