/**
 * Takes magnitudes out of the subnormal range and back, for code whose floats must stay normal.
 * A raised magnitude has the bits that its product with 2^48 would have, with a ninth exponent bit
 * in the sign's place. So it orders as an unsigned word, and zero stays zero.
 */
import { select } from '../builder/value.ts';
import { bitsOf, floatOf, FRACTION, INFINITY, SMALLEST_NORMAL } from './float-bits.ts';
import type { Float, Word } from './lane-wise.ts';

export const RAISED_BINADES = 48;
/** What raising adds to the bits of a normal float. */
export const RAISE = RAISED_BINADES << 23;
export const RAISED_INFINITY = INFINITY + RAISE;
export const RAISED_EXPONENT = 0xff800000;
/** The smallest normal, raised. From here to twice this, floats are one raised subnormal apart. */
const RAISED_NORMAL = SMALLEST_NORMAL + RAISE;
/** The same as a number: 2^-78. */
export const PIVOT = 1 / (0x4000000 * 0x4000000 * 0x4000000);

export function raised(size: Word): Word {
  const subnormal = floatOf(size.and(FRACTION).or(RAISED_NORMAL)).sub(PIVOT);
  return select(size.lt(SMALLEST_NORMAL), bitsOf(subnormal), size.add(RAISE));
}

/** The part of a raised magnitude that lies in the subnormal range. */
export const subnormalPart = (size: Word): Float => floatOf(size.min(RAISED_NORMAL));

/** Undoes `raised`, rounding to nearest, and overflowing to infinity. */
export function unraised(size: Word, pivoted: Float = subnormalPart(size).add(PIVOT)): Word {
  // Each reading is the larger one in its own range.
  const asSubnormal = bitsOf(pivoted).sub(SMALLEST_NORMAL);
  return asSubnormal.max(size.min(RAISED_INFINITY)).sub(RAISE);
}
