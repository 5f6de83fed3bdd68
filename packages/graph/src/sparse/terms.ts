/** What is summed along a row. */
import {
  input,
  lanesOf,
  philox,
  scalarOf,
  select,
  shuffle,
  u32,
  u32x2,
  u32x3,
  u32x4,
  uniform,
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
export type TermKind = [form: Form, type: FloatType, weights: false | 'f32' | 'f64'];

type TermParameters = {
  columns: Parameter<'input', 'u32', Readable<'u32'>>;
  x: Parameter<'input', FloatType, Readable<FloatType>>;
  weights?: Parameter<'input', 'f32', Readable<'f32'>>;
  /** The seed, the round, and the word below which a run's draw keeps it. */
  sample?: Parameter<'uniform', 'u32x3', Value<'u32x3'>>;
};

export function termParameters(...[form, type, weighted]: TermKind): Required<TermParameters> {
  const parameters: TermParameters = { columns: input(u32), x: input(type) };
  if (weighted) parameters.weights = input(weighted as 'f32');
  if (form === 'sampled') parameters.sample = uniform(u32x3);
  return parameters as Required<TermParameters>;
}

export function termsOf(
  [form, type, weighted]: TermKind,
  { columns, x, weights, sample }: Handles<Required<TermParameters>>,
  row: Value<'u32'>,
): RowTerms {
  const own = form === 'product' ? undefined : x.at(row).named('own');
  const factorIn = (column: Value<'u32'>): Sum => {
    const other = x.at(column).named('other');
    return own ? other.sub(own).named('difference') : other;
  };
  const term = (entry: Value<'u32'>): Sum =>
    weighted
      ? factorIn(columns.at(entry)).mul(weights.at(entry).to(scalarOf(type)).named('weight'))
      : factorIn(columns.at(entry));
  const fourTerms: RowTerms['fourTerms'] = (first, isPresent) => {
    const scales = weighted ? weights.vectorAt(first, 4).to(scalarOf(type)) : undefined;
    return columns
      .vectorAt(first, 4)
      .lanes()
      .map((column, k) => {
        const lanes = Array<number>(lanesOf(type)).fill(k);
        const factor = factorIn(column);
        const product = scales ? factor.mul(shuffle([scales], lanes)) : factor;
        return select(shuffle([isPresent], lanes) as Value<'bool'>, product, 0);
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
