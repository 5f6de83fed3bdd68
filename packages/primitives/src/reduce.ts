import type { DeviceBuffer, Engine } from '@isobit/engine';
import type { NarrowType, NumericType, WithScalar } from '@isobit/ir';
import { checkBuffer, checkOptions } from './checks.ts';
import { foldWith, type IndexOperator } from './fold/fold-with.ts';
import type { CustomOperator, Operator } from './fold/monoid.ts';
import { totalOf } from './fold/passes.ts';
import { reduceOperation } from './fold/strategies.ts';
import type { Summed, Widened } from './widening.ts';

export interface ReduceOptions<T extends NumericType, Op = Operator<T>> {
  /** The default is `sum`. */
  readonly op?: Op;
}

/** Combines all the elements, lane by lane, into a buffer of one. */
export function reduce<T extends Exclude<NumericType, NarrowType>>(
  engine: Engine,
  values: DeviceBuffer<T>,
  options?: NoInfer<ReduceOptions<T>>,
): DeviceBuffer<T>;
/** Sums of the narrow types are wider. */
export function reduce<T extends NumericType, Op extends 'sum' | 'min' | 'max' = 'sum'>(
  engine: Engine,
  values: DeviceBuffer<T>,
  options?: ReduceOptions<T, Op>,
): DeviceBuffer<Op extends 'sum' ? Summed<T> : T>;
export function reduce<T extends NumericType>(
  engine: Engine,
  values: DeviceBuffer<T>,
  options: NoInfer<ReduceOptions<T, CustomOperator<Widened<T>>>>,
): DeviceBuffer<Widened<T>>;
/** The first index of each lane's extreme, or 0xffffffff if there are no elements. */
export function reduce<T extends NumericType>(
  engine: Engine,
  values: DeviceBuffer<T>,
  options: { readonly op: IndexOperator },
): DeviceBuffer<WithScalar<T, 'u32'> & NumericType>;
export function reduce(
  engine: Engine,
  values: DeviceBuffer,
  options: { readonly op?: Operator<NumericType> | IndexOperator } = {},
): DeviceBuffer {
  checkBuffer('reduce: values', values);
  checkOptions('reduce', options, ['op']);
  const tiles = engine.choose(reduceOperation);
  return foldWith(engine, 'reduce', options.op ?? 'sum', values, (monoid, elements) =>
    totalOf(engine, tiles, monoid, elements),
  );
}
