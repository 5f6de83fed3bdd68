import { apply, select } from '../builder/value.ts';
import {
  leadingHalf,
  polynomial,
  smallToFloat,
  wideQuotient,
  wideSum,
  type Wide,
} from './approximation.ts';
import { BITS_OF_152, clampSize, exp2Bits, LN2_HIGH, LN2_LOW } from './exponential.ts';
import {
  bitsOf,
  floatOf,
  FRACTION,
  hasSign,
  INFINITY,
  isPositiveFinite,
  MAGNITUDE,
  NAN,
  ONE,
  power,
  SIGN,
} from './float-bits.ts';
import {
  laneWise,
  literalLike,
  type BinaryFloatFunction,
  type Float,
  type FloatFunction,
  type Word,
} from './lane-wise.ts';
import { RAISE, raised } from './subnormals.ts';

/** `(log(1 + f) - f) / f^2` for `1 + f` between the square roots of 1/2 and 2. */
const LOG = [
  -0.49999988, 0.33333325, -0.2500161, 0.20002013, -0.1660843, 0.14180596, -0.132475, 0.12914729,
  -0.0762317,
];
/** What `log2((1 + s) / (1 - s))` has beyond its linear term, over `s^3`, for |s| up to 0.0875. */
const LOG2_TAIL = [0.9617967, 0.5770643, 0.41630378];
/** That linear term's coefficient, 2 / ln 2. The first part has 12 bits. */
const SLOPE_HIGH = 2.8857422;
const SLOPE_LOW = -0.0003521057;
/** How far the base 2 logarithm of the float nearest to sqrt(2) lies from 1/2. */
const ROOT_TWO_ERROR = -2.4690674e-8;

/** The base 10 logarithms of e and 2. The first parts have 12 bits. */
const LOG10E_HIGH = 0.4342041;
const LOG10E_LOW = 9.038034e-5;
const LOG10_2_HIGH = 0.3010254;
const LOG10_2_LOW = 4.605039e-6;

const BITS_OF_ROOT_HALF = 0x3f3504f3;
const BITS_OF_FOURTH_ROOT_HALF = 0x3f5744fd;

/** Splits a magnitude so that the significand lies between `lowest` and twice that. */
function split(size: Word, lowest: number): { exponent: Float; significand: Float } {
  const above = raised(size).sub(lowest + RAISE);
  return {
    exponent: smallToFloat(above.bitcast('i32').shr(23).bitcast('u32')),
    significand: floatOf(above.and(FRACTION).add(lowest)),
  };
}

/** `combine` gets the exponent, and the significand's natural logarithm as `f + tail`. */
function logarithm(x: Float, combine: (exponent: Float, f: Float, tail: Float) => Float): Float {
  const bits = bitsOf(x);
  const { exponent, significand } = split(bits, BITS_OF_ROOT_HALF);
  const f = significand.sub(1);
  const result = combine(exponent, f, f.mul(f).mul(polynomial(f, LOG)));
  const special = select(
    bits.and(MAGNITUDE).eq(0),
    SIGN + INFINITY,
    select(bits.eq(INFINITY), bits, NAN),
  );
  return floatOf(select(isPositiveFinite(bits), bitsOf(result), special));
}

/** The natural logarithm. */
export const log = /* @__PURE__ */ laneWise(
  'log',
  ['f32'],
  (x) =>
    logarithm(x, (exponent, f, tail) =>
      tail.add(exponent.mul(LN2_LOW)).add(f).add(exponent.mul(LN2_HIGH)),
    ),
  { names: ['x'], fast: 'nativeLog' },
) as FloatFunction;

/** The base 2 logarithm, which is exact for a power of two. */
export const log2 = /* @__PURE__ */ laneWise(
  'log2',
  ['f32'],
  (x) =>
    logarithm(x, (exponent, f, tail) => {
      const high = leadingHalf(f);
      const low = f
        .sub(high)
        .add(tail)
        .mul(Math.LOG2E)
        .add(high.mul(SLOPE_LOW / 2));
      return low.add(high.mul(SLOPE_HIGH / 2)).add(exponent);
    }),
  { names: ['x'], fast: (x: Float) => apply<'f32'>('nativeLog', x).mul(Math.LOG2E) },
) as FloatFunction;

