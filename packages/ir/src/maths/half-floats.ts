import { u32x2 } from '../builder/constructors.ts';
import { fn } from '../builder/function.ts';
import { select, type Value } from '../builder/value.ts';
import { smallToFloat } from './approximation.ts';
import {
  bitsOf,
  floatOf,
  FRACTION,
  INFINITY,
  MAGNITUDE,
  NAN,
  power,
  SMALLEST_NORMAL,
} from './float-bits.ts';
import { literalLike, type Float, type Word } from './lane-wise.ts';

const HALF_SIGN = 0x8000;
const HALF_INFINITY = 0x7c00;
const HALF_NAN = 0x7e00;
const HALF_SMALLEST_NORMAL = 0x400;
/** What separates the two formats' exponent biases, in a float's bits. */
const REBIAS = 112 << 23;

function toHalf(x: Float): Word {
  const bits = bitsOf(x);
  const size = bits.and(MAGNITUDE);
  const isNormal = size.ge(power(-14));
  const wide = select(isNormal, size.sub(REBIAS), size.and(FRACTION).or(SMALLEST_NORMAL));
  const dropped = size.shr(23).clamp(100, 113).neg().add(126);
  const belowHalfway = literalLike(bits, 1).shl(dropped.sub(1)).sub(1);
  const rounded = wide.add(belowHalfway).add(wide.shr(dropped).and(1)).shr(dropped);
  const signed = rounded.min(HALF_INFINITY).or(bits.shr(16).and(HALF_SIGN));
  return select(size.gt(INFINITY), HALF_NAN, signed);
}

function fromHalf(half: Word): Float {
  const size = half.and(HALF_SIGN - 1);
  const subnormal = bitsOf(smallToFloat(size).mul(1 / 0x1000000));
  const finite = select(size.lt(HALF_SMALLEST_NORMAL), subnormal, size.shl(13).add(REBIAS));
  const signed = select(size.eq(HALF_INFINITY), INFINITY, finite).or(half.and(HALF_SIGN).shl(16));
  return floatOf(select(size.gt(HALF_INFINITY), NAN, signed));
}

/** Rounds two floats to the nearest IEEE half floats, with `x` in the low 16 bits. */
export const packHalves = /* @__PURE__ */ fn(
  'packHalves',
  ['f32x2'],
  (pair) => {
    const halves = toHalf(pair as Value as Float) as Value as Value<'u32x2'>;
    return halves.x.or(halves.y.shl(16));
  },
  { names: ['pair'], normalFloats: true },
);

/** The two half floats in a word, with the low 16 bits as `x`. */
export const unpackHalves = /* @__PURE__ */ fn(
  'unpackHalves',
  ['u32'],
  (word) => fromHalf(u32x2(word, word.shr(16)) as Value as Word) as Value as Value<'f32x2'>,
  { names: ['word'], normalFloats: true },
);
