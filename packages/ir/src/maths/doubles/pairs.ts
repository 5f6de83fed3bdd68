/** Numbers of about 104 bits as the sum of two doubles, with no fused multiply-add. */
import { select } from '../../builder/value.ts';
import { literalLike, type Flag } from '../lane-wise.ts';
import { bitsOf, doubleOf, type Double } from './exponents.ts';

/** The number `high + low`. Where it is an operand, `low` is about an ulp of `high` at most. */
export interface Pair {
  readonly high: Double;
  readonly low: Double;
}

export const pairLike = (model: Double, [high, low]: readonly number[]): Pair => ({
  high: literalLike(model, high),
  low: literalLike(model, low),
});

export const pairOf = (high: Double): Pair => ({ high, low: literalLike(high, 0) });
export const rounded = ({ high, low }: Pair): Double => high.add(low);

export const choose = (condition: Flag, accept: Pair, reject: Pair): Pair => ({
  high: select(condition, accept.high, reject.high),
  low: select(condition, accept.low, reject.low),
});

export const negated = ({ high, low }: Pair): Pair => ({ high: high.neg(), low: low.neg() });

/** Exact, if `large` is zero or no smaller than `small`. */
export function orderedSum(large: Double, small: Double): Pair {
  const high = large.add(small);
  return { high, low: large.sub(high).add(small) };
}

export function exactSum(a: Double, b: Double): Pair {
  const high = a.add(b);
  const share = high.sub(a);
  return { high, low: a.sub(high.sub(share)).add(b.sub(share)) };
}

/** The leading 26 bits, and the rest. */
function halvesOf(x: Double): [Double, Double] {
  const leading = doubleOf(bitsOf(x).shr(27).shl(27));
  return [leading, x.sub(leading)];
}

export function wholeProduct(a: Double, b: Double): Pair {
  const [[a1, a2], [b1, b2]] = [halvesOf(a), halvesOf(b)];
  const high = a.mul(b);
  return { high, low: a1.mul(b1).sub(high).add(a1.mul(b2)).add(a2.mul(b1)).add(a2.mul(b2)) };
}

export function sum(a: Pair, b: Pair): Pair {
  const { high, low } = exactSum(a.high, b.high);
  return orderedSum(high, low.add(a.low.add(b.low)));
}

export function product(a: Pair, b: Pair): Pair {
  const { high, low } = wholeProduct(a.high, b.high);
  return { high, low: low.add(a.high.mul(b.low).add(a.low.mul(b.high))) };
}

export function quotient(dividend: Pair, divisor: Pair): Pair {
  const high = dividend.high.div(divisor.high);
  const taken = wholeProduct(high, divisor.high);
  const rest = dividend.high.sub(taken.high).sub(taken.low).add(dividend.low);
  return { high, low: rest.sub(high.mul(divisor.low)).div(divisor.high) };
}

export function squareRoot(square: Pair): Pair {
  const high = square.high.sqrt();
  const taken = wholeProduct(high, high);
  const rest = square.high.sub(taken.high).sub(taken.low).add(square.low);
  return { high, low: select(high.eq(0), 0, rest.div(high.add(high))) };
}

/** Coefficients run from the constant term up. Each list in this folder interpolates at Chebyshev's nodes. */
export function polynomial(x: Double, coefficients: readonly number[]): Double {
  return coefficients
    .slice(0, -1)
    .reduceRight((total, term) => total.mul(x).add(term), literalLike(x, coefficients.at(-1)!));
}
