/** Takes doubles apart and puts them together. */
import { select, type Value } from '../../builder/value.ts';
import { literalLike, type Flag, type Int } from '../lane-wise.ts';

export type Double = Value<'f64'>;
export type Long = Value<'u64'>;

export const bitsOf = (x: Double): Long => x.bitcast('u64');
export const doubleOf = (bits: Long): Double => bits.bitcast('f64');

/** `2^exponent` on the host, where `**` need not be exact. */
export function twoTo(exponent: number): number {
  let product = 1;
  for (let step = 0; step < Math.abs(exponent); step++) product *= exponent < 0 ? 0.5 : 2;
  return product;
}

export const hasSign = (x: Double): Flag => x.bitcast('i64').lt(0);
export const isPositiveFinite = (x: Double): Flag => x.gt(0).and(x.lt(Infinity));
export const negatedIf = (flag: Flag, x: Double): Double => select(flag, x.neg(), x);
export const withSignOf = (x: Double, size: Double): Double => negatedIf(hasSign(x), size);

/** One of two literals, in the type of `model`. */
export const either = (model: Double, flag: Flag, accept: number, reject: number): Double =>
  select(flag, literalLike(model, accept), reject);

/** For an exponent from -1022 to 1023. */
export const powerOfTwo = (exponent: Int): Double =>
  doubleOf(exponent.add(1023).to('u32').to('u64').shl(52));

/** The power of two at or below a positive normal number. */
export const exponentOf = (size: Double): Int => bitsOf(size).shr(52).to('i32').sub(1023);

/** `nearOne * 2^exponent`, which rounds only once, for an exponent within 1800 of zero. */
export function scaled(nearOne: Double, exponent: Int): Double {
  const half = exponent.shr(1);
  return nearOne.mul(powerOfTwo(half)).mul(powerOfTwo(exponent.sub(half)));
}

/** A positive finite number as a significand from 1 up to 2, and its power of two. */
export function split(size: Double): { significand: Double; exponent: Int } {
  const isSubnormal = size.lt(twoTo(-1022));
  const normal = select(isSubnormal, size.mul(twoTo(64)), size);
  const exponent = exponentOf(normal);
  const one = bitsOf(literalLike(size, 1));
  return {
    significand: doubleOf(bitsOf(normal).shl(12).shr(12).or(one)),
    exponent: select(isSubnormal, exponent.sub(64), exponent),
  };
}

export function frexp(x: Double): { fract: Double; exp: Int } {
  const { significand, exponent } = split(x.abs());
  const isScalable = isPositiveFinite(x.abs());
  return {
    fract: select(isScalable, withSignOf(x, significand.mul(0.5)), x),
    exp: select(isScalable, exponent.add(1), 0),
  };
}

export function ldexp(x: Double, shift: Int): Double {
  const { fract, exp } = frexp(x);
  return scaled(fract, exp.add(shift.clamp(-2200, 2200)).clamp(-1100, 1100));
}
