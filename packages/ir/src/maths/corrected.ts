/**
 * Correctly rounded division and square root from a driver's estimates.
 *
 * Both find the result's 24-bit significand. They start below the estimate, take the exact
 * remainder in wrapping integers, and estimate again to come within one. A second remainder then
 * decides the rounding. Floats only guess, so they need no guard, and may be 6 ulp out where WGSL
 * allows 2.5. Subnormal operands and results count as zero.
 */
import { apply, select } from '../builder/value.ts';
import {
  addFlag,
  bitsOf,
  floatOf,
  FRACTION,
  INFINITY,
  MAGNITUDE,
  NAN,
  power,
  SIGN,
  SMALLEST_NORMAL,
} from './float-bits.ts';
import { laneWise, literalLike, type Flag, type Float, type Word } from './lane-wise.ts';
import { signedResult } from './soft-arithmetic.ts';

/** How far below the estimate to start, so that the first remainder is positive. */
const MARGIN = 16;

// Through i32, which every driver converts in one instruction.
const truncate = (x: Float): Word => x.to('i32').bitcast('u32');
const approximate = (word: Word): Float => word.bitcast('i32').to('f32');
const exceeds = (a: Word, b: Word): Flag => a.bitcast('i32').gt(b.bitcast('i32'));

export const correctedDiv = /* @__PURE__ */ laneWise('divide', ['f32', 'f32'], (x, y) => {
  const [a, b] = [bitsOf(x), bitsOf(y)];
  const [fractionA, fractionB] = [a.and(FRACTION), b.and(FRACTION)];
  const divisor = fractionB.or(SMALLEST_NORMAL);
  const doubling = select(fractionA.lt(fractionB), literalLike(a, SMALLEST_NORMAL), 0);
  const dividendLow = select(doubling.eq(0), a.shl(23), a.shl(24));

  const inverse: Float = apply('nativeDiv', literalLike(x, 1), floatOf(fractionB.or(power(23))));
  const start = truncate(floatOf(fractionA.add(doubling).add(power(46))).mul(inverse)).sub(MARGIN);
  const remainder = dividendLow.sub(start.mul(divisor));
  const step = truncate(approximate(remainder).mul(inverse));
  const rest = remainder.sub(step.mul(divisor));
  const significand = addFlag(start.add(step), exceeds(rest.shl(1), divisor));

  const [exponentA, exponentB] = [a.and(INFINITY), b.and(INFINITY)];
  const gap = exponentA.sub(exponentB).sub(doubling);
  const isZero = exponentA.eq(0).or(exponentB.eq(INFINITY));
  const isInfinite = exponentB.eq(0).or(exponentA.eq(INFINITY));
  return floatOf(
    signedResult(
      a,
      b,
      gap.add(power(-1)).add(significand),
      isZero.or(gap.bitcast('i32').lt(-126 << 23)),
      isInfinite.or(gap.bitcast('i32').gt(127 << 23)),
    ),
  );
});

export const correctedSqrt = /* @__PURE__ */ laneWise('squareRoot', ['f32'], (x) => {
  const a = bitsOf(x);
  // The significand times 2^23 or 2^24, whichever leaves an even power of two outside the root.
  const evened = a.sub(SMALLEST_NORMAL).and(FRACTION | SMALLEST_NORMAL);
  const radicand = floatOf(evened.add(power(46)));
  const radicandLow = select(evened.lt(SMALLEST_NORMAL), a.shl(23), a.shl(24));

  const inverse: Float = apply('nativeRsqrt', radicand);
  const start = truncate(radicand.mul(inverse)).sub(MARGIN);
  const remainder = radicandLow.sub(start.mul(start));
  const root = start.add(truncate(approximate(remainder).mul(inverse).mul(0.5)));
  const significand = addFlag(root, exceeds(radicandLow.sub(root.mul(root)), root));

  const size = a.add(power(-2)).shr(1).and(INFINITY).add(significand);
  const special = select(a.eq(INFINITY), a, NAN);
  const isZero = a.and(MAGNITUDE).lt(SMALLEST_NORMAL);
  return floatOf(select(isZero, a.and(SIGN), select(a.lt(INFINITY), size, special)));
});
