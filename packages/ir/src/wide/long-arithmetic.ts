/** The operations on 64-bit integers that are too long to write out at each use. */
import { fn } from '../builder/function.ts';
import { select, type Value } from '../builder/value.ts';
import type { Word } from '../maths/lane-wise.ts';
import {
  highOf,
  isZero,
  join,
  leadingZerosOf,
  lowOf,
  product,
  reciprocalOf,
  type Long,
} from './pairs.ts';

/** The first 64 bits of a product of 96. */
const upperProduct = (a: Long, b: Word): Long =>
  product(highOf(a), b).add(join(lowOf(a).mulHigh(b), 0));

export const longMulHigh = /* @__PURE__ */ fn('u64MulHigh', ['u64', 'u64'], (a, b) => {
  const first = upperProduct(a, lowOf(b));
  const second = product(lowOf(a), highOf(b)).add(join(lowOf(first), 0));
  return product(highOf(a), highOf(b)).add(first.shr(32)).add(second.shr(32));
});

/** Each guess is too low by a part in 2^27 at most, so three leave the quotient one short at worst. */
const quotientOf = /* @__PURE__ */ fn('u64Divide', ['u64', 'u64'], (dividend, given) => {
  const divisor = select(isZero(given), 1, given);
  const zeros = leadingZerosOf(divisor);
  const reciprocal = reciprocalOf(highOf(divisor.shl(zeros.to('u64'))));
  const guessFor = (rest: Long): Long => upperProduct(rest, reciprocal).shr(zeros.not().to('u64'));
  let quotient = guessFor(dividend);
  const rest = (): Long => dividend.sub(quotient.mul(divisor));
  for (let round = 0; round < 2; round++) quotient = quotient.add(guessFor(rest()));
  return quotient.add(rest().ge(divisor).to('u64'));
});

export function longQuotient(
  a: Value<'i64' | 'u64'>,
  b: Value<'i64' | 'u64'>,
): Value<'i64' | 'u64'> {
  if (a.type === 'u64') return quotientOf(a as Long, b as Long);
  const [x, y] = [a, b] as Value<'i64'>[];
  const size = quotientOf(x.abs().bitcast('u64'), y.abs().bitcast('u64')).bitcast('i64');
  return select(x.xor(y).lt(0), size.neg(), size);
}

export function longRemainder(a: Long, b: Long): Long {
  return select(b.eq(0), 0, a.sub((longQuotient(a, b) as Long).mul(b)));
}
