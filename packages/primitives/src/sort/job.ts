import type { DeviceBuffer, Engine } from '@isobit/engine';
import { kernelName } from '../names.ts';
import { bitsOfRank, rankOf, type Scalar32, type Word } from '../ordering.ts';

/** How the words of the keys are ordered. */
export type KeyOrder = `${Scalar32}${'' | 'Descending'}`;

/** What moves with each key: nothing, its first position, or a word. */
export type Payload = 'none' | 'positions' | 'words';

export interface SortJob {
  readonly keys: DeviceBuffer<'u32'>;
  readonly order: KeyOrder;
  /** The low bits of a key that count. */
  readonly mask: number;
  readonly payload: Payload;
  /** Read only when the payload is `words`. */
  readonly values: DeviceBuffer<'u32'>;
}

export const maskOf = (bits: number): number => (bits === 0 ? 0 : 0xffffffff >>> (32 - bits));

export interface Sorted {
  readonly keys: DeviceBuffer<'u32'>;
  readonly values: DeviceBuffer<'u32'>;
}

/** It runs in a scope, and gives new buffers. */
export type Sorter = (engine: Engine, job: SortJob) => Sorted;

/** A word that rises in the order asked for. */
export function rankIn(order: KeyOrder, key: Word): Word {
  const rank = rankOf(key, order.slice(0, 3) as Scalar32);
  return order.endsWith('Descending') ? rank.not() : rank;
}

export function keyOfRank(order: KeyOrder, rank: Word): Word {
  return bitsOfRank(
    order.endsWith('Descending') ? rank.not() : rank,
    order.slice(0, 3) as Scalar32,
  );
}

export function sortKernelName(stem: string, order: KeyOrder, payload: Payload = 'none'): string {
  return kernelName(stem, order, payload !== 'none' && kernelName('with', payload));
}
