/** IEEE 754 arithmetic on the bits of doubles. Only the remainder has a branch or a loop. */
import { u32 } from '../builder/constructors.ts';
import { breakLoop, loop, variable, when } from '../builder/control.ts';
import { fn } from '../builder/function.ts';
import { select } from '../builder/value.ts';
import { SIGN } from '../maths/float-bits.ts';
import type { Flag, Word } from '../maths/lane-wise.ts';
import {
  BIAS,
  DOUBLE_NAN,
  IMPLICIT_HIGH,
  INFINITY_HIGH,
  NAN_HIGH,
  fieldOf,
  isNan,
  isSpecial,
  isZeroDouble,
  normalPartsOf,
  partsOf,
  rounded,
  roundedGradually,
  signOf,
  sizeOf,
  withSign,
} from './double-bits.ts';
import {
  highOf,
  isZero,
  join,
  leadingZerosOf,
  lowOf,
  reciprocalOf,
  shiftedWithSticky,
  timesWord,
  type Long,
} from './pairs.ts';

const TWO = ['u64', 'u64'] as const;

function largerFirst(a: Long, b: Long): [Long, Long] {
  const isSwapped = sizeOf(a).lt(sizeOf(b));
  return [select(isSwapped, b, a), select(isSwapped, a, b)];
}

/** An infinity with this sign, unless it is to be the NaN. */
const special = (isInvalid: Flag, sign: Word): Long =>
  join(0, select(isInvalid, NAN_HIGH, sign.or(INFINITY_HIGH)));

export const doubleAdd = /* @__PURE__ */ fn('f64Add', TWO, (a, b) => {
  const [large, small] = largerFirst(a, b);
  const [x, y] = [partsOf(large), partsOf(small)];
  const subtracts = signOf(a).ne(signOf(b));
  const aligned = shiftedWithSticky(
    y.significand.shl(9),
    x.exponent.sub(y.exponent).bitcast('u32'),
  );
  const sum = x.significand.shl(9).add(select(subtracts, aligned.neg(), aligned));
  const exponent = x.exponent.bitcast('u32');
  const shift = leadingZerosOf(sum).sub(1).min(exponent);
  const size = rounded(sum.shl(shift.to('u64')), exponent.sub(shift));
  const high = select(isZero(sum), signOf(a).and(highOf(b)), highOf(size).or(signOf(large)));
  const isInvalid = isNan(large).or(subtracts.and(isSpecial(small)));
  return select(isSpecial(large), special(isInvalid, signOf(large)), join(lowOf(size), high));
});

const LIMB = 0x3fff;

/** Four products of such limbs add up within a word. */
function limbsOf(significand: Long): Word[] {
  const low = [0, 14, 28].map((place) => lowOf(significand.shr(place)).and(LIMB));
  return [...low, highOf(significand).shr(10)];
}

/** The product of two significands, less its last 42 bits, which stick to the last that is left. */
function productOf(a: Long, b: Long): Long {
  const [x, y] = [limbsOf(a), limbsOf(b)];
  const columns: Word[] = [];
  for (let column = 0; column < 7; column++) {
    const terms = x.flatMap((limb, k) => (y[column - k] ? [limb.mul(y[column - k])] : []));
    if (column > 0) terms.push(columns[column - 1].shr(14));
    columns.push(terms.reduce((sum, term) => sum.add(term)));
  }
  const sticky = columns[0].or(columns[1]).or(columns[2]).and(LIMB).min(1);
  const low = columns[3].and(LIMB).or(columns[4].and(LIMB).shl(14)).or(columns[5].shl(28));
  return join(low.or(sticky), columns[5].and(LIMB).shr(4).or(columns[6].shl(10)));
}

export const doubleMul = /* @__PURE__ */ fn('f64Mul', TWO, (a, b) => {
  const [large, small] = largerFirst(a, b);
  // If the larger is subnormal too, the product is zero whatever its significand.
  const significand = join(
    lowOf(large),
    highOf(large)
      .and(IMPLICIT_HIGH - 1)
      .or(IMPLICIT_HIGH),
  );
  const y = normalPartsOf(small);
  const bits = productOf(significand, y.significand);
  const excess = highOf(bits).shr(31);
  const below = y.exponent.add(fieldOf(large).add(excess).bitcast('i32')).sub(BIAS + 1);
  const isNone = isZeroDouble(small);
  const size = roundedGradually(bits, select(isNone, 0, below), excess);
  const sign = highOf(a).xor(highOf(b)).and(SIGN);
  return select(isSpecial(large), special(isNan(large).or(isNone), sign), withSign(size, sign));
});

