import { apply, select } from '../builder/value.ts';
import { nearestInteger, polynomial, wideQuotient, wideSum } from './approximation.ts';
import { bitsOf, floatOf, INFINITY, MAGNITUDE, NAN, power, SIGN } from './float-bits.ts';
import { laneWise, literalLike, type Float, type FloatFunction, type Word } from './lane-wise.ts';
import { RAISE, unraised } from './subnormals.ts';

/** ln 2 in two parts. The first has 15 bits, so its product with any exponent is exact. */
export const LN2_HIGH = 0.69314575;
export const LN2_LOW = 1.4286068e-6;

/** `(e^r - 1 - r) / r^2` for |r| up to ln(2) / 2. */
const EXP = [0.49999994, 0.16666521, 0.041668262, 0.008368673, 0.0013820995];
/** `2^r` for |r| up to 1/2. */
const EXP2 = [1, 0.6931472, 0.24022648, 0.0555036, 0.009618506, 0.0013390812, 0.00015326493];
/** `(tanh(x) / x - 1) / x^2` in powers of `x^2`, for |x| up to 9/16. */
const TANH = [-0.33333313, 0.13332434, -0.053835187, 0.020997165, -0.006164081];

/** Beyond these, `e^x` and `2^x` are zero or infinite. */
const BITS_OF_105 = 0x42d20000;
export const BITS_OF_152 = 0x43180000;
const BITS_OF_NINE_SIXTEENTHS = 0x3f100000;

/** `x` with its magnitude held between two floats, given by their bits. NaN counts as large. */
export function clampSize(x: Float, lowest: number, highest: number): Float {
  const bits = bitsOf(x);
  return floatOf(bits.and(MAGNITUDE).clamp(lowest, highest).or(bits.and(SIGN)));
}

/** The bits of `nearOne * 2^exponent`, for an exponent within 152 of zero. */
function scaled(nearOne: Float, exponent: Word): Word {
  return unraised(bitsOf(nearOne).add(exponent.shl(23)).add(RAISE));
}

const unlessNan = (x: Float, result: Word): Float =>
  floatOf(select(bitsOf(x).and(MAGNITUDE).gt(INFINITY), NAN, result));

function expBits(x: Float): Word {
  const { whole, lowBits } = nearestInteger(x.mul(Math.LOG2E));
  const r = x.sub(whole.mul(LN2_HIGH)).sub(whole.mul(LN2_LOW));
  return scaled(r.add(r.mul(r).mul(polynomial(r, EXP))).add(1), lowBits);
}

/** The bits of `2^(high + low)`, for a sum that rounds to within 152 of zero. */
export function exp2Bits(high: Float, low?: Float): Word {
  const { whole, lowBits } = nearestInteger(low ? high.add(low) : high);
  const r = low ? high.sub(whole).add(low) : high.sub(whole);
  return scaled(polynomial(r, EXP2), lowBits);
}

/** `e^x`. */
export const exp = /* @__PURE__ */ laneWise(
  'exp',
  ['f32'],
  (x) => unlessNan(x, expBits(clampSize(x, power(-30), BITS_OF_105))),
  { names: ['x'], fast: 'nativeExp' },
) as FloatFunction;

/** `2^x`, which is exact for a whole `x`. */
export const exp2 = /* @__PURE__ */ laneWise(
  'exp2',
  ['f32'],
  (x) => unlessNan(x, exp2Bits(clampSize(x, power(-30), BITS_OF_152))),
  { names: ['x'], fast: (x: Float) => apply('nativePow', literalLike(x, 2), x) },
) as FloatFunction;

export const tanh = /* @__PURE__ */ laneWise(
  'tanh',
  ['f32'],
  (input) => {
    const bits = bitsOf(input);
    const size = bits.and(MAGNITUDE);
    const x = floatOf(size.clamp(power(-13), power(4)));
    const square = x.mul(x);
    const small = x.add(x.mul(square).mul(polynomial(square, TANH)));
    const one = literalLike(x, 1);
    const gap = wideQuotient(one.add(one), wideSum(floatOf(expBits(x.add(x))), one));
    const large = one.sub(gap.high).sub(gap.low);
    const computed = bitsOf(select(size.lt(BITS_OF_NINE_SIXTEENTHS), small, large));
    const result = select(size.lt(power(-13)), size, computed);
    return unlessNan(input, result.or(bits.and(SIGN)));
  },
  // Some drivers divide two exponentials, which overflow.
  { names: ['x'], fast: (x: Float) => apply('nativeTanh', x.clamp(-16, 16)) },
) as FloatFunction;
