/** 64-bit integers, with the operators of JavaScript's `bigint`. What does not fit wraps. */
import {
  coerce,
  evaluateAnyOp,
  fail,
  fitsScalar,
  scalarOf,
  select,
  toWords,
  Value,
} from '@isobit/ir';
import { factsOf, formOf, isLong, isValue, note, withFacts, type Flag, type Num } from './facts.ts';
import { and, either, not, or, xor } from './flags.ts';
import { negativeOf, wordOf } from './integers.ts';

export type LongScalar = 'i64' | 'u64';
type Long = Value<'i64'>;

/** An `i64`, unless only a `u64` can hold it. It takes the type of what it meets. */
export function longLiteral(literal: bigint): Value {
  const type = fitsScalar('i64', literal) ? 'i64' : 'u64';
  if (!fitsScalar(type, literal))
    fail(`${literal}n does not fit in 64 bits. Sums and products wrap by themselves`);
  return note(coerce(type, literal), { literal });
}

/** Integers keep their value or wrap, and floats truncate and saturate. */
export function toLong(a: Num, scalar: LongScalar): Long {
  const type = scalar as 'i64';
  const { literal } = factsOf(a);
  const whole = typeof a === 'number' && Number.isInteger(a) ? BigInt(a) : literal;
  if (whole !== undefined) return new Value({ type, bits: toWords(type, whole) });
  if (typeof a === 'number')
    return new Value({ type, bits: evaluateAnyOp('convert', [toWords('f64', a)], 'f64', type) });
  if (formOf(a) !== 'wide') return (a as Long).to(type);
  const word = wordOf(a).to(type);
  return either(negativeOf(a), word.sub(2 ** 32), word);
}

/** As in C, an unsigned one among them makes all unsigned. */
export const longScalarOf = (operands: readonly Num[]): LongScalar =>
  operands.some((each) => isValue(each) && scalarOf(each.type) === 'u64') ? 'u64' : 'i64';

export function checkInteger(a: Num): Num {
  const isExact = typeof a === 'number' ? Number.isSafeInteger(a) : a.type[0] !== 'f';
  if (isExact) return a;
  const what = typeof a === 'number' ? `the number ${a}` : `an ${a.type}`;
  return fail(
    `a 64-bit integer does not mix with ${what}. Convert one, with f64(), i64() or u64()`,
  );
}

function isBelowZero(a: Num): Flag {
  const { literal } = factsOf(a);
  if (literal !== undefined) return literal < 0n;
  return formOf(a) === 'i64' ? (a as Long).lt(0) : negativeOf(a);
}

function less(a: Num, b: Num): Flag {
  const scalar = longScalarOf([a, b]);
  const isLower = toLong(a, scalar).lt(toLong(b, scalar));
  if (scalar === 'i64') return isLower;
  const [first, second] = [isBelowZero(a), isBelowZero(b)];
  return or(first, and(not(second), isLower));
}

/** Unlike the IR's, a count is not taken modulo 64, and a negative one shifts the other way. */
function shifted(isLeft: boolean, value: Long, count: Num): Long {
  const by = (goesLeft: boolean, size: Value<'u64'>): Long => {
    const places = size.min(63).to(value.type);
    const moved = goesLeft ? value.shl(places) : value.shr(places);
    return goesLeft || (value.type as string) === 'u64' ? select(size.lt(64), moved, 0) : moved;
  };
  const [size, isReversed] = [toLong(count, 'u64') as Value as Value<'u64'>, isBelowZero(count)];
  return isReversed === false
    ? by(isLeft, size)
    : either(isReversed, by(!isLeft, size.neg()), by(isLeft, size));
}

const METHODS = {
  '+': 'add',
  '-': 'sub',
  '*': 'mul',
  '/': 'div',
  '%': 'rem',
  '&': 'and',
  '|': 'or',
  '^': 'xor',
} as object as Record<string, 'add'>;

/** For two scalars, of which one at least is a 64-bit integer. */
export function onLongs(operator: string, left: Num, right: Num): Value | Flag {
  const [a, b] = [left, right].map(checkInteger);
  if (operator === '<' || operator === '>=') return xor(less(a, b), operator === '>=');
  if (operator === '>' || operator === '<=') return xor(less(b, a), operator === '<=');
  if (operator === '>>>') return shifted(false, toLong(a, 'u64'), b);
  if (operator === '<<' || operator === '>>') {
    // `1n << k` is a mask, whose last bit is no sign.
    const isMask = (factsOf(a).literal ?? -1n) >= 0n;
    const moved = shifted(operator === '<<', toLong(a, isMask ? 'u64' : longScalarOf([a])), b);
    return isMask ? withFacts(moved, { isMask }) : moved;
  }
  // `BigInt(j) - BigInt(k)` may be negative, since nobody declared these unsigned.
  const isUndeclared = [a, b].every(
    (each) =>
      !isLong(each) ||
      factsOf(each).isWeak ||
      (factsOf(each).literal !== undefined && formOf(each) === 'i64'),
  );
  const yields = (each: Num): boolean =>
    formOf(each) !== 'u64' || Boolean(factsOf(each).isWeak || factsOf(each).isMask);
  const meetsSigned =
    operator !== '&' && [a, b].every(yields) && [a, b].some((each) => isBelowZero(each) !== false);
  const scalar = (operator === '-' && isUndeclared) || meetsSigned ? 'i64' : longScalarOf([a, b]);
  const [x, y] = [toLong(a, scalar), toLong(b, scalar)];
  const mayBeNegative = scalar === 'u64' && or(isBelowZero(a), isBelowZero(b));
  if (operator === '==') return and(x.eq(y), not(mayBeNegative));
  if ((operator === '/' || operator === '%') && mayBeNegative !== false)
    fail(`${operator} needs two u64 or two signed integers. Convert one, with i64() or u64()`);
  return withFacts(x[METHODS[operator]](y), { isWeak: isUndeclared });
}

export function longExtreme(which: 'min' | 'max', a: Num, b: Num): Value {
  const isFirstLower = less(checkInteger(a), checkInteger(b));
  const scalar =
    which === 'min' && [a, b].some((each) => isBelowZero(each) !== false)
      ? 'i64'
      : longScalarOf([a, b]);
  const [x, y] = [toLong(a, scalar), toLong(b, scalar)];
  return which === 'min' ? either(isFirstLower, x, y) : either(isFirstLower, y, x);
}

/** `BigInt.asIntN` and `BigInt.asUintN`. */
export function truncated(scalar: LongScalar, bits: Num, value: Num): Value {
  if (typeof bits !== 'number' || !Number.isInteger(bits) || bits < 1 || bits > 64)
    fail('the number of bits must be from 1 to 64, and known when the kernel is built');
  const long = toLong(checkInteger(value), scalar);
  return withFacts(bits === 64 ? long : long.shl(64 - bits).shr(64 - bits), {});
}
