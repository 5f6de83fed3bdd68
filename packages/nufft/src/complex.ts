/** Arithmetic on buffers of complex numbers, element by element. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  f32,
  f32x2,
  input,
  kernel,
  output,
  select,
  shuffle,
  u32,
  uniform,
  variants,
  type Value,
} from '@isobit/ir';

export type ComplexBuffer = DeviceBuffer<'f32x2'>;
export type LinearMap = (values: ComplexBuffer) => ComplexBuffer;

/** The least sum of two biased exponents whose product is 2^-100 or more. */
const LEAST_EXPONENTS = 2 * 127 - 100;

/** Lane by lane, with a tiny product as +0, so that no sum of products is subnormal. */
export function flushedProduct(a: Value<'f32x2'>, b: Value<'f32x2'>): Value<'f32x2'> {
  const [first, second] = [a, b].map((side) => side.bitcast(u32).shr(23).and(0xff));
  const counts = first.add(second).ge(LEAST_EXPONENTS).and(first.min(second).gt(0));
  return select(counts, a, 0).mul(select(counts, b, 0));
}

const multiplyAdd = variants(() =>
  kernel(
    'multiplyComplex',
    {
      from: uniform(u32),
      sign: uniform(f32),
      values: input(f32x2),
      factors: input(f32x2),
      addends: input(f32x2),
      products: output(f32x2),
    },
    ({ from, sign, values, factors, addends }, i) => {
      const [value, factor] = [values.at(i), factors.at(from.add(i))];
      const turned = flushedProduct(shuffle([value], [1, 0]), f32x2(factor.y));
      const straight = flushedProduct(value, f32x2(factor.x));
      return { products: addends.at(i).add(straight.add(turned.mul(f32x2(sign.neg(), sign)))) };
    },
  ),
);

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
  return engine.run(multiplyAdd(), values.length, given).products;
}

const multiplyByReal = variants(() =>
  kernel(
    'multiplyByReal',
    { stride: uniform(u32), values: input(f32x2), weights: input(f32), products: output(f32x2) },
    ({ stride, values, weights }, i) => ({
      products: flushedProduct(values.at(i), f32x2(weights.at(i.mul(stride)))),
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
  const vector = engine.scratch(f32x2, length);
  engine.copy(values, vector, { from: which * length, length });
  return vector;
}
