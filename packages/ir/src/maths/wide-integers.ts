/** 64-bit integers as `u32x2`, with the low word first. Two's complement makes these signed too. */
import { u32x2 } from '../builder/constructors.ts';
import type { Like, Value } from '../builder/value.ts';
import { addFlag } from './float-bits.ts';

/** `a + b`, wrapping at 2^64. The low word is `x`. */
export function add64(a: Value<'u32x2'>, b: Value<'u32x2'>): Value<'u32x2'> {
  const low = a.x.add(b.x);
  return u32x2(low, addFlag(a.y.add(b.y), low.lt(a.x)));
}

/** `a * b`, wrapping at 2^64. The low word is `x`. */
export function mul64(a: Value<'u32x2'>, b: Value<'u32x2'>): Value<'u32x2'> {
  return u32x2(a.x.mul(b.x), a.x.mulHigh(b.x).add(a.x.mul(b.y)).add(a.y.mul(b.x)));
}

/** The whole product of two unsigned words. */
export function mulWide(a: Value<'u32'>, b: Like<'u32'>): Value<'u32x2'> {
  return u32x2(a.mul(b), a.mulHigh(b));
}
