/**
 * Halves as the `f32`s of the same value. An `f32` has over twice their digits, so rounding its sum,
 * product, quotient or root again is correct rounding. Other results are first rounded to odd.
 */
import { select, type Value } from '../builder/value.ts';
import { smallToFloat } from '../maths/approximation.ts';
import { bitsOf, floatOf, INFINITY, MAGNITUDE, NAN, power, SIGN } from '../maths/float-bits.ts';
import { laneWise, literalLike, type Float, type Word } from '../maths/lane-wise.ts';
import { HALF_INFINITY, HALF_SIGN, HALF_SMALLEST_NORMAL } from './numbers.ts';

/** The digits of an `f32` that a normal half lacks. */
const DROPPED = 13;
/** What separates the two formats' exponent biases, in a float's bits. */
const REBIAS = 112 << 23;

/** `0.5` plus a size below 2^-14. Floats near `0.5` are as far apart as subnormal halves. */
const besideOneHalf = (size: Word): Float => floatOf(size.clamp(power(-26), power(-14))).add(0.5);

export const roundToHalf: (x: Float) => Float = /* @__PURE__ */ laneWise(
  'roundToHalf',
  ['f32'],
  (x) => {
    const bits = bitsOf(x);
    const size = bits.and(MAGNITUDE);
    const nearest = size.add(0xfff).add(size.shr(DROPPED).and(1)).and(0xffffe000);
    const rounded = select(
      size.lt(power(-14)),
      bitsOf(besideOneHalf(size).sub(0.5)),
      select(nearest.lt(power(16)), nearest, INFINITY),
    );
    return floatOf(select(size.gt(INFINITY), NAN, rounded.or(bits.and(SIGN))));
  },
  { names: ['x'] },
);

// These two take and give words, as a routine of floats need not keep a NaN's bits.
const narrowed = /* @__PURE__ */ laneWise(
  'halfBits',
  ['u32'],
  (bits) => {
    const size = bits.and(MAGNITUDE);
    const bias = select(size.lt(INFINITY), literalLike(size, REBIAS), 2 * REBIAS);
    const subnormal = bitsOf(besideOneHalf(size)).sub(power(-1));
    const half = select(size.lt(power(-14)), subnormal, size.sub(bias).shr(DROPPED));
    return half.or(bits.shr(16).and(HALF_SIGN));
  },
  { names: ['bits'] },
);

const widened = /* @__PURE__ */ laneWise(
  'floatBits',
  ['u32'],
  (half) => {
    const size = half.and(HALF_SIGN - 1);
    const bias = select(size.lt(HALF_INFINITY), literalLike(size, REBIAS), 2 * REBIAS);
    const subnormal = bitsOf(smallToFloat(size).mul(1 / 0x1000000));
    const bits = select(size.lt(HALF_SMALLEST_NORMAL), subnormal, size.shl(DROPPED).add(bias));
    return bits.or(half.and(HALF_SIGN).shl(16));
  },
  { names: ['half'] },
);

/** The 16 bits of a float that is a half already. */
export const bitsOfHalf = (x: Float): Word => narrowed(bitsOf(x));
/** The half in the low 16 bits of a word. */
export const halfOfBits = (word: Word): Float => floatOf(widened(word));

/** Of `nearest` and its neighbour on the side of the true result, the one whose last bit is set. */
function toOdd(nearest: Float, isTooLarge: Value<'bool'>, isTooSmall: Value<'bool'>): Float {
  const bits = bitsOf(nearest);
  return floatOf(select(isTooLarge, bits.sub(1).or(1), select(isTooSmall, bits.or(1), bits)));
}

/** For a float that is wider than an `f32`. */
export function roundWiderToHalf(x: Float): Float {
  const nearest = x.to('f32');
  const [size, kept] = [x.abs(), nearest.to(x.type).abs()];
  return roundToHalf(toOdd(nearest, kept.gt(size), kept.lt(size)));
}

/** `a * b + c` of halves, as a float that rounds to the right half. The product is exact. */
export function fusedForHalves(a: Float, b: Float, c: Float): Float {
  const product = a.mul(b);
  const sum = product.add(c);
  const taken = sum.sub(product);
  const lost = product.sub(sum.sub(taken)).add(c.sub(taken));
  const outwards = select(sum.lt(0), lost.neg(), lost);
  return toOdd(sum, outwards.lt(0), outwards.gt(0));
}
