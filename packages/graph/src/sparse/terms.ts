/** What is summed along a row, kept clear of subnormals. */
import {
  i32,
  input,
  philox,
  select,
  u32,
  u32x2,
  u32x3,
  u32x4,
  uniform,
  f32,
  type FloatType,
  type Handles,
  type Parameter,
  type Readable,
  type Value,
} from '@isobit/ir';
import type { RowTerms, Sum } from './order.ts';

/** `product` sums `w x_j`. `laplacian` sums `w (x_j - x_i)`, and `sampled` does so over some runs. */
export type Form = 'product' | 'laplacian' | 'sampled';

/** What tells one kernel's terms from another's, as arguments for `variants`. */
export type TermKind = [form: Form, type: FloatType, weighted: boolean];

const MAGNITUDE = 0x7fffffff;
const bitsOfPower = (exponent: number): number => (127 + exponent) << 23;

/** Sums and differences of floats from 2^-100 up are never subnormal. */
const SMALLEST_TERM = -100;

/** Zero in each lane whose magnitude has bits below `least`. No float operation sees that lane. */
function zeroBelowBits<T extends FloatType>(x: Value<T>, least: Value<'i32'>): Value<T> {
  const bits = (x as Sum).bitcast('i32');
  return select(bits.and(MAGNITUDE).lt(least), 0, bits).bitcast('f32') as Value as Value<T>;
}

/** Zero in each lane whose magnitude is below `2^exponent`. */
export function zeroBelow<T extends FloatType>(x: Value<T>, exponent: number): Value<T> {
  return zeroBelowBits(x, i32(bitsOfPower(exponent)));
}

/** Adding two floats' bits adds their logarithms, near enough to foresee a tiny product. */
function weighed(weight: Value<'f32'>, x: Sum): Sum {
  const size = weight.bitcast('i32').and(MAGNITUDE);
  const least = i32(bitsOfPower(SMALLEST_TERM) + bitsOfPower(0)).sub(size);
  return zeroBelowBits(x, least.max(bitsOfPower(-126))).mul(weight);
}

type TermParameters = {
  columns: Parameter<'input', 'u32', Readable<'u32'>>;
  x: Parameter<'input', FloatType, Readable<FloatType>>;
  weights?: Parameter<'input', 'f32', Readable<'f32'>>;
  /** The seed, the round, and the word below which a run's draw keeps it. */
  sample?: Parameter<'uniform', 'u32x3', Value<'u32x3'>>;
};

export function termParameters(...[form, type, weighted]: TermKind): Required<TermParameters> {
  const parameters: TermParameters = { columns: input(u32), x: input(type) };
  if (weighted) parameters.weights = input(f32);
  if (form === 'sampled') parameters.sample = uniform(u32x3);
  return parameters as Required<TermParameters>;
}

export function termsOf(
  [form, , weighted]: TermKind,
  { columns, x, weights, sample }: Handles<Required<TermParameters>>,
  row: Value<'u32'>,
): RowTerms {
  const own = form === 'product' ? undefined : zeroBelow(x.at(row), SMALLEST_TERM).named('own');
  const term = (entry: Value<'u32'>): Sum => {
    const other = x.at(columns.at(entry)).named('other');
    if (!own) return weighted ? weighed(weights.at(entry), other) : zeroBelow(other, SMALLEST_TERM);
    const difference = zeroBelow(other, SMALLEST_TERM).sub(own).named('difference');
    return weighted ? weighed(weights.at(entry), difference) : difference;
  };
  if (form !== 'sampled') return { term };
  const keepsRun = (run: Value<'u32'>): Value<'bool'> =>
    philox(u32x4(row, run, sample.y, 0), u32x2(sample.x, 0)).x.lt(sample.z);
  return { term, keepsRun };
}

export function kernelName(
  stem: string,
  [form, type, weighted]: TermKind,
  ...more: string[]
): string {
  const words = [form, weighted ? 'weighted' : '', ...more, type];
  return stem + words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
}
