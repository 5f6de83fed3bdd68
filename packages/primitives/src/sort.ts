import type { DeviceBuffer, Engine, Operation } from '@isobit/engine';
import { bytesOf, InputError, u32, type NumericType } from '@isobit/ir';
import { checkBuffer, checkOptions, checkSameLength, checkScalars, checkWhole } from './checks.ts';
import { gather } from './gather.ts';
import type { NumericScalar, Scalar32 } from './ordering.ts';
import { orderByWords, rankBitsOf } from './sort/by-words.ts';
import { maskOf, type Payload, type Sorter } from './sort/job.ts';
import { byMerging } from './sort/merge.ts';
import { byBuckets, SORT_SCRATCH_BYTES } from './sort/tasks.ts';
import { byWorkgroupRadix, RADIX_LIMITS } from './sort/workgroups.ts';

export interface SortOptions {
  /**
   * Compares only this many low bits of unsigned keys, which saves passes. The keys keep the rest.
   */
  readonly bits?: number;
  /** Equal keys still keep their order. */
  readonly descending?: boolean;
}

export const sortOperation: Operation<Sorter> = {
  name: 'sort',
  strategies: [
    {
      name: 'tasks',
      needs: ['tasks', 'workgroups', 'stores'],
      limits: { workgroupBytes: SORT_SCRATCH_BYTES },
      run: byBuckets,
    },
    {
      name: 'workgroups',
      needs: ['workgroups', 'atomics', 'stores'],
      limits: RADIX_LIMITS,
      run: byWorkgroupRadix,
    },
    { name: 'merge', needs: [], run: byMerging },
  ],
};

/**
 * A stable sort that moves `values` with their keys. Both results are new buffers. Floats sort as
 * in a `Float32Array`: -0 before +0, and NaNs last, in the order of their bits.
 */
export function sort<K extends NumericScalar, V extends NumericType>(
  engine: Engine,
  keys: DeviceBuffer<K>,
  options: SortOptions & { readonly values: DeviceBuffer<V> },
): { keys: DeviceBuffer<K>; values: DeviceBuffer<V> };
/** A stable sort whose `values` say where each key came from. */
export function sort<K extends NumericScalar>(
  engine: Engine,
  keys: DeviceBuffer<K>,
  options: SortOptions & { readonly values: 'indices' },
): { keys: DeviceBuffer<K>; values: DeviceBuffer<'u32'> };
/** Floats sort as in a `Float32Array`: -0 before +0, and NaN last. */
export function sort<K extends NumericScalar>(
  engine: Engine,
  keys: DeviceBuffer<K>,
  options?: SortOptions,
): { keys: DeviceBuffer<K> };
export function sort(
  engine: Engine,
  keys: DeviceBuffer<NumericScalar>,
  options: SortOptions & { readonly values?: DeviceBuffer | 'indices' } = {},
): { keys: DeviceBuffer; values?: DeviceBuffer } {
  checkScalars('sort: keys', keys);
  checkOptions('sort', options, ['values', 'bits', 'descending']);
  const allBits = rankBitsOf(keys.type);
  const { values, bits = allBits, descending = false } = options;
  checkWhole('sort: bits', bits, 0, allBits);
  if (bits < allBits && keys.type[0] !== 'u')
    throw new InputError(
      `sort: bits applies to keys of u32 or another unsigned type, not of ${keys.type}`,
    );
  const given = values === 'indices' ? undefined : values;
  if (given !== undefined) {
    checkBuffer('sort: values', given);
    checkSameLength('sort: keys and values', keys, given);
  }

  const sorter = engine.choose(sortOperation);
  if (bytesOf(keys.type) !== 4) {
    return engine.scope(() => {
      const order = orderByWords(engine, sorter, keys, bits, descending);
      const result = { keys: gather(engine, keys, order) };
      return values ? { ...result, values: given ? gather(engine, given, order) : order } : result;
    });
  }

  const words = given && bytesOf(given.type) === 4 ? given.as(u32) : undefined;
  const payload: Payload = words ? 'words' : values ? 'positions' : 'none';
  return engine.scope(() => {
    const sorted = sorter(engine, {
      keys: keys.as(u32),
      order: `${keys.type as Scalar32}${descending ? 'Descending' : ''}`,
      mask: maskOf(bits),
      payload,
      values: words ?? keys.as(u32),
    });
    const result = { keys: sorted.keys.as(keys.type) };
    if (!values) return result;
    if (!given) return { ...result, values: sorted.values };
    const moved = words ? sorted.values.as(given.type) : gather(engine, given, sorted.values);
    return { ...result, values: moved };
  });
}
