/** The parts of an `f64`, held as the `u64` of its bits. */
import { select, type Value } from '../builder/value.ts';
import { MAGNITUDE, SIGN } from '../maths/float-bits.ts';
import type { Flag, Int, Word } from '../maths/lane-wise.ts';
import { highOf, join, leadingZerosOf, lowOf, shiftedWithSticky, type Long } from './pairs.ts';

/** Upper words. */
export const [INFINITY_HIGH, NAN_HIGH, IMPLICIT_HIGH] = [0x7ff00000, 0x7ff80000, 0x00100000];
export const DOUBLE_NAN = 0x7ff8000000000000n;
export const BIAS = 1023;

export const signOf = (x: Long): Word => highOf(x).and(SIGN);
export const sizeOf = (x: Long): Long => join(lowOf(x), highOf(x).and(MAGNITUDE));
export const withSign = (size: Long, sign: Word): Long => join(lowOf(size), highOf(size).or(sign));
export const fieldOf = (x: Long): Word => highOf(x).and(MAGNITUDE).shr(20);

export const isSpecial = (x: Long): Flag => highOf(x).and(MAGNITUDE).ge(INFINITY_HIGH);
export const isNan = (x: Long): Flag =>
  highOf(x).and(MAGNITUDE).or(lowOf(x).min(1)).gt(INFINITY_HIGH);
export const isZeroDouble = (x: Long): Flag => highOf(x).and(MAGNITUDE).or(lowOf(x)).eq(0);

/** A finite magnitude is `significand * 2^(exponent - 1075)`. */
export interface Parts {
  readonly significand: Long;
  readonly exponent: Value<'i32'>;
}

export function partsOf(x: Long): Parts {
  const exponent = fieldOf(x).max(1);
  const high = highOf(x).and(MAGNITUDE).sub(exponent.sub(1).shl(20));
  return { significand: join(lowOf(x), high), exponent: exponent.bitcast('i32') };
}

/** With the first one at bit 52, for a subnormal too. */
export function normalPartsOf(x: Long): Parts {
  const { significand, exponent } = partsOf(x);
  const shift = leadingZerosOf(significand).sub(11);
  return {
    significand: significand.shl(shift.to('u64')),
    exponent: exponent.sub(shift.bitcast('i32')),
  };
}

/**
 * Rounds `bits * 2^(below - 1084)` to a magnitude. Its first one is at bit 62, and so adds one to
 * `below`, which makes the exponent's field. Only where `below` is 0 may it come later.
 */
export function rounded(bits: Long, below: Word): Long {
  const kept = bits.add(join(lowOf(bits).shr(10).and(1).add(0x1ff), 0)).shr(10);
  const high = highOf(kept).add(below.min(0x7fe).shl(20));
  return join(select(high.lt(INFINITY_HIGH), lowOf(kept), 0), high.min(INFINITY_HIGH));
}

/** The same where `below` may be negative, and the bits are still to be shifted by `excess`. */
export function roundedGradually(bits: Long, below: Int, excess?: Word): Long {
  const field = below.max(0);
  const shortfall = field.sub(below).bitcast('u32');
  return rounded(
    shiftedWithSticky(bits, excess ? shortfall.add(excess) : shortfall),
    field.bitcast('u32'),
  );
}
