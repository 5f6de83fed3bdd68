/** What the elementary functions are made of. None of it needs a fused multiply-add or a division. */
import { bitsOf, floatOf } from './float-bits.ts';
import { literalLike, type Float, type Word } from './lane-wise.ts';

/** The number `high + low`, to more bits than one float holds. */
export interface Wide {
  readonly high: Float;
  readonly low: Float;
}

/**
 * Coefficients run from the constant term up. Each list in this folder is a minimax fit for the
 * relative error of the final result, refitted as one coefficient after another was rounded to f32.
 */
export function polynomial(x: Float, coefficients: readonly number[]): Float {
  return coefficients
    .slice(0, -1)
    .reduceRight((sum, term) => sum.mul(x).add(term), literalLike(x, coefficients.at(-1)!));
}

/** 1.5 * 2^23: floats near it are whole numbers, and their low bits count up by one. */
const ROUNDER = 0xc00000;

/** The nearest integer to an `x` below 2^22, as a float and in the low bits of a word. */
export function nearestInteger(x: Float): { whole: Float; lowBits: Word } {
  const shifted = x.add(ROUNDER);
  return { whole: shifted.sub(ROUNDER), lowBits: bitsOf(shifted) };
}

/** A two's complement integer below 2^22 as a float. */
export function smallToFloat(integer: Word): Float {
  return floatOf(integer.add(0x4b400000)).sub(ROUNDER);
}

/** The leading 12 bits of `x`. The product of two such floats is exact. */
export function leadingHalf(x: Float): Float {
  return floatOf(bitsOf(x).and(0xfffff000));
}

/** `1 / x` within 0.14%, for an `x` of moderate size. */
export function roughReciprocal(x: Float): Float {
  const guess = floatOf(bitsOf(x).neg().add(0x7ef33000));
  return guess.mul(literalLike(x, 2.0013).sub(x.mul(guess)));
}

/** A quotient to about 28 bits. Its `high` has 12, and so must the divisor's. */
export function wideQuotient(dividend: Wide | Float, divisor: Wide): Wide {
  const whole = divisor.high.add(divisor.low);
  const rough = roughReciprocal(whole);
  const inverse = rough.mul(literalLike(whole, 2).sub(whole.mul(rough)));
  const isWide = 'high' in dividend;
  const high = leadingHalf((isWide ? dividend.high.add(dividend.low) : dividend).mul(inverse));
  const product = high.mul(divisor.high);
  const rest = isWide ? dividend.high.sub(product).add(dividend.low) : dividend.sub(product);
  return { high, low: rest.sub(high.mul(divisor.low)).mul(inverse) };
}

/** `large + small`, with 12 bits in `high`. */
export function wideSum(large: Float, small: Float): Wide {
  const high = leadingHalf(large.add(small));
  return { high, low: large.sub(high).add(small) };
}
