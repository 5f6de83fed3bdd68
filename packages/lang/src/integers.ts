/**
 * Scalar integers, with JavaScript's answer wherever that fits in 32 bits. So `i - 1` is negative at
 * zero, and an `i32` compares rightly with a `u32`. A sum or product that overflows wraps.
 */
import { coerce, type Value } from '@isobit/ir';
import {
  factsOf,
  formOf,
  joinForms,
  withFacts,
  type Flag,
  type Form,
  type Num,
  type Word,
} from './facts.ts';
import { and, either, not, or, xor } from './flags.ts';

/** The low 32 bits. */
export const wordOf = (a: Num): Word =>
  typeof a === 'number' ? coerce('u32', a >>> 0) : (factsOf(a).word ?? (a as Word).to('u32'));

const signedOf = (a: Num): Value<'i32'> =>
  typeof a === 'number' ? coerce('i32', a | 0) : (a as Word).to('i32');

export function negativeOf(a: Num): Flag {
  if (typeof a === 'number') return a < 0;
  return formOf(a) === 'i32' ? signedOf(a).lt(0) : (factsOf(a).negative ?? false);
}

export const isUnsigned = (a: Num): boolean => formOf(a) === 'small' || formOf(a) === 'u32';

/** Code that knows nothing of `wide` sees an `i32`, which is right for all but huge differences. */
export function inForm(form: Form, bits: Value, negative: Flag = false): Value {
  if (form === 'wide' && typeof negative === 'boolean')
    return inForm(negative ? 'i32' : 'u32', bits);
  if (form !== 'wide' && form !== 'i32') return withFacts(wordOf(bits), { form });
  const word = bits.type === 'u32' ? (bits as Word) : factsOf(bits).word;
  return withFacts(
    signedOf(bits),
    form === 'wide' ? { form, word, negative: negative as Value<'bool'> } : { form, word },
  );
}

const joined = (a: Num, b: Num): Form => joinForms(formOf(a), formOf(b));

/** Both in the type of a form that is not `wide`. */
const typed = (form: Form, a: Num, b: Num): [Word, Word] =>
  [a, b].map((each) => (form === 'i32' ? signedOf(each) : wordOf(each))) as [Word, Word];

export function less(a: Num, b: Num): Flag {
  const form = joined(a, b);
  if (b === 0) return negativeOf(a);
  const [x, y] = typed(form, a, b);
  if (form !== 'wide') return x.lt(y);
  const [first, second, isLower] = [negativeOf(a), negativeOf(b), x.lt(y)];
  if (second === false) return or(first, isLower);
  return or(and(first, not(second)), and(or(first, not(second)), isLower));
}

export function equal(a: Num, b: Num): Flag {
  const [x, y] = typed(joined(a, b), a, b);
  return and(x.eq(y), joined(a, b) !== 'wide' || not(xor(negativeOf(a), negativeOf(b))));
}

/** Sums are made on words, so that an index is the same chain of operations as the builder's. */
export function add(a: Num, b: Num): Value {
  if (typeof a === 'number' && typeof b !== 'number') return add(b, a);
  const [form, x] = [joined(a, b), wordOf(a)];
  const sum = x.add(wordOf(b));
  if (form !== 'wide') return inForm(form === 'small' ? 'u32' : form, sum);
  const [first, second] = [negativeOf(a), negativeOf(b)];
  return inForm(form, sum, or(and(first, second), and(or(first, second), sum.ge(x))));
}

export function subtract(a: Num, b: Num): Value {
  const [form, difference] = [joined(a, b), wordOf(a).sub(wordOf(b))];
  if (form === 'small' || form === 'i32') return inForm('i32', difference);
  return inForm('wide', difference, less(a, b));
}

export function multiply(a: Num, b: Num): Value {
  if (typeof a === 'number' && typeof b !== 'number') return multiply(b, a);
  const [form, product] = [joined(a, b), wordOf(a).mul(wordOf(b))];
  if (form !== 'wide') return inForm(form === 'small' ? 'u32' : form, product);
  return inForm(form, product, and(xor(negativeOf(a), negativeOf(b)), product.ne(0)));
}

