/** The exponentials and hyperbolic functions of doubles. */
import { select } from '../../builder/value.ts';
import { literalLike, type Int } from '../lane-wise.ts';
import { powerOfTwo, scaled, twoTo, withSignOf, type Double } from './exponents.ts';
import {
  exactSum,
  orderedSum,
  pairLike,
  pairOf,
  polynomial,
  product,
  quotient,
  rounded,
  type Pair,
} from './pairs.ts';

/** ln 2 in two parts. The first has 40 bits, so its product with any exponent is exact. */
export const [LN2_HIGH, LN2_LOW] = [0.6931471805601177, -1.7239444525614835e-13];
const LN2 = [Math.LN2, 2.3190468138462996e-17];

// Both are in powers of `r^2`, for |r| up to ln(2) / 2.
/** `(cosh(r) - 1 - r^2 / 2) / r^4`. */
const COSH = [
  0.041666666666666664, 0.0013888888888886548, 2.4801587317169235e-5, 2.7557282931125736e-7,
  2.091125490208877e-9,
];
/** `(sinh(r) - r) / r^3`. */
const SINH = [
  0.16666666666666669, 0.008333333333330055, 0.00019841269863088255, 2.7557268406190795e-6,
  2.51004110820149e-8,
];

/** Beyond this, `e^x` is zero or infinite. */
export const LARGEST_POWER = 760;

/** `e^x` is `2^exponent * (1 + even + r + odd)`, and `e^-x` has the opposites of `exponent`, `r` and `odd`. */
interface Reduced {
  readonly exponent: Int;
  readonly r: Double;
  readonly even: Double;
  readonly odd: Double;
}

function expanded(whole: Double, { high: r, low }: Pair): Reduced {
  const square = r.mul(r);
  const bend = square.mul(square).mul(polynomial(square, COSH)).add(r.mul(low));
  return {
    exponent: whole.to('i32'),
    r,
    even: square.mul(0.5).add(bend),
    odd: r.mul(square).mul(polynomial(square, SINH)).add(low),
  };
}

function reduced(x: Double, low?: Double): Reduced {
  const whole = x.mul(Math.LOG2E).round();
  const rest = whole.mul(-LN2_LOW);
  return expanded(whole, exactSum(x.sub(whole.mul(LN2_HIGH)), low ? rest.add(low) : rest));
}

function assembled({ exponent, r, even, odd }: Reduced): Double {
  const { high, low } = orderedSum(literalLike(r, 1), r);
  return scaled(high.add(low.add(even.add(odd))), exponent);
}

/** `e^(high + low)`, for a sum within `LARGEST_POWER` of zero. */
export const expOfPair = ({ high, low }: Pair): Double => assembled(reduced(high, low));

export const exp = (x: Double): Double =>
  assembled(reduced(x.clamp(-LARGEST_POWER, LARGEST_POWER)));

export function exp2(given: Double): Double {
  const x = given.clamp(-1100, 1100);
  const whole = x.round();
  return assembled(expanded(whole, product(pairOf(x.sub(whole)), pairLike(x, LN2))));
}

/** `2^-exponent`, which stops where it no longer shows beside 1. */
const falling = (exponent: Int): Double => powerOfTwo(exponent.min(200).neg());

export function expm1(x: Double): Double {
  const { exponent, r, even, odd } = reduced(x.clamp(-40, LARGEST_POWER));
  const start = exactSum(literalLike(x, 1), falling(exponent).neg());
  const { high, low } = exactSum(start.high, r);
  const result = scaled(high.add(low.add(start.low).add(even.add(odd))), exponent);
  return select(x.eq(0), x, result);
}

/** `cosh` with a `sign` of 1, or `sinh` with -1, over `2^(exponent - 1)`. */
function hyperbolic({ exponent, r, even, odd }: Reduced, sign: 1 | -1): Pair {
  const other = falling(exponent.shl(1)).mul(sign);
  const start = orderedSum(literalLike(r, 1), other);
  const { high, low } = exactSum(start.high, r);
  const tail = even.mul(start.high).add(odd.mul(literalLike(r, 1).sub(other)));
  const middle = exactSum(high, r.mul(other).neg());
  return orderedSum(middle.high, tail.add(middle.low.add(low).add(start.low)));
}

function hyperbolicOfSize(x: Double, sign: 1 | -1): Double {
  const parts = reduced(x.abs().min(LARGEST_POWER));
  return scaled(hyperbolic(parts, sign).high, parts.exponent.sub(1));
}

/** Extends a function that is `x` near zero from magnitudes to both signs. */
export function oddFunction(x: Double, ofSize: Double): Double {
  const size = x.abs();
  return withSignOf(x, select(size.lt(twoTo(-28)), size, ofSize));
}

export const cosh = (x: Double): Double => hyperbolicOfSize(x, 1);
export const sinh = (x: Double): Double => oddFunction(x, hyperbolicOfSize(x, -1));

export function tanh(x: Double): Double {
  const parts = reduced(x.abs().min(20));
  return oddFunction(x, rounded(quotient(hyperbolic(parts, -1), hyperbolic(parts, 1))));
}
