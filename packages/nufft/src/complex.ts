/** Arithmetic on buffers of complex numbers, element by element. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  construct,
  f32,
  f32x2,
  input,
  kernel,
  output,
  shuffle,
  u32,
  uniform,
  variants,
} from '@isobit/ir';
import { floatsOf, precisionOf, type Precision } from './precision.ts';

export type ComplexBuffer = DeviceBuffer<'f32x2'>;
export type LinearMap = (values: ComplexBuffer) => ComplexBuffer;

const multiplyAdd = variants((precision: Precision) => {
  const { real, complex, suffix } = floatsOf(precision);
  return kernel(
    `multiplyComplex${suffix}`,
    {
      from: uniform(u32),
      sign: uniform(real),
      values: input(complex),
      factors: input(complex),
      addends: input(complex),
      products: output(complex),
    },
    ({ from, sign, values, factors, addends }, i) => {
      const [value, factor] = [values.at(i), factors.at(from.add(i))];
      const turned = shuffle([value], [1, 0]).mul(factor.y);
      const straight = value.mul(factor.x);
      return {
        products: addends
          .at(i)
          .add(straight.add(turned.mul(construct(complex, [sign.neg(), sign])))),
      };
    },
  );
});

interface MultiplyOptions {
  /** The first factor to use. */
  readonly from?: number;
  /** Takes the factors' conjugates. */
  readonly conjugate?: boolean;
  readonly plus?: ComplexBuffer;
}

export function multiply(
  engine: Engine,
  values: ComplexBuffer,
  factors: ComplexBuffer,
  { from = 0, conjugate = false, plus = values.first(0) }: MultiplyOptions = {},
): ComplexBuffer {
  const given = { from, sign: conjugate ? -1 : 1, values, factors, addends: plus };
  return engine.run(multiplyAdd(precisionOf(values)), values.length, given).products;
}

const multiplyByReal = variants(() =>
  kernel(
    'multiplyByReal',
    { stride: uniform(u32), values: input(f32x2), weights: input(f32), products: output(f32x2) },
    ({ stride, values, weights }, i) => ({
      products: values.at(i).mul(weights.at(i.mul(stride))),
    }),
  ),
);

/** Multiplies by real weights, or by the real parts of complex ones. */
export function weigh(
  engine: Engine,
  values: ComplexBuffer,
  weights: DeviceBuffer<'f32'> | ComplexBuffer,
): ComplexBuffer {
  const given = { stride: weights.type === 'f32' ? 1 : 2, values, weights: weights.as(f32) };
  return engine.run(multiplyByReal(), values.length, given).products;
}

const widen = variants(() =>
  kernel('realToComplex', { reals: input(f32), values: output(f32x2) }, ({ reals }, i) => ({
    values: f32x2(reals.at(i), 0),
  })),
);

export function toComplex(engine: Engine, reals: DeviceBuffer<'f32'>): ComplexBuffer {
  return engine.run(widen(), reals.length, { reals }).values;
}

/** A copy of vector `which` of those that lie end to end in `values`. */
export function vectorOf(
  engine: Engine,
  values: ComplexBuffer,
  which: number,
  length: number,
): ComplexBuffer {
  const vector = engine.scratch(values.type, length);
  engine.copy(values, vector, { from: which * length, length });
  return vector;
}

/** A transform between two lists of points, on a grid or by a direct sum. */
export interface Type3 {
  /** Empty for a direct sum. */
  readonly grid: readonly number[];
  readonly forward: LinearMap;
  readonly adjoint: LinearMap;
  dispose(): void;
}
