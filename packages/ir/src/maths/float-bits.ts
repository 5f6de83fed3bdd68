import { select } from '../builder/value.ts';
import { literalLike, type Flag, type Float, type Word } from './lane-wise.ts';

export const SIGN = 0x80000000;
export const MAGNITUDE = 0x7fffffff;
export const FRACTION = 0x007fffff;
/** Also the significand's implicit bit, and one step of the exponent. */
export const SMALLEST_NORMAL = 0x00800000;
export const ONE = 0x3f800000;
export const INFINITY = 0x7f800000;
export const NAN = 0x7fc00000;

export const bitsOf = (x: Float): Word => x.bitcast('u32');
export const floatOf = (bits: Word): Float => bits.bitcast('f32');
export const hasSign = (bits: Word): Flag => bits.ge(SIGN);
export const significandOf = (size: Word): Word => size.and(FRACTION).or(SMALLEST_NORMAL);

/** `word + 1` where the flag is set. */
export function addFlag(word: Word, flag: Flag): Word {
  return word.add(select(flag, literalLike(word, 1), 0));
}

/** The bits of the float `2^exponent`. */
export const power = (exponent: number): number => (127 + exponent) << 23;

/** Whether these are the bits of a float above zero and below infinity. */
export const isPositiveFinite = (bits: Word): Flag => bits.sub(1).lt(INFINITY - 1);
