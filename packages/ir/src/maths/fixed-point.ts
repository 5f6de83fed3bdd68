import { i32, u32, u32x2 } from '../builder/constructors.ts';
import { fn } from '../builder/function.ts';
import { select, type Value } from '../builder/value.ts';
import { INFINITY, NAN, SIGN } from './float-bits.ts';
import type { Word } from './lane-wise.ts';
import { add64 } from './wide-integers.ts';

/** The low word and the high word. */
type Wide = Value<'u32x2'>;

const NOT_FINITE = 255;

/** Subnormals share the scale of the smallest normals. */
const exponentOf = (bits: Word): Word => bits.shr(23).and(0xff).max(1);

function negatedIf(isNegative: Value<'bool'>, wide: Wide): Wide {
  return select(isNegative, add64(wide.not(), u32x2(1, 0)), wide);
}

/** By fewer than 64 places. */
function shiftedLeft({ x: low, y: high }: Wide, places: Word): Wide {
  const [moved, spilled] = [low.shl(places), low.shr(1).shr(places.not())];
  return select(places.lt(32), u32x2(moved, high.shl(places).or(spilled)), u32x2(0, moved));
}

/** Under an infinite peak, the two words count the addends that pull up and down. NaN does both. */
function pullOf(bits: Word): Wide {
  const isNan = bits.and(SIGN - 1).gt(INFINITY);
  return u32x2(u32(isNan.or(bits.eq(INFINITY))), u32(isNan.or(bits.eq(SIGN + INFINITY))));
}

/** Addends with the exponent `peak` come to less than 2^precision. Halves round away from zero. */
const toFixed = /* @__PURE__ */ fn(
  'toFixed',
  [u32, u32, u32],
  (bits, peak, precision) => {
    const significand = bits
      .and(0x7fffff)
      .or(bits.and(INFINITY).min(0x800000))
      .named('significand');
    const places = exponentOf(bits).add(precision).sub(peak).sub(24).bitcast(i32).named('places');
    const dropped = places.neg().clamp(0, 31).bitcast(u32).named('dropped');
    const rounded = significand.add(u32(1).shl(dropped).shr(1)).shr(dropped).named('rounded');
    const magnitude = shiftedLeft(u32x2(rounded, 0), places.max(0).bitcast(u32));
    return select(peak.eq(NOT_FINITE), pullOf(bits), negatedIf(bits.ge(SIGN), magnitude));
  },
  { names: ['bits', 'peak', 'precision'] },
);

/** The nearest float's bits, with halves going to the even neighbour. */
function fromFixed(sum: Wide, peak: Word, precision: Word): Word {
  const magnitude = negatedIf(sum.y.ge(SIGN), sum).named('magnitude');
  const lowZeros = select(magnitude.y.eq(0), magnitude.x.leadingZeros(), 0);
  const zeros = magnitude.y.leadingZeros().add(lowZeros).named('zeros');
  const aligned = shiftedLeft(magnitude, zeros);
  const top = aligned.y.or(aligned.x.min(1)).named('top');
  const exponent = peak.add(64).sub(zeros).sub(precision).bitcast(i32).named('exponent');
  const normal = exponent.max(1);
  const dropped = normal.sub(exponent).add(8).bitcast(u32).named('dropped');
  const kept = top.shr(dropped).named('kept');
  const roundsUp = top.shl(dropped.neg()).or(kept.and(1)).gt(SIGN).named('roundsUp');
  const finite = normal.bitcast(u32).sub(1).shl(23).add(kept).add(u32(roundsUp)).min(INFINITY);
  const signed = select(zeros.eq(64), 0, finite.or(sum.y.and(SIGN)));
  const infinite = select(sum.y.eq(0), INFINITY, select(sum.x.eq(0), u32(SIGN + INFINITY), NAN));
  return select(peak.eq(NOT_FINITE), infinite, signed);
}

/**
 * The parts of a float sum with no order. Addends are rounded to 64-bit integers on the scale of the
 * largest, summed exactly with `add64`, and rounded to a float once. Floats go in and out as bits.
 */
export const fixedPoint: {
  /** The greatest of these among the addends is the sum's `peak`. It is never zero. */
  exponentOf(bits: Value<'u32'>): Value<'u32'>;
  /** `precision` is 63 less the binary digits in the number of further addends. */
  from(bits: Value<'u32'>, peak: Value<'u32'>, precision: Value<'u32'>): Value<'u32x2'>;
  toBits(sum: Value<'u32x2'>, peak: Value<'u32'>, precision: Value<'u32'>): Value<'u32'>;
} = { exponentOf, from: toFixed, toBits: fromFixed };