/** A long division with three digits of 18 bits. A guess may be one short, and the next makes up for it. */
export const doubleDiv = /* @__PURE__ */ fn('f64Div', TWO, (a, b) => {
  const [x, y] = [normalPartsOf(a), normalPartsOf(b)];
  const divisor = y.significand;
  const isLess = x.significand.lt(divisor);
  const reciprocal = reciprocalOf(lowOf(divisor.shr(21)));
  let rest = select(isLess, x.significand.shl(1), x.significand);
  let quotient = join(0, 0);
  for (let round = 0; round < 3; round++) {
    const digit = lowOf(rest.shr(22)).mulHigh(reciprocal).shr(12);
    rest = rest.shl(18).sub(timesWord(divisor, digit));
    quotient = round === 0 ? join(digit, 0) : quotient.shl(18).add(join(digit, 0));
  }
  const isInexact = isZero(rest).not().and(rest.ne(divisor));
  const bits = quotient.add(rest.ge(divisor).to('u64')).shl(8).or(isInexact.to('u64'));
  const below = x.exponent
    .sub(y.exponent)
    .sub(isLess.to('i32'))
    .add(BIAS - 1);
  const vanishes = isZeroDouble(a).or(isSpecial(b));
  const overflows = isSpecial(a).or(isZeroDouble(b));
  const size = select(vanishes, 0, roundedGradually(bits, below));
  const sign = highOf(a).xor(highOf(b)).and(SIGN);
  const isInvalid = isNan(a).or(isNan(b)).or(vanishes.and(overflows));
  return select(overflows.or(isInvalid), special(isInvalid, sign), withSign(size, sign));
});

/** The whole part of the root of a word of 2^30 or more. It starts from the tangent at 2^31. */
function rootOfWord(word: Word): Word {
  let root = word.shr(16).mul(46341).shr(16).add(23171);
  for (let round = 0; round < 2; round++) root = root.add(word.div(root)).shr(1);
  root = root.min(0xffff);
  return root.sub(root.mul(root).gt(word).to('u32'));
}

const squared = (x: Long): Long => x.mul(x);

/** From 16 bits, three rounds add 13 each. The root stays low, by less than two in its last place. */
export const doubleSqrt = /* @__PURE__ */ fn('f64Sqrt', ['u64'], (a) => {
  const { significand, exponent } = normalPartsOf(a);
  const radicand = select(exponent.and(1).eq(0), significand.shl(1), significand);
  const first = rootOfWord(lowOf(radicand.shr(22)));
  const reciprocal = u32(0xffffffff).div(first.add(1));
  const extended = (root: Long, rest: Word): Long =>
    root.shl(13).add(join(rest.mulHigh(reciprocal).shr(2), 0));
  const second = extended(join(first, 0), lowOf(radicand.shr(8)).sub(first.mul(first).shl(14)));
  const third = extended(second, lowOf(radicand.shl(4).sub(squared(second))).shl(1));
  const root = extended(third, lowOf(radicand.shl(30).sub(squared(third)).shr(12)));
  const rest = radicand.shl(56).sub(squared(root));
  const step = root.shl(1).or(1);
  const isInexact = isZero(rest).not().and(rest.ne(step));
  const bits = root.add(rest.ge(step).to('u64')).shl(8).or(isInexact.to('u64'));
  const size = rounded(bits, exponent.add(BIAS).shr(1).sub(1).bitcast('u32'));
  const isItself = isZeroDouble(a).or(a.eq(BigInt(INFINITY_HIGH) << 32n));
  return select(isItself, a, select(highOf(a).ge(INFINITY_HIGH), DOUBLE_NAN, size));
});

/** What 64 bits have room for above a significand. */
const BITS_PER_ROUND = 11;

/** JavaScript's `%`, which is exact. */
export const doubleRem = /* @__PURE__ */ fn('f64Rem', TWO, (a, b) => {
  const [x, y] = [partsOf(a), partsOf(b)];
  const isInvalid = isSpecial(a).or(isNan(b)).or(isZeroDouble(b));
  const isSmaller = sizeOf(a).lt(sizeOf(b));
  const gap = x.exponent.sub(y.exponent).bitcast('u32');
  const places = variable(select(isInvalid.or(isSmaller), 0, gap), 'places');
  const rest = variable(x.significand, 'rest');
  loop(() => {
    const taken = places.min(BITS_PER_ROUND);
    rest.set(rest.shl(taken.to('u64')).rem(y.significand));
    places.set(places.sub(taken));
    when(places.eq(0), breakLoop);
  });
  const below = y.exponent.sub(1).bitcast('u32');
  const shift = leadingZerosOf(rest).sub(11).min(below);
  const size = rest.shl(shift.to('u64')).add(join(0, below.sub(shift).shl(20)));
  const result = withSign(select(isZero(rest), 0, size), signOf(a));
  return select(isInvalid, DOUBLE_NAN, select(isSmaller, a, result));
});
