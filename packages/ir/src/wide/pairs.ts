/** What code on 64-bit integers needs of their two words. */
import { u32, u32x2 } from '../builder/constructors.ts';
import { select, type Like, type Value } from '../builder/value.ts';
import type { Word } from '../maths/lane-wise.ts';

export type Long = Value<'u64'>;

export const lowOf = (x: Long): Word => x.bitcast('u32').x;
export const highOf = (x: Long): Word => x.bitcast('u32').y;
export const join = (low: Like<'u32'>, high: Like<'u32'>): Long => u32x2(low, high).bitcast('u64');

export const isZero = (x: Long): Value<'bool'> => lowOf(x).or(highOf(x)).eq(0);

/** The whole product of two words. */
export const product = (a: Word, b: Word): Long => join(a.mul(b), a.mulHigh(b));

/** `a * b`, wrapping at 2^64. */
export const timesWord = (a: Long, b: Word): Long =>
  join(lowOf(a).mul(b), lowOf(a).mulHigh(b).add(highOf(a).mul(b)));

export const leadingZerosOf = (x: Long): Word => x.leadingZeros().to('u32');

/** Shifts right by any count, and sets the last bit if a one was lost. */
export function shiftedWithSticky(x: Long, by: Word): Long {
  const count = by.min(63);
  const isFar = count.ge(32);
  const [low, high] = [select(isFar, highOf(x), lowOf(x)), select(isFar, 0, highOf(x))];
  const spilled = (word: Word): Word => word.shl(1).shl(count.not());
  const lost = select(isFar, lowOf(x), 0).or(spilled(low));
  return join(low.shr(count).or(spilled(high)).or(lost.min(1)), high.shr(count));
}

/** At most `2^63 / (top + 1)`, and within a part in 2^27 of it, for a word whose first bit is set. */
export function reciprocalOf(top: Word): Word {
  const rough = u32(0xffffffff).div(top.shr(16).add(1));
  const shortfall = u32(0x7ffffffe).sub(top.mulHigh(rough.shl(15)).min(0x7ffffffe));
  return rough.shl(15).add(rough.shr(2).mul(shortfall).shr(14));
}
