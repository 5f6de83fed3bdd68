import { apply, select } from '../builder/value.ts';
import { roughReciprocal } from './approximation.ts';
import {
  bitsOf,
  floatOf,
  FRACTION,
  INFINITY,
  isPositiveFinite,
  MAGNITUDE,
  NAN,
  ONE,
  SIGN,
  SMALLEST_NORMAL,
} from './float-bits.ts';
import { laneWise, literalLike, type Float, type FloatFunction } from './lane-wise.ts';
import { RAISE, raised, RAISED_EXPONENT, unraised } from './subnormals.ts';

/** `1 / sqrt(x)`. */
export const rsqrt = /* @__PURE__ */ laneWise(
  'rsqrt',
  ['f32'],
  (input) => {
    const bits = bitsOf(input);
    const isOrdinary = isPositiveFinite(bits);
    const isSubnormal = bits.lt(SMALLEST_NORMAL);
    const safe = select(isSubnormal, raised(bits), bits.min(INFINITY - 1));
    const x = floatOf(safe);
    // The guess and the first step are tuned together, and leave an error of 0.09%.
    const guess = floatOf(literalLike(bits, 0x5f0b4000).sub(safe.shr(1)));
    const rough = guess.mul(literalLike(x, 1.891).sub(x.mul(guess).mul(guess)));
    const error = literalLike(x, 1).sub(x.mul(rough).mul(rough));
    const root = rough.add(rough.mul(error).mul(error.mul(0.375).add(0.5)));
    const special = select(
      bits.and(MAGNITUDE).eq(0),
      bits.and(SIGN).or(INFINITY),
      select(bits.eq(INFINITY), literalLike(bits, 0), NAN),
    );
    const size = bitsOf(root).add(select(isSubnormal, literalLike(bits, RAISE / 2), 0));
    return floatOf(select(isOrdinary, size, special));
  },
  { names: ['x'], fast: 'nativeRsqrt' },
) as FloatFunction;

/** `1 / x`. It is not correctly rounded, and on a GPU costs less than a division. */
export const reciprocal = /* @__PURE__ */ laneWise(
  'reciprocal',
  ['f32'],
  (x) => {
    const bits = bitsOf(x);
    const size = bits.and(MAGNITUDE);
    const wide = raised(size);
    const significand = floatOf(wide.and(FRACTION).or(ONE));
    const rough = roughReciprocal(significand);
    const error = literalLike(x, 1).sub(significand.mul(rough));
    const inverse = rough.add(rough.mul(error.add(error.mul(error))));
    // The inverse of a raised zero is infinite by itself.
    const scaled = unraised(
      bitsOf(inverse)
        .add(ONE + 2 * RAISE)
        .sub(wide.and(RAISED_EXPONENT)),
    );
    const signed = select(size.eq(INFINITY), 0, scaled).or(bits.and(SIGN));
    return floatOf(select(size.gt(INFINITY), NAN, signed));
  },
  { names: ['x'], fast: (x: Float) => apply('nativeDiv', literalLike(x, 1), x) },
) as FloatFunction;
