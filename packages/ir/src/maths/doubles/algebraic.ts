/** Roots, lengths and remainders of doubles. */
import { breakLoop, loop, variable, when } from '../../builder/control.ts';
import { select } from '../../builder/value.ts';
import { literalLike } from '../lane-wise.ts';
import {
  exponentOf,
  isPositiveFinite,
  ldexp,
  powerOfTwo,
  split,
  twoTo,
  withSignOf,
  type Double,
} from './exponents.ts';
import { pairOf, product, sum, wholeProduct } from './pairs.ts';

export const reciprocal = (x: Double): Double => literalLike(x, 1).div(x);
export const rsqrt = (x: Double): Double => reciprocal(x.sqrt());

export function cbrt(x: Double): Double {
  const { significand, exponent } = split(x.abs());
  // The bias keeps the division's operand positive, so that it rounds down.
  const third = exponent.add(1200).div(3).sub(400);
  const cube = significand.mul(powerOfTwo(exponent.sub(third.mul(3))));
  // A line is within 6% from 1 to 8. Halley's step triples the digits, and Newton's doubles them.
  let root = cube.mul(0.1452).add(0.9121);
  for (let step = 0; step < 2; step++) {
    const guess = root.mul(root).mul(root);
    root = root.mul(guess.add(cube.mul(2)).div(guess.mul(2).add(cube)));
  }
  const square = wholeProduct(root, root);
  const { high, low } = product(square, pairOf(root));
  const size = root.sub(high.sub(cube).add(low).div(square.high.mul(3))).mul(powerOfTwo(third));
  return select(isPositiveFinite(x.abs()), withSignOf(x, size), x.trunc());
}

/** `sqrt(dot(v, v))`, scaled so that the squares neither overflow nor underflow. */
export function length(v: Double): Double {
  const sizes = v.abs().lanes();
  const largest = sizes.reduce((most, size) => most.max(size));
  const exponent = exponentOf(largest).clamp(-1000, 1000);
  const squares = sizes
    .map((size) => size.mul(powerOfTwo(exponent.neg())))
    .map((size) => wholeProduct(size, size));
  const root = squares.reduce(sum).high.sqrt().mul(powerOfTwo(exponent));
  return select(
    largest.lt(Infinity),
    root,
    sizes.reduce((total, size) => total.add(size)),
  );
}

/** A quotient of this many bits is at most one out when doubles estimate it. */
const BITS_PER_ROUND = 50;

/** A long division of the significands, whose remainders are exact in wrapping integers. */
export function remainder(x: Double, y: Double): Double {
  const [dividend, divisor] = [x, y].map((side) => split(side.abs()));
  const isNan = x.abs().lt(Infinity).and(y.abs().gt(0)).not();
  const isSmaller = x.abs().lt(y.abs());
  const gap = dividend.exponent.sub(divisor.exponent);
  const places = variable(select(isNan.or(isSmaller), 0, gap), 'places');
  const rest = variable(dividend.significand.mul(twoTo(52)), 'rest');
  const modulus = divisor.significand.mul(twoTo(52));
  loop(() => {
    const taken = places.min(BITS_PER_ROUND);
    const times = rest.mul(powerOfTwo(taken)).div(modulus).trunc().to('i64');
    const left = rest
      .to('i64')
      .shl(taken.to('i64'))
      .sub(times.mul(modulus.to('i64')))
      .to('f64');
    rest.set(select(left.lt(0), left.add(modulus), left));
    places.set(places.sub(taken));
    const waiting = places.lanes().reduce((a, b) => a.or(b));
    when(waiting.eq(0), breakLoop);
  });
  const size = ldexp(rest.get(), divisor.exponent.sub(52));
  return select(isNan, NaN, select(isSmaller, x, withSignOf(x, size)));
}
