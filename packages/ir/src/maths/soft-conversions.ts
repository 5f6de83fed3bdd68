/** Comparing, rounding and converting the bits of floats, from integer operations alone. */
import { apply, select } from '../builder/value.ts';
import type { Op } from '../ops.ts';
import { FRACTION, hasSign, INFINITY, MAGNITUDE, NAN, ONE, SIGN } from './float-bits.ts';
import { literalLike, type Flag, type Int, type Word } from './lane-wise.ts';
import { nearestFloat, unpack } from './soft-arithmetic.ts';

const HALF = 0x3f000000;
const TWO_TO_31 = 0x4f000000;
const TWO_TO_32 = 0x4f800000;

/** An integer that is ordered as the float is, with both zeros alike. */
function rank(bits: Word): Int {
  const signed = bits.bitcast('i32');
  return select(signed.lt(0), literalLike(signed, -SIGN).sub(signed), signed);
}

/** A NaN ranks beyond the infinities, so only the outer side of each operand needs testing. */
export function softCompare(op: Op, a: Word, b: Word): Flag {
  if (op === 'gt' || op === 'ge') return softCompare(op === 'gt' ? 'lt' : 'le', b, a);
  if (op === 'ne') return softCompare('eq', a, b).not();
  const [low, high] = [rank(a), rank(b)];
  const holds: Flag = apply(op, low, high);
  return holds.and(low.ge(-INFINITY)).and(high.le(INFINITY));
}

/** `floor`, `ceil`, `trunc` or `round`. */
export function softWhole(op: Op, bits: Word): Word {
  const size = bits.and(MAGNITUDE);
  const fraction = literalLike(bits, FRACTION).shr(size.shr(23).sub(127).min(23));
  let [carry, reachesOne] = [literalLike(bits, 0), size.lt(0)];
  if (op === 'round') {
    const odd = size.and(fraction.add(1)).min(fraction).min(1);
    [carry, reachesOne] = [fraction.shr(1).add(odd), size.gt(HALF)];
  } else if (op !== 'trunc') {
    const awayFromZero = op === 'floor' ? hasSign(bits) : hasSign(bits).not();
    [carry, reachesOne] = [select(awayFromZero, fraction, 0), awayFromZero.and(size.ne(0))];
  }
  const belowOne = select(reachesOne, literalLike(bits, ONE), 0);
  const whole = select(size.lt(ONE), belowOne, size.add(carry).and(fraction.not()));
  return select(size.gt(INFINITY), NAN, whole.or(bits.and(SIGN)));
}

export function softFromInteger(word: Word, signed: boolean): Word {
  if (!signed) return nearestFloat(word, 0);
  return nearestFloat(select(hasSign(word), word.neg(), word), 0).or(word.and(SIGN));
}

/** Converts to an integer, given a `truncate` that need only be right where `inRange` holds. */
export function saturate(bits: Word, signed: boolean, truncate: (inRange: Flag) => Word): Word {
  const size = signed ? bits.and(MAGNITUDE) : bits;
  const inRange = size.lt(signed ? TWO_TO_31 : TWO_TO_32);
  const bound = signed ? bits.shr(31).add(MAGNITUDE) : literalLike(bits, 0xffffffff);
  return select(inRange, truncate(inRange), select(size.gt(INFINITY), 0, bound));
}

export function softToInteger(bits: Word, signed: boolean): Word {
  return saturate(bits, signed, () => {
    const { significand, scale } = unpack(bits.and(MAGNITUDE));
    const [up, down] = [scale.max(0), scale.neg().clamp(0, 31)];
    const size = significand.shl(up.bitcast('u32')).shr(down.bitcast('u32'));
    return select(hasSign(bits), size.neg(), size);
  });
}
