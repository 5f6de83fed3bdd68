/** Comparing, rounding and converting doubles, on their bits. */
import { i32, u32 } from '../builder/constructors.ts';
import { fn } from '../builder/function.ts';
import { apply, select, type Value } from '../builder/value.ts';
import { variants } from '../builder/variants.ts';
import { INFINITY, MAGNITUDE, NAN, SIGN, SMALLEST_NORMAL } from '../maths/float-bits.ts';
import type { Flag, Int, Word } from '../maths/lane-wise.ts';
import type { Op } from '../ops.ts';
import {
  BIAS,
  DOUBLE_NAN,
  fieldOf,
  INFINITY_HIGH,
  isNan,
  partsOf,
  rounded,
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
  shiftedWithSticky,
  type Long,
} from './pairs.ts';

export const canonical = (x: Long): Long => select(isNan(x), DOUBLE_NAN, x);

const isNegative = (x: Long): Flag => highOf(x).ge(SIGN);
const negatedIf = (flag: Flag, x: Long): Long => select(flag, x.neg(), x);

/** Integers in the order of the doubles, with the two zeros as one. */
const rankOf = (x: Long): Value<'i64'> => negatedIf(isNegative(x), sizeOf(x)).bitcast('i64');

const comparison = /* @__PURE__ */ variants((op: 'eq' | 'lt' | 'le') =>
  fn(`f64_${op}`, ['u64', 'u64'], (a, b) =>
    apply<'bool'>(op, rankOf(a), rankOf(b)).and(isNan(a).or(isNan(b)).not()),
  ),
);

export function compareDoubles(op: Op, a: Long, b: Long): Flag {
  if (op === 'ne') return comparison('eq')(a, b).not();
  if (op === 'gt' || op === 'ge') return comparison(op === 'gt' ? 'lt' : 'le')(b, a);
  return comparison(op as 'eq' | 'lt' | 'le')(a, b);
}

const [HALF, ONE] = [0x3fe0000000000000n, 0x3ff0000000000000n];

export const wholeDouble = /* @__PURE__ */ variants((op: 'floor' | 'ceil' | 'trunc' | 'round') =>
  fn(`f64_${op}`, ['u64'], (x) => {
    const size = sizeOf(x);
    const places = u32(BIAS + 52)
      .sub(fieldOf(x).min(BIAS + 52))
      .to('u64');
    const fraction = join(1, 0).shl(places).sub(1);
    let [raised, small] = [size, join(0, 0)];
    if (op === 'round') {
      raised = size.add(fraction.shr(1)).add(size.shr(places).and(fraction).and(1));
      small = select(size.gt(HALF), ONE, small);
    } else if (op !== 'trunc') {
      const goesOut = op === 'floor' ? isNegative(x) : isNegative(x).not();
      raised = size.add(select(goesOut, fraction, 0));
      small = select(goesOut.and(isZero(size).not()), ONE, small);
    }
    const whole = select(fieldOf(x).lt(BIAS), small, raised.and(fraction.not()));
    return select(isNan(x), DOUBLE_NAN, withSign(whole, signOf(x)));
  }),
);

/** `rounded`, for the `f32` nearest to `bits * 2^(below - 188)`. */
function roundedToSingle(bits: Long, below: Int): Word {
  const field = below.max(0);
  const word = lowOf(shiftedWithSticky(bits, field.sub(below).bitcast('u32').add(32)));
  const kept = word.add(word.shr(7).and(1)).add(0x3f).shr(7);
  return kept.add(field.min(0xfe).bitcast('u32').shl(23)).min(INFINITY);
}

export const singleOfDouble = /* @__PURE__ */ fn('f32OfF64', ['u64'], (x) => {
  const { significand, exponent } = partsOf(x);
  const size = roundedToSingle(significand.shl(10), exponent.sub(BIAS - 126));
  return select(isNan(x), NAN, size.or(signOf(x)));
});

export const doubleOfSingle = /* @__PURE__ */ fn('f64OfF32', ['u32'], (bits) => {
  const size = bits.and(MAGNITUDE);
  const shift = size.min(SMALLEST_NORMAL).leadingZeros().sub(8);
  const normal = size.shl(shift);
  const finite = normal.shr(3).add(
    u32(BIAS - 127)
      .sub(shift)
      .shl(20),
  );
  const high = select(size.eq(0), 0, select(size.eq(INFINITY), INFINITY_HIGH, finite));
  return select(size.gt(INFINITY), DOUBLE_NAN, join(normal.shl(29), high.or(bits.and(SIGN))));
});

type Integer = 'i32' | 'u32' | 'i64' | 'u64';

/** Gives the float's bits, which for an `f32` are in the low word. */
export const floatOfInteger = /* @__PURE__ */ variants((to: 'f32' | 'f64', from: Integer) =>
  fn(`${to}Of_${from}`, [from], (integer) => {
    const signed = integer.to('i64');
    const size = (from[0] === 'i' ? signed.abs() : signed).bitcast('u64');
    const sign = from[0] === 'i' ? signOf(signed.bitcast('u64')) : u32(0);
    const zeros = leadingZerosOf(size);
    const raised = size.shl(zeros.to('u64'));
    const bits = raised.shr(1).or(raised.and(1));
    const float =
      to === 'f64'
        ? withSign(rounded(bits, u32(BIAS + 62).sub(zeros)), sign)
        : join(roundedToSingle(bits, i32(127 + 62).sub(zeros.bitcast('i32'))).or(sign), 0);
    return select(isZero(size), 0, float);
  }),
);

export const integerOfDouble = /* @__PURE__ */ variants((to: Integer) =>
  fn(`${to}OfF64`, ['u64'], (x) => {
    const isSigned = to[0] === 'i';
    const places = Number(to.slice(1)) - Number(isSigned);
    const field = fieldOf(x);
    const top = sizeOf(x)
      .shl(11)
      .or(1n << 63n);
    const whole = top.shr(
      u32(BIAS + 63)
        .sub(field)
        .to('u64'),
    );
    const highest = (1n << BigInt(places)) - 1n;
    const isPast = field.ge(BIAS + places);
    const isNone = field.lt(BIAS).or(isNan(x));
    if (!isSigned)
      return select(isNone.or(isNegative(x)), 0, select(isPast, highest, whole)).to(to);
    const size = select(isPast, isNegative(x).to('u64').add(highest), whole);
    return select(isNone, 0, negatedIf(isNegative(x), size)).to(to);
  }),
);
