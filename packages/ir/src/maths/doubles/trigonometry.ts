/** The circular functions of doubles, and their inverses. */
import { select } from '../../builder/value.ts';
import { literalLike, type Flag, type Word } from '../lane-wise.ts';
import { oddFunction } from './exponential.ts';
import { either, hasSign, negatedIf, twoTo, withSignOf, type Double } from './exponents.ts';
import {
  choose,
  negated,
  orderedSum,
  pairOf,
  polynomial,
  quotient,
  rounded,
  squareRoot,
  sum,
  wholeProduct,
  type Pair,
} from './pairs.ts';
import { reduceAngle } from './quadrant.ts';

// Each is in powers of `r^2`.
/** `(sin(r) - r) / r^3` for |r| up to pi/4. */
const SIN = [
  -0.16666666666666666, 0.008333333333333331, -0.0001984126984126506, 2.755731921933435e-6,
  -2.5052106230775234e-8, 1.6058531353948204e-10, -7.586681496252475e-13,
];
/** `(cos(r) - 1 + r^2 / 2) / r^4` for |r| up to pi/4. */
const COS = [
  0.041666666666666664, -0.0013888888888887395, 2.4801587298762765e-5, -2.755731727021332e-7,
  2.0876145952384525e-9, -1.1382609660408365e-11,
];
/** `(atan(r) - r) / r^3` for |r| up to tan(pi/8). */
const ATAN = [
  -0.3333333333333333, 0.19999999999999804, -0.1428571428565962, 0.11111111105135144,
  -0.0909090875249078, 0.07692296345833015, -0.06666424361404927, 0.05878922970309668,
  -0.052304098866177415, 0.045513908032899016, -0.03456535729190067, 0.01627999005782057,
];

/** pi/4 in two parts. The first has 50 bits, so its multiples up to four are exact. */
const [EIGHTH_TURN_HIGH, EIGHTH_TURN_LOW] = [Math.PI / 4, 3.061616997868383e-17];

/** The magnitude of an angle: whole quarter turns, and the sine and cosine of the rest. */
interface Turn {
  readonly quarters: Word;
  readonly sine: Pair;
  readonly cosine: Pair;
}

function turnOf(x: Double): Turn {
  // An infinity becomes NaN, which takes the short way and stays NaN.
  const { quarters, high, low } = reduceAngle(x.abs().add(x.sub(x)));
  const square = high.mul(high);
  const level = orderedSum(literalLike(x, 1), square.mul(-0.5));
  const bend = high.mul(square).mul(polynomial(square, SIN));
  const lift = square.mul(square).mul(polynomial(square, COS));
  return {
    quarters,
    sine: orderedSum(high, bend.add(low.mul(level.high))),
    cosine: orderedSum(level.high, lift.sub(high.mul(low)).add(level.low)),
  };
}

const isOdd = (quarters: Word): Flag => quarters.and(1).ne(0);

const sineAfter = ({ sine, cosine }: Turn, quarters: Word): Double =>
  negatedIf(quarters.and(2).ne(0), select(isOdd(quarters), cosine.high, sine.high));

export function sin(x: Double): Double {
  const turn = turnOf(x);
  return oddFunction(x, sineAfter(turn, turn.quarters));
}

export function cos(x: Double): Double {
  const turn = turnOf(x);
  return sineAfter(turn, turn.quarters.add(1));
}

export function tan(x: Double): Double {
  const { quarters, sine, cosine } = turnOf(x);
  const isTurned = isOdd(quarters);
  const ratio = quotient(choose(isTurned, cosine, sine), choose(isTurned, sine, cosine));
  return oddFunction(x, negatedIf(isTurned, rounded(ratio)));
}

/** The angle of a point in the upper half plane. Its longer side is of moderate size. */
function angleOf(height: Pair, width: Pair, isLeft: Flag): Double {
  const isSteep = height.high.gt(width.high);
  const [shorter, longer] = [choose(isSteep, width, height), choose(isSteep, height, width)];
  // Near the diagonal, the angle is measured from it.
  const isDiagonal = shorter.high.gt(longer.high.mul(Math.SQRT2 - 1));
  const { high: r, low } = quotient(
    choose(isDiagonal, sum(shorter, negated(longer)), shorter),
    choose(isDiagonal, sum(longer, shorter), longer),
  );
  const square = r.mul(r);
  const tail = r
    .mul(square)
    .mul(polynomial(square, ATAN))
    .add(low.sub(low.mul(square)));

  const inQuadrant = select(isDiagonal, 1, either(r, isSteep, 2, 0));
  const eighths = select(isLeft, literalLike(r, 4).sub(inQuadrant), inQuadrant);
  const isBack = isSteep.ne(isLeft);
  const leading = orderedSum(eighths.mul(EIGHTH_TURN_HIGH), negatedIf(isBack, r));
  const rest = eighths.mul(EIGHTH_TURN_LOW).add(negatedIf(isBack, tail));
  return leading.high.add(leading.low.add(rest));
}

export function atan2(y: Double, x: Double): Double {
  const [height, width, isLeft] = [y.abs(), x.abs(), hasSign(x)];
  const longer = height.max(width);
  const factor = select(
    longer.gt(twoTo(500)),
    twoTo(-600),
    either(x, longer.lt(twoTo(-500)), twoTo(600), 1),
  );
  const [a, b] = [height, width].map((side) =>
    select(longer.eq(Infinity), either(x, side.eq(Infinity), 1, 0), side.mul(factor)),
  );
  const angle = angleOf(pairOf(a), pairOf(select(longer.eq(0), 1, b)), isLeft);
  // So small an angle is just the ratio, which scaling could have lost.
  const isFlat = isLeft.not().and(a.lt(b.mul(twoTo(-60))));
  const size = select(isFlat, height.div(width), angle);
  return select(x.ne(x).or(y.ne(y)), NaN, withSignOf(y, size));
}

export const atan = (x: Double): Double => atan2(x, literalLike(x, 1));

const otherLeg = (x: Double): Pair =>
  squareRoot(sum(pairOf(literalLike(x, 1)), negated(wholeProduct(x, x))));

export function asin(x: Double): Double {
  const size = x.abs();
  return oddFunction(x, angleOf(pairOf(size), otherLeg(x), size.lt(0)));
}

export const acos = (x: Double): Double => angleOf(otherLeg(x), pairOf(x.abs()), x.lt(0));