/** The base 10 logarithm. */
export const log10 = /* @__PURE__ */ laneWise(
  'log10',
  ['f32'],
  (x) =>
    logarithm(x, (exponent, f, tail) => {
      const high = leadingHalf(f);
      const low = f.sub(high).add(tail).mul(Math.LOG10E).add(high.mul(LOG10E_LOW));
      return low
        .add(exponent.mul(LOG10_2_LOW))
        .add(high.mul(LOG10E_HIGH))
        .add(exponent.mul(LOG10_2_HIGH));
    }),
  { names: ['x'], fast: (x: Float) => apply<'f32'>('nativeLog', x).mul(Math.LOG10E) },
) as FloatFunction;

/** log2 to about 31 bits, since `pow` multiplies its error by up to 149. */
function wideLog2(size: Word): Wide {
  const { exponent, significand } = split(size, BITS_OF_FOURTH_ROOT_HALF);
  const isUpper = significand.gt(1.1892071);
  const upper = (value: number, lower = 0): Float =>
    select(isUpper, literalLike(exponent, value), lower);
  const centre = upper(Math.SQRT2, 1);
  const ratio = wideQuotient(significand.sub(centre), wideSum(centre, significand));
  const s = ratio.high.add(ratio.low);
  const square = s.mul(s);
  const linear = ratio.high.mul(SLOPE_HIGH);
  const rest = s
    .mul(square)
    .mul(polynomial(square, LOG2_TAIL))
    .add(
      ratio.high
        .mul(SLOPE_LOW)
        .add(ratio.low.mul(2 * Math.LOG2E))
        .add(upper(ROOT_TWO_ERROR)),
    );
  const halves = exponent.add(upper(0.5));
  const high = leadingHalf(halves.add(linear).add(rest));
  return { high, low: halves.sub(high).add(linear).add(rest) };
}

/** The bits of `size^y`, for a `y` whose product with any logarithm is an ordinary float. */
function positivePower(size: Word, y: Float): Word {
  const { high, low } = wideLog2(size);
  const leading = leadingHalf(y);
  const product = leading.mul(high);
  const rest = y.sub(leading).mul(high).add(y.mul(low));
  const total = bitsOf(product.add(rest));
  const inRange = total.and(MAGNITUDE).le(BITS_OF_152);
  const beyond = floatOf(total.and(SIGN).or(BITS_OF_152));
  return exp2Bits(select(inRange, product, beyond), select(inRange, rest, 0));
}

/** `x^y`, with C's results for zeros, infinities and a negative `x`. */
export const pow = /* @__PURE__ */ laneWise(
  'pow',
  ['f32', 'f32'],
  (x, y) => {
    const [base, exponent] = [bitsOf(x), bitsOf(y)];
    const [size, exponentSize] = [base.and(MAGNITUDE), exponent.and(MAGNITUDE)];
    // Past these bounds the result no longer changes.
    const bounded = clampSize(y, power(-40), power(32));
    const half = bounded.mul(0.5);
    const isWhole = bounded.floor().eq(bounded);
    const isOdd = isWhole.and(half.floor().ne(half));

    const isOrdinary = isPositiveFinite(size);
    const extreme = select(size.lt(ONE).eq(hasSign(exponent)), literalLike(size, INFINITY), 0);
    const result = select(isOrdinary, positivePower(size, bounded), extreme).or(
      select(isOdd, base.and(SIGN), 0),
    );
    const hasNoRealValue = hasSign(base).and(isOrdinary).and(isWhole.not());
    const isNan = size.max(exponentSize).gt(INFINITY).or(hasNoRealValue);
    const isOne = base.eq(ONE).or(exponentSize.eq(0));
    return floatOf(select(isOne, ONE, select(isNan, NAN, result)));
  },
  { names: ['x', 'y'], fast: 'nativePow' },
) as BinaryFloatFunction;
