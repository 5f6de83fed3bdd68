import type { DeviceBuffer, Engine } from '@isobit/engine';
import { InputError, type NarrowType, type NumericType, type WithScalar } from '@isobit/ir';
import { checkBuffer, checkOptions } from './checks.ts';
import { foldWith, type IndexOperator } from './fold/fold-with.ts';
import type { CustomOperator, Operator } from './fold/monoid.ts';
import { foldSegments } from './fold/segments.ts';
import type { ReduceOptions } from './reduce.ts';
import type { Summed, Widened } from './widening.ts';

/**
 * For each `s`, what `reduce` gives for the elements from `offsets[s]` up to `offsets[s + 1]`. The
 * offsets must not fall. Those past the end stop there. A segment gets the very bits that `reduce`
 * would give it alone, and work is shared out evenly however unequal the segments are.
 */
export function segmentedReduce<T extends Exclude<NumericType, NarrowType>>(
  engine: Engine,
  values: DeviceBuffer<T>,
  offsets: DeviceBuffer<'u32'>,
  options?: NoInfer<ReduceOptions<T>>,
): DeviceBuffer<T>;
/** Sums of the narrow types are wider. */
export function segmentedReduce<T extends NumericType, Op extends 'sum' | 'min' | 'max' = 'sum'>(
  engine: Engine,
  values: DeviceBuffer<T>,
  offsets: DeviceBuffer<'u32'>,
  options?: ReduceOptions<T, Op>,
): DeviceBuffer<Op extends 'sum' ? Summed<T> : T>;
export function segmentedReduce<T extends NumericType>(
  engine: Engine,
  values: DeviceBuffer<T>,
  offsets: DeviceBuffer<'u32'>,
  options: NoInfer<ReduceOptions<T, CustomOperator<Widened<T>>>>,
): DeviceBuffer<Widened<T>>;
/** The first index in `values` of each segment's extreme, or 0xffffffff for an empty segment. */
export function segmentedReduce<T extends NumericType>(
  engine: Engine,
  values: DeviceBuffer<T>,
  offsets: DeviceBuffer<'u32'>,
  options: { readonly op: IndexOperator },
): DeviceBuffer<WithScalar<T, 'u32'> & NumericType>;
export function segmentedReduce(
  engine: Engine,
  values: DeviceBuffer,
  offsets: DeviceBuffer<'u32'>,
  options: { readonly op?: Operator<NumericType> | IndexOperator } = {},
): DeviceBuffer {
  checkBuffer('segmentedReduce: values', values);
  checkBuffer('segmentedReduce: offsets', offsets, ['u32']);
  checkOptions('segmentedReduce', options, ['op']);
  if (offsets.length === 0)
    throw new InputError('segmentedReduce: there must be one more offset than segments, not none');
  return foldWith(engine, 'segmentedReduce', options.op ?? 'sum', values, (monoid, elements) =>
    foldSegments(engine, monoid, elements, offsets),
  );
}