export function magnitude(a: Num): Num {
  if (typeof a === 'number') return Math.abs(a);
  if (isUnsigned(a)) return a;
  if (formOf(a) === 'i32') return inForm('u32', signedOf(a).abs());
  return inForm('u32', either(negativeOf(a), wordOf(a).neg(), wordOf(a)));
}

function signed(size: Word, isSmall: boolean, negative: Flag): Value {
  if (negative === false) return inForm(isSmall ? 'small' : 'u32', size);
  const bits = either(negative, size.neg(), size);
  return isSmall ? inForm('i32', bits) : inForm('wide', bits, and(negative, size.ne(0)));
}

export function remainder(a: Num, b: Num): Value {
  if (joined(a, b) === 'i32') return inForm('i32', signedOf(a).rem(signedOf(b)));
  const size = wordOf(magnitude(a)).rem(wordOf(magnitude(b)));
  return signed(size, formOf(a) === 'small' || formOf(b) === 'small', negativeOf(a));
}

/** A zero divisor gives zero, as `(a / 0) | 0` does. */
export function quotient(a: Num, b: Num, rounding: 'floor' | 'ceil' | 'trunc'): Value {
  const [x, y] = [a, b].map((each) => wordOf(magnitude(each)));
  const negative = xor(negativeOf(a), negativeOf(b));
  const awayFromZero = { floor: negative, ceil: not(negative), trunc: false }[rounding];
  let size = x.div(y);
  if (awayFromZero !== false) size = either(and(awayFromZero, x.rem(y).ne(0)), size.add(1), size);
  if (typeof b !== 'number' || b === 0) size = either(y.eq(0), wordOf(0), size);
  const fits = formOf(a) === 'small' || (typeof b === 'number' && Math.abs(b) > 2);
  if (formOf(a) === 'i32' && isUnsigned(b)) return signed(size, true, negative);
  return signed(size, fits, negative);
}

export function extreme(which: 'min' | 'max', a: Num, b: Num): Value {
  if (which === 'max' && b === 0 && typeof a !== 'number' && isUnsigned(a)) return a;
  const form = joined(a, b);
  const [x, y] = typed(form, a, b);
  const hasSmall = formOf(a) === 'small' || formOf(b) === 'small';
  if (form !== 'wide') {
    const isSmall = hasSmall && form === (which === 'min' ? 'u32' : 'i32');
    return inForm(isSmall ? 'small' : form, x[which](y));
  }
  const [first, second] = [negativeOf(a), negativeOf(b)];
  // Words of one sign are in order.
  const isSecondLower = first === false ? true : second !== false && second;
  const ofUnlike = which === 'min' ? either(isSecondLower, y, x) : either(isSecondLower, x, y);
  const bits = either(xor(first, second), ofUnlike, x[which](y));
  return inForm(form, bits, (which === 'min' ? or : and)(first, second));
}

/** As in JavaScript, only `>>>` gives an unsigned result. */
export function bitwise(operator: string, a: Num, b: Num): Value {
  const [x, y] = [wordOf(a), wordOf(b)];
  const [first, second] = [a, b].map((each) => formOf(each) === 'small');
  const result = (isSmall: boolean, bits: Value): Value => inForm(isSmall ? 'small' : 'i32', bits);
  switch (operator) {
    case '&':
      return result(first || second, x.and(y));
    case '|':
      return result(first && second, x.or(y));
    case '^':
      return result(first && second, x.xor(y));
    case '<<':
      return result(false, x.shl(y));
    case '>>':
      return result(first, first ? x.shr(y) : signedOf(a).shr(signedOf(b)));
    default:
      return inForm(first || (typeof b === 'number' && (b & 31) > 0) ? 'small' : 'u32', x.shr(y));
  }
}
