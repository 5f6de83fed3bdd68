import { breakLoop, loop, variable, when } from '../builder/control.ts';
import { select } from '../builder/value.ts';
import { bitsOf, floatOf, MAGNITUDE, NAN, power, SIGN, significandOf } from './float-bits.ts';
import { laneWise, type BinaryFloatFunction, type Float } from './lane-wise.ts';
import { raised, RAISED_EXPONENT, RAISED_INFINITY, unraised } from './subnormals.ts';

/** What a word has room for above a significand. */
const BITS_PER_ROUND = 8;

/** JavaScript's `%`, which is exact: a long division of the significands. */
export const floatRemainder = /* @__PURE__ */ laneWise(
  'remainder',
  ['f32', 'f32'],
  (x, y) => {
    const [dividend, divisor] = [x, y].map((side) => raised(bitsOf(side).and(MAGNITUDE)));
    const isNan = dividend.ge(RAISED_INFINITY).or(divisor.sub(1).ge(RAISED_INFINITY));
    const isSmaller = dividend.lt(divisor);
    const places = variable(
      select(isNan.or(isSmaller), 0, dividend.shr(23).sub(divisor.shr(23))),
      'places',
    );
    const rest = variable(significandOf(dividend), 'rest');
    const modulus = significandOf(divisor);
    loop(() => {
      const taken = places.min(BITS_PER_ROUND);
      rest.set(rest.shl(taken).rem(modulus));
      places.set(places.sub(taken));
      when(
        places
          .lanes()
          .reduce((a, b) => a.or(b))
          .eq(0),
        breakLoop,
      );
    });
    const scaled = bitsOf(rest.bitcast('i32').to('f32'))
      .sub(power(23))
      .add(divisor.and(RAISED_EXPONENT));
    const size = unraised(select(isSmaller, dividend, select(rest.eq(0).or(isNan), 0, scaled)));
    return floatOf(select(isNan, NAN, size.or(bitsOf(x).and(SIGN))));
  },
  { names: ['x', 'y'], fast: (x: Float, y: Float) => x.sub(y.mul(x.div(y).trunc())) },
) as BinaryFloatFunction;
