/** The logarithms of doubles, and what is made from them. */
import { select } from '../../builder/value.ts';
import { literalLike } from '../lane-wise.ts';
import { expOfPair, LARGEST_POWER, LN2_HIGH, LN2_LOW, oddFunction } from './exponential.ts';
import {
  either,
  hasSign,
  isPositiveFinite,
  negatedIf,
  split,
  twoTo,
  type Double,
} from './exponents.ts';
import {
  choose,
  exactSum,
  orderedSum,
  pairLike,
  pairOf,
  polynomial,
  product,
  quotient,
  rounded,
  squareRoot,
  sum,
  wholeProduct,
  type Pair,
} from './pairs.ts';

/** `(log((1 + s) / (1 - s)) - 2s - 2s^3 / 3) / s^5` in powers of `s^2`, for |s| up to 0.1716. */
const LOG = [
  0.4, 0.2857142857142937, 0.22222222221655138, 0.18181818335562422, 0.1538459494439715,
  0.13334805679298412, 0.11706209953550312, 0.11723454509771844,
];
const TWO_THIRDS = [2 / 3, 3.700743415417188e-17];
const LOG2E = [Math.LOG2E, 2.0355273740931033e-17];
const LOG10E = [Math.LOG10E, 1.098319650216765e-17];

/** The series after its first term, to about 58 bits of the whole. */
function plainTail({ high: s }: Pair): Pair {
  const square = s.mul(s);
  return pairOf(s.mul(square).mul(polynomial(square, [TWO_THIRDS[0], ...LOG])));
}

/** The same to about 64 bits, since `pow` multiplies its error by up to 745. */
function fineTail(s: Pair): Pair {
  const square = product(s, s);
  const higher = square.high.mul(polynomial(square.high, LOG));
  return product(product(square, s), sum(pairLike(higher, TWO_THIRDS), pairOf(higher)));
}

/** The logarithm of a positive finite number. */
function logarithm(x: Double, tailOf = plainTail): Pair {
  const { significand, exponent } = split(x);
  const isUpper = significand.gt(Math.SQRT2);
  const whole = select(isUpper, exponent.add(1), exponent).to('f64');
  const f = select(isUpper, significand.mul(0.5), significand).sub(1);
  const s = quotient(pairOf(f), orderedSum(literalLike(x, 2), f));
  const tail = tailOf(s);
  const linear = orderedSum(whole.mul(LN2_HIGH), s.high.mul(2));
  const { high, low } = orderedSum(linear.high, tail.high);
  const rest = whole.mul(LN2_LOW).add(s.low.mul(2)).add(tail.low);
  return orderedSum(high, low.add(linear.low).add(rest));
}

/** `ordinary`, unless `x` is one whose logarithm is not finite. */
function ifInDomain(x: Double, ordinary: Double): Double {
  const special = select(x.eq(0), -Infinity, either(x, x.gt(0), Infinity, NaN));
  return select(isPositiveFinite(x), ordinary, special);
}

function logOfPair({ high, low }: Pair, addend?: Double): Double {
  const leading = logarithm(high);
  const rest = leading.low.add(low.div(high));
  return ifInDomain(high, leading.high.add(addend ? rest.add(addend) : rest));
}

const inBase = (x: Double, factor: readonly number[]): Double =>
  ifInDomain(x, rounded(product(logarithm(x), pairLike(x, factor))));

export const log = (x: Double): Double => ifInDomain(x, logarithm(x).high);
export const log2 = (x: Double): Double => inBase(x, LOG2E);
export const log10 = (x: Double): Double => inBase(x, LOG10E);

export const log1p = (x: Double): Double =>
  select(x.eq(0), x, logOfPair(exactSum(literalLike(x, 1), x)));

/** `log(x + sqrt(x^2 + offset))`, which is `log(2x)` for a large `x`. */
function inverseHyperbolic(x: Double, offset: 1 | -1): Double {
  const isLarge = x.gt(twoTo(28));
  const root = squareRoot(sum(wholeProduct(x, x), pairOf(literalLike(x, offset))));
  const argument = choose(isLarge, pairOf(x), sum(pairOf(x), root));
  return logOfPair(argument, either(x, isLarge, Math.LN2, 0));
}

export const asinh = (x: Double): Double => oddFunction(x, inverseHyperbolic(x.abs(), 1));
export const acosh = (x: Double): Double => select(x.ge(1), inverseHyperbolic(x, -1), NaN);

export function atanh(x: Double): Double {
  const [one, size] = [literalLike(x, 1), x.abs()];
  const ratio = quotient(orderedSum(one, size), orderedSum(one, size.neg()));
  return oddFunction(x, logOfPair(ratio).mul(0.5));
}

export function pow(x: Double, y: Double): Double {
  // Past these bounds the result no longer changes.
  const [size, bounded] = [x.abs(), y.clamp(-twoTo(70), twoTo(70))];
  const half = bounded.mul(0.5);
  const isWhole = bounded.floor().eq(bounded);
  const isOdd = isWhole.and(half.floor().ne(half));

  const power = product(logarithm(size, fineTail), pairOf(bounded));
  const held = power.high.clamp(-LARGEST_POWER, LARGEST_POWER);
  const ordinary = expOfPair(choose(held.eq(power.high), power, pairOf(held)));
  const isOrdinary = isPositiveFinite(size);
  const extreme = either(x, size.lt(1).eq(y.lt(0)), Infinity, 0);
  const result = negatedIf(isOdd.and(hasSign(x)), select(isOrdinary, ordinary, extreme));
  const hasNoRealValue = x.lt(0).and(isOrdinary).and(isWhole.not());
  const isNan = x.ne(x).or(y.ne(y)).or(hasNoRealValue);
  return select(x.eq(1).or(y.eq(0)), 1, select(isNan, NaN, result));
}
