/**
 * Correctly rounded division and square root from a driver's estimates.
 *
 * Both find the result's 24-bit significand. They start below the estimate, take the exact
 * remainder in wrapping integers, and estimate again to come within one. A second remainder then
 * decides the rounding. Floats only guess, so they need no guard, and may be 6 ulp out where WGSL
 * allows 2.5.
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
import { laneWise, literalLike, type Flag, type Float, type Int, type Word } from './lane-wise.ts';
import { signedResult } from './soft-arithmetic.ts';
import { RAISE, raised } from './subnormals.ts';

/** How far below the estimate to start, so that the first remainder is positive. */
const MARGIN = 16;

// Through i32, which every driver converts in one instruction.
const truncate = (x: Float): Word => x.to('i32').bitcast('u32');
const approximate = (word: Word): Float => word.bitcast('i32').to('f32');
const exceeds = (a: Word, b: Word): Flag => a.bitcast('i32').gt(b.bitcast('i32'));

/** Drops the bits that a subnormal lacks. The sign of `error` breaks what only seems to be a tie. */
function shortened(significand: Word, error: Int, lacking: Int): Word {
  const wide = significand.shl(2).add(error.clamp(-1, 1).bitcast('u32'));
  const dropped = lacking.clamp(0, 26).add(2).bitcast('u32');
  const belowHalfway = literalLike(wide, MAGNITUDE).shr(dropped.neg());
  return wide.add(belowHalfway).add(wide.shr(dropped).and(1)).shr(dropped);
}

interface Quotient {
  readonly significand: Word;
  /** What rounding it dropped. */
  readonly error: Int;
  /** One below the stored exponent, as the significand's leading bit is added to it. */
  readonly exponent: Int;
}

/** Of two magnitudes that are normal, or raised. */
function quotientOf(a: Word, b: Word): Quotient {
  const [fractionA, fractionB] = [a.and(FRACTION), b.and(FRACTION)];
  const divisor = fractionB.or(SMALLEST_NORMAL);
  const doubling = select(fractionA.lt(fractionB), literalLike(a, SMALLEST_NORMAL), 0);
  const dividendLow = select(doubling.eq(0), a.shl(23), a.shl(24));

  const inverse: Float = apply(
    'nativeDiv',
    literalLike(floatOf(a), 1),
    floatOf(fractionB.or(power(23))),
  );
  const start = truncate(floatOf(fractionA.add(doubling).add(power(46))).mul(inverse)).sub(MARGIN);
  const remainder = dividendLow.sub(start.mul(divisor));
  const step = truncate(approximate(remainder).mul(inverse));
  const rest = remainder.sub(step.mul(divisor));
  const roundsUp = exceeds(rest.shl(1), divisor);
  return {
    significand: addFlag(start.add(step), roundsUp),
    error: select(roundsUp, rest.sub(divisor), rest).bitcast('i32'),
    exponent: a.shr(23).sub(b.add(doubling).shr(23)).add(126).bitcast('i32'),
  };
}

/** For operands and results that are zero or normal. */
export const normalDiv = /* @__PURE__ */ laneWise('divideNormals', ['f32', 'f32'], (x, y) => {
  const [a, b] = [x, y].map((operand) => bitsOf(operand).and(MAGNITUDE));
  const { significand, exponent } = quotientOf(a, b);
  const size = select(a.eq(0), 0, exponent.bitcast('u32').shl(23).add(significand));
  return floatOf(size.or(bitsOf(x).xor(bitsOf(y)).and(SIGN)));
});

export const correctedDiv = /* @__PURE__ */ laneWise('divide', ['f32', 'f32'], (x, y) => {
  const [sizeA, sizeB] = [x, y].map((operand) => bitsOf(operand).and(MAGNITUDE));
  const { significand: whole, error, exponent } = quotientOf(raised(sizeA), raised(sizeB));
  const significand = shortened(whole, error, exponent.neg());
  const size = exponent.clamp(0, 254).bitcast('u32').shl(23).add(significand).min(INFINITY);
  const isZero = sizeA.eq(0).or(sizeB.eq(INFINITY));
  const isInfinite = sizeB.eq(0).or(sizeA.eq(INFINITY));
  return floatOf(signedResult(bitsOf(x), bitsOf(y), size, isZero, isInfinite));
});

export const correctedSqrt = /* @__PURE__ */ laneWise('squareRoot', ['f32'], (x) => {
  const bits = bitsOf(x);
  const a = raised(bits);
  // The significand times 2^23 or 2^24, whichever leaves an even power of two outside the root.
  const evened = a.sub(SMALLEST_NORMAL).and(FRACTION | SMALLEST_NORMAL);
  const radicand = floatOf(evened.add(power(46)));
  const radicandLow = select(evened.lt(SMALLEST_NORMAL), a.shl(23), a.shl(24));

  const inverse: Float = apply('nativeRsqrt', radicand);
  const start = truncate(radicand.mul(inverse)).sub(MARGIN);
  const remainder = radicandLow.sub(start.mul(start));
  const root = start.add(truncate(approximate(remainder).mul(inverse).mul(0.5)));
  const significand = addFlag(root, exceeds(radicandLow.sub(root.mul(root)), root));

  const size = a
    .add(power(-2) - RAISE)
    .shr(1)
    .and(INFINITY)
    .add(significand);
  const isOwnRoot = bits.and(MAGNITUDE).eq(0).or(bits.eq(INFINITY));
  return floatOf(select(isOwnRoot, bits, select(bits.lt(INFINITY), size, NAN)));
});
