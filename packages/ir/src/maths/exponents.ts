/** Takes floats apart and puts them together, on their bits. */
import { coerce, select, Value, type Like } from '../builder/value.ts';
import { lanesOf, scalarOf, vectorOf, type AnyFloat, type WithScalar } from '../types.ts';
import { alike, FLOATS, inline } from './arguments.ts';
import {
  bitsOf,
  floatOf,
  FRACTION,
  isPositiveFinite,
  MAGNITUDE,
  power,
  SIGN,
} from './float-bits.ts';
import { narrow } from '../narrow-types.ts';
import type { Flag, Float, Int, Word } from './lane-wise.ts';
import { onDoubles } from './overloads.ts';
import { raised, RAISED_BINADES, unraised } from './subnormals.ts';

/** Scaling leaves a zero, an infinity or a NaN as it is. */
const isScalable = (bits: Word): Flag => isPositiveFinite(bits.and(MAGNITUDE));

/** A fraction of magnitude from 1/2 up to 1, and its power of two. */
export const frexp: <T extends AnyFloat>(
  x: Value<T>,
) => { fract: Value<T>; exp: Value<WithScalar<T, 'i32'>> } = /* @__PURE__ */ inline(
  'frexp',
  (x) => {
    const bits = bitsOf(x);
    const size = raised(bits.and(MAGNITUDE));
    const fraction = size.and(FRACTION).or(power(-1)).or(bits.and(SIGN));
    return {
      fract: select(isScalable(bits), floatOf(fraction), x),
      exp: select(isScalable(bits), size.shr(23).sub(126 + RAISED_BINADES), 0).to('i32'),
    };
  },
);

/** `x * 2^exponent`, which rounds only once. */
export function ldexp<T extends AnyFloat = 'f32'>(
  x: Value<T> | number,
  exponent: NoInfer<Like<WithScalar<T, 'i32'>>>,
): Value<T>;
export function ldexp(given: Value | number, exponent: Value | number | boolean): Value {
  const rounded = narrow.onHalves?.((x: Float) => ldexp(x, exponent as Int), [given]);
  if (rounded) return rounded as Value;
  const lanes = exponent instanceof Value ? lanesOf(exponent.type) : 1;
  const scalar = given instanceof Value ? scalarOf(given.type) : 'f32';
  const [x] = alike(
    'ldexp',
    [given, ...(lanes > 1 ? [coerce(vectorOf(scalar, lanes), 0)] : [])],
    FLOATS,
  );
  const shift = coerce(vectorOf('i32', lanesOf(x.type)), exponent) as Int;
  const double = onDoubles('ldexp', [x, shift]);
  if (double) return double;
  const bits = bitsOf(x);
  const size = raised(bits.and(MAGNITUDE));
  const sum = size.shr(23).to('i32').add(shift.clamp(-300, 300));
  const scaled = unraised(size.and(FRACTION).or(sum.clamp(1, 511).to('u32').shl(23)));
  return select(isScalable(bits), floatOf(scaled.or(bits.and(SIGN))), x);
}
