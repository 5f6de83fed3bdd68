import { apply, select } from '../builder/value.ts';
import { polynomial, smallToFloat, wideQuotient, wideSum, type Wide } from './approximation.ts';
import {
  bitsOf,
  floatOf,
  FRACTION,
  hasSign,
  INFINITY,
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
  type Flag,
  type Float,
  type FloatFunction,
  type Word,
} from './lane-wise.ts';
import { reduceAngle } from './quadrant.ts';
import { RAISE, raised, RAISED_EXPONENT, RAISED_INFINITY, unraised } from './subnormals.ts';

// Each is in powers of `r^2`.
/** `(sin(r) / r - 1) / r^2` for |r| up to pi/4. */
const SIN = [-0.16666667, 0.008333379, -0.00019853086, 2.8329614e-6];
/** `(cos(r) - 1) / r^2` for |r| up to pi/4. */
const COS = [-0.5, 0.041666646, -0.0013887311, 2.4432558e-5];
/** `(atan(r) / r - 1) / r^2` for |r| up to 1/2. */
const ATAN = [-0.33333236, 0.19994293, -0.14175822, 0.101638965, -0.051389832];

const EIGHTH_TURN_HIGH = 0.7854004;
const EIGHTH_TURN_LOW = -2.2272275e-6;

/** The magnitude of an angle: whole quarter turns, and the sine and cosine of the rest. */
interface Turn {
  readonly quarters: Word;
  readonly sine: Wide;
  readonly cosine: Wide;
}

function turnOf(x: Float): Turn {
  const size = bitsOf(x).and(MAGNITUDE);
  const { quarters, high, low } = reduceAngle(select(size.lt(INFINITY), size.max(power(-13)), ONE));
  const square = high.mul(high);
  const drop = square.mul(polynomial(square, COS));
  const bend = high.mul(square).mul(polynomial(square, SIN));
  return {
    quarters,
    sine: { high, low: bend.add(low.add(low.mul(drop))) },
    cosine: { high: literalLike(x, 1), low: drop.sub(high.mul(low)) },
  };
}

function choose(condition: Flag, accept: Wide, reject: Wide): Wide {
  return {
    high: select(condition, accept.high, reject.high),
    low: select(condition, accept.low, reject.low),
  };
}

const isOdd = (quarters: Word): Flag => quarters.and(1).ne(0);

function sineBits({ sine, cosine }: Turn, quarters: Word): Word {
  const { high, low } = choose(isOdd(quarters), cosine, sine);
  return bitsOf(high.add(low)).xor(quarters.and(2).shl(30));
}

const ifFinite = (x: Float, result: Word): Float =>
  floatOf(select(bitsOf(x).and(MAGNITUDE).lt(INFINITY), result, NAN));

/** Extends a function that is `x` near zero from magnitudes to both signs. */
function oddFunction(x: Float, ofSize: Word): Float {
  const size = bitsOf(x).and(MAGNITUDE);
  const result = select(size.lt(power(-13)), size, ofSize);
  return ifFinite(x, result.xor(bitsOf(x).and(SIGN)));
}

export const sin = /* @__PURE__ */ laneWise(
  'sin',
  ['f32'],
  (x) => {
    const turn = turnOf(x);
    return oddFunction(x, sineBits(turn, turn.quarters));
  },
  { names: ['x'], fast: 'nativeSin' },
) as FloatFunction;

export const cos = /* @__PURE__ */ laneWise(
  'cos',
  ['f32'],
  (x) => {
    const turn = turnOf(x);
    return ifFinite(x, sineBits(turn, turn.quarters.add(1)));
  },
  { names: ['x'], fast: 'nativeCos' },
) as FloatFunction;

export const tan = /* @__PURE__ */ laneWise(
  'tan',
  ['f32'],
  (x) => {
    const { quarters, sine, cosine } = turnOf(x);
    const divisor = choose(isOdd(quarters), sine, cosine);
    const { high, low } = wideQuotient(
      choose(isOdd(quarters), cosine, sine),
      wideSum(divisor.high, divisor.low),
    );
    return oddFunction(x, bitsOf(high.add(low)).xor(quarters.shl(31)));
  },
  {
    names: ['x'],
    fast: (x: Float) => apply('nativeDiv', apply('nativeSin', x), apply('nativeCos', x)),
  },
) as FloatFunction;

/** The angle from the positive x axis to the point, between -pi and pi, with C's special cases. */
export const atan2 = /* @__PURE__ */ laneWise(
  'atan2',
  ['f32', 'f32'],
  (y, x) => {
    const [height, width] = [y, x].map((side) => raised(bitsOf(side).and(MAGNITUDE)));
    const [shorter, longer] = [height.min(width), height.max(width)];
    // The longer side is scaled to between 1 and 2. The shorter stops at 2^-32, below which the
    // angle is just their ratio, and is scaled the rest of the way afterwards.
    const gap = longer.and(RAISED_EXPONENT).sub(shorter.and(RAISED_EXPONENT));
    const applied = gap.min(32 << 23);
    const isFlat = shorter.eq(0).or(longer.eq(RAISED_INFINITY).and(gap.ne(0)));
    const a = floatOf(select(isFlat, 0, shorter.and(FRACTION).or(ONE).sub(applied)));
    const b = floatOf(longer.and(FRACTION).or(ONE));

    // Near the diagonal, the angle is measured from it.
    const isDiagonal = a.add(a).gt(b);
    const ratio = wideQuotient(
      select(isDiagonal, a.sub(b), a),
      wideSum(b, select(isDiagonal, a, 0)),
    );
    const r = ratio.high.add(ratio.low);
    const square = r.mul(r);
    const tail = ratio.low.add(r.mul(square).mul(polynomial(square, ATAN)));

    const [isSteep, isLeft] = [height.gt(width), hasSign(bitsOf(x))];
    const inQuadrant = select(isDiagonal, 1, select(isSteep, literalLike(gap, 2), 0));
    const eighths = select(isLeft, literalLike(gap, 4).sub(inQuadrant), inQuadrant);
    const direction = select(isSteep.ne(isLeft), literalLike(gap, SIGN), 0);
    const directed = (part: Float): Float => floatOf(bitsOf(part).xor(direction));
    const turned = smallToFloat(eighths);
    const angle = turned
      .mul(EIGHTH_TURN_HIGH)
      .add(directed(ratio.high))
      .add(turned.mul(EIGHTH_TURN_LOW).add(directed(tail)));

    // A further 2^-128 takes it to zero, as it does a flat angle.
    const rest = select(isFlat, 128 << 23, gap.sub(applied).min(128 << 23));
    const unscaled = bitsOf(angle).and(MAGNITUDE).max(power(-34)).add(RAISE);
    const size = unraised(unscaled.sub(select(eighths.eq(0), rest, 0)));
    return floatOf(select(longer.gt(RAISED_INFINITY), NAN, size.or(bitsOf(y).and(SIGN))));
  },
  { names: ['y', 'x'], fast: 'nativeAtan2' },
) as BinaryFloatFunction;
