/** What is summed along a row, kept clear of subnormals. */
import {
  i32,
  i32x4,
  input,
  lanesOf,
  philox,
  select,
  shuffle,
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

type Words = Value<'i32' | 'i32x2' | 'i32x3' | 'i32x4'>;

const MAGNITUDE = 0x7fffffff;
const bitsOfPower = (exponent: number): number => (127 + exponent) << 23;

/** Sums and differences of floats from 2^-100 up are never subnormal. */
const SMALLEST_TERM = -100;

/** Zero in each lane whose magnitude's bits are at most `bound`. No float operation sees that lane. */
function zeroUpTo<T extends FloatType>(x: Value<T>, bound: Words): Value<T> {
  const bits = (x as Sum).bitcast('i32');
  return select(bits.and(MAGNITUDE).gt(bound), bits, 0).bitcast('f32') as Value as Value<T>;
}

const boundBelow = (exponent: number): Value<'i32'> => i32(bitsOfPower(exponent) - 1);

/** Zero in each lane whose magnitude is below `2^exponent`. */
export function zeroBelow<T extends FloatType>(x: Value<T>, exponent: number): Value<T> {
  return zeroUpTo(x, boundBelow(exponent));
}

/** Adding two floats' bits adds their logarithms, near enough to foresee a tiny product. */
function boundOfFactor(weight: Sum): Words {
  const size = weight.bitcast('i32').and(MAGNITUDE);
  return size
    .neg()
    .add(boundBelow(SMALLEST_TERM).add(bitsOfPower(0)))
    .max(boundBelow(-126));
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
  [form, type, weighted]: TermKind,
  { columns, x, weights, sample }: Handles<Required<TermParameters>>,
  row: Value<'u32'>,
): RowTerms {
  const own = form === 'product' ? undefined : zeroBelow(x.at(row), SMALLEST_TERM).named('own');
  const factorAt = (entry: Value<'u32'>): Sum => {
    const other = x.at(columns.at(entry)).named('other');
    return own ? zeroBelow(other, SMALLEST_TERM).sub(own).named('difference') : other;
  };
  const term = (entry: Value<'u32'>): Sum => {
    if (!weighted) return own ? factorAt(entry) : zeroBelow(factorAt(entry), SMALLEST_TERM);
    const weight = weights.at(entry).named('weight');
    return zeroUpTo(factorAt(entry), boundOfFactor(weight)).mul(weight);
  };
  const fourTerms: RowTerms['fourTerms'] = (first, isPresent) => {
    const scales = weighted ? select(isPresent, weights.vectorAt(first, 4), 0) : undefined;
    const usual = scales ? boundOfFactor(scales) : own ? i32(0) : boundBelow(SMALLEST_TERM);
    const bounds = select(isPresent, i32x4(usual), MAGNITUDE);
    return [0, 1, 2, 3].map((k) => {
      const lanes = Array<number>(lanesOf(type)).fill(k);
      const factor = zeroUpTo(factorAt(first.add(k)), shuffle([bounds], lanes));
      return scales ? factor.mul(shuffle([scales], lanes)) : factor;
    });
  };
  if (form !== 'sampled') return { term, fourTerms };
  const keepsRun = (run: Value<'u32'>): Value<'bool'> =>
    philox(u32x4(row, run, sample.y, 0), u32x2(sample.x, 0)).x.lt(sample.z);
  return { term, fourTerms, keepsRun };
}

export function kernelName(
  stem: string,
  [form, type, weighted]: TermKind,
  ...more: string[]
): string {
  const words = [form, weighted ? 'weighted' : '', ...more, type];
  return stem + words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
}
