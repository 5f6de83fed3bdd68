/** The functions of WGSL that the IR's exact maths lacks, made from those that it has. */
import {
  atan2,
  coerce,
  exp,
  log,
  raised,
  RAISED_BINADES,
  select,
  unraised,
  type Value,
} from '@isobit/ir';
import type { Float, Word } from './table.ts';

const SIGN = 0x80000000;
const MAGNITUDE = 0x7fffffff;
const EXPONENT = 0x7f800000;
const FRACTION = 0x007fffff;
/** Past this, `1` is lost beside `x * x`. */
const LARGE = 4096;

export const like = <V extends Float | Word>(model: V, literal: number): V =>
  coerce(model.type, literal) as V;

function withSignOf(x: Float, size: Float): Float {
  return size.bitcast('u32').or(x.bitcast('u32').and(SIGN)).bitcast('f32');
}

/** `log(1 + x)`, which keeps its digits for a small `x`. */
function logOnePlus(x: Float): Float {
  const sum = x.add(1);
  const isLost = sum.eq(1);
  const kept = select(isLost, 1, sum.sub(1));
  return select(isLost, x, log(sum).mul(x.div(kept)));
}

const otherLeg = (x: Float): Float => like(x, 1).sub(x).mul(x.add(1)).sqrt();

export const asin = (x: Float): Float => atan2(x, otherLeg(x));
export const acos = (x: Float): Float => atan2(otherLeg(x), x);
export const atan = (x: Float): Float => atan2(x, 1);

/** `e^|x| / 2`, and `e^-|x| / 2` while that matters. The first is finite wherever `cosh` is. */
function halfExponentials(x: Float): [Float, Float] {
  const size = x.abs();
  const isHuge = size.gt(88);
  const half = exp(select(isHuge, size.sub(1), size)).mul(select(isHuge, like(x, Math.E / 2), 0.5));
  return [half, like(x, 0.25).div(half.min(1e9))];
}

export function cosh(x: Float): Float {
  const [rising, falling] = halfExponentials(x);
  return rising.add(falling);
}

export function sinh(x: Float): Float {
  const [rising, falling] = halfExponentials(x);
  const near = x.abs().clamp(1e-5, 1);
  const square = near.mul(near);
  const series = [72, 42, 20, 6].reduce(
    (sum, n) =>
      sum
        .mul(square)
        .mul(1 / n)
        .add(1),
    like(x, 1),
  );
  return select(x.abs().lt(1), x.mul(series), withSignOf(x, rising.sub(falling)));
}

export function asinh(x: Float): Float {
  const size = x.abs();
  const near = size.clamp(1 / LARGE, LARGE);
  const square = near.mul(near);
  const moderate = logOnePlus(near.add(square.div(square.add(1).sqrt().add(1))));
  const large = log(size.max(1)).add(Math.LN2);
  return withSignOf(x, select(size.gt(LARGE), large, select(size.lt(1 / LARGE), size, moderate)));
}

export function acosh(x: Float): Float {
  const over = x.min(LARGE).sub(1);
  const moderate = logOnePlus(over.add(over.mul(over.add(2)).sqrt()));
  return select(x.gt(LARGE), log(x).add(Math.LN2), moderate);
}

export function atanh(x: Float): Float {
  const size = x.abs();
  return withSignOf(x, logOnePlus(size.add(size).div(like(x, 1).sub(size))).mul(0.5));
}

/** Whether scaling leaves these bits as they are: a zero, an infinity or a NaN. */
const isUnscalable = (bits: Word): Value<'bool'> =>
  bits
    .and(MAGNITUDE)
    .sub(1)
    .ge(EXPONENT - 1);

/** A fraction from 1/2 up to 1, and its power of two. */
export function frexp(x: Float): [fraction: Float, exponent: Word] {
  const bits = x.bitcast('u32');
  const size = raised(bits.and(MAGNITUDE));
  const fraction = size.and(FRACTION).or(0x3f000000).or(bits.and(SIGN));
  return [
    select(isUnscalable(bits), x, fraction.bitcast('f32')),
    select(isUnscalable(bits), 0, size.shr(23).sub(126 + RAISED_BINADES)),
  ];
}

/** `x * 2^exponent`, on the bits, so that it rounds only once. */
export function ldexp(x: Float, exponent: Word): Float {
  const bits = x.bitcast('u32');
  const size = raised(bits.and(MAGNITUDE));
  const sum = size.shr(23).to('i32').add(exponent.to('i32').clamp(-300, 300));
  const scaled = unraised(size.and(FRACTION).or(sum.clamp(1, 511).to('u32').shl(23)));
  return select(isUnscalable(bits), x, scaled.or(bits.and(SIGN)).bitcast('f32'));
}
