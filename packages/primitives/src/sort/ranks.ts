/** Keys as words that rise in the order asked for. The order is a uniform, so one kernel serves all. */
import { select, u32, uniform, type Handles } from '@isobit/ir';
import { bitsOfRank, rankOf, type Word } from '../ordering.ts';
import type { SortJob } from './job.ts';

export const rankParameters = { isFloat: uniform(u32), flip: uniform(u32), mask: uniform(u32) };
export type Ranking = Handles<typeof rankParameters>;

export function rankArguments({ order, mask }: SortJob): Record<keyof Ranking, number> {
  const flip = (order[0] === 'i' ? 0x80000000 : 0) ^ (order.endsWith('Descending') ? -1 : 0);
  return { isFloat: Number(order[0] === 'f'), flip: flip >>> 0, mask };
}

/** It keeps the bits that `mask` leaves out, so that `keyOfRank` can undo it. */
export const rankOfKey = ({ isFloat, flip }: Ranking, key: Word): Word =>
  select(isFloat.ne(0), rankOf(key, 'f32'), key).xor(flip);

export const keyOfRank = ({ isFloat, flip }: Ranking, rank: Word): Word =>
  select(isFloat.ne(0), bitsOfRank(rank.xor(flip), 'f32'), rank.xor(flip));
