/** IEEE 754 arithmetic on the bits of floats, from integer operations alone. */
import { select } from '../builder/value.ts';
import { addFlag, INFINITY, MAGNITUDE, NAN, SIGN } from './float-bits.ts';
import { laneWise, literalLike, type Flag, type Int, type Word } from './lane-wise.ts';

/** The number `significand * 2^scale`. */
interface Unpacked {
  readonly significand: Word;
  readonly scale: Int;
}

export function unpack(magnitude: Word): Unpacked {
  const exponent = magnitude.shr(23).max(1);
  return {
    significand: magnitude.sub(exponent.sub(1).shl(23)),
    scale: exponent.bitcast('i32').sub(150),
  };
}

/** With 24 significant bits, even for a subnormal. */
function unpackNormalised(magnitude: Word): Unpacked {
  const { significand, scale } = unpack(magnitude);
  const shift = significand.leadingZeros().sub(8);
  return { significand: significand.shl(shift), scale: scale.sub(shift.bitcast('i32')) };
}

/** Marks in the lowest bit that something was lost below it, which is all that rounding needs. */
const withSticky = (kept: Word, lost: Word): Word => kept.or(lost.min(1));

/** The bits of the float nearest to `significand * 2^scale`. */
export const nearestFloat = /* @__PURE__ */ laneWise(
  'nearestFloat',
  ['u32', 'i32'],
  (significand, scale) => {
    const zeros = significand.leadingZeros();
    const aligned = significand.shl(zeros);
    // One below the stored exponent, as the significand's leading bit is added to it.
    const exponent = scale.sub(zeros.bitcast('i32')).add(157);
    const dropped = exponent.neg().max(0).bitcast('u32').add(8);
    const kept = aligned.shr(1).shr(dropped.sub(1));
    const rest = aligned.shl(dropped.neg());
    const truncated = exponent.clamp(0, 254).bitcast('u32').shl(23).add(kept);
    const rounded = addFlag(truncated, rest.or(kept.and(1)).gt(SIGN)).min(INFINITY);
    return select(significand.eq(0).or(dropped.gt(32)), 0, rounded);
  },
  { names: ['significand', 'scale'] },
);

export const softAdd = /* @__PURE__ */ laneWise('softAdd', ['u32', 'u32'], (a, b) => {
  const [sizeA, sizeB] = [a.and(MAGNITUDE), b.and(MAGNITUDE)];
  const [largest, smallest] = [sizeA.max(sizeB), sizeA.min(sizeB)];
  const [large, small] = [unpack(largest), unpack(smallest)];
  const gap = large.scale.sub(small.scale).min(31).bitcast('u32');
  const widened = small.significand.shl(7);
  const shifted = widened.shr(gap);
  const addend = withSticky(shifted, widened.xor(shifted.shl(gap)));
  const opposed = a.xor(b).ge(SIGN);
  const sum = large.significand.shl(7).add(select(opposed, addend.neg(), addend));
  const sign = select(sum.eq(0), a.and(b), select(sizeA.ge(sizeB), a, b)).and(SIGN);
  const size = select(largest.eq(INFINITY), INFINITY, nearestFloat(sum, large.scale.sub(7)));
  return select(largest.gt(INFINITY).or(opposed.and(smallest.eq(INFINITY))), NAN, size.or(sign));
});

/** A product or quotient of `a` and `b`. One that should be both zero and infinite is NaN. */
export function signedResult(a: Word, b: Word, size: Word, isZero: Flag, isInfinite: Flag): Word {
  const hasNan = a.and(MAGNITUDE).max(b.and(MAGNITUDE)).gt(INFINITY);
  const bounded = select(isInfinite, INFINITY, select(isZero, 0, size));
  return select(hasNan.or(isZero.and(isInfinite)), NAN, bounded.or(a.xor(b).and(SIGN)));
}

export const softMul = /* @__PURE__ */ laneWise('softMul', ['u32', 'u32'], (a, b) => {
  const [sizeA, sizeB] = [a.and(MAGNITUDE), b.and(MAGNITUDE)];
  const [x, y] = [unpackNormalised(sizeA), unpackNormalised(sizeB)];
  const [left, right] = [x.significand.shl(8), y.significand.shl(8)];
  const product = withSticky(left.mulHigh(right), left.mul(right));
  const size = nearestFloat(product, x.scale.add(y.scale).add(16));
  return signedResult(a, b, size, sizeA.min(sizeB).eq(0), sizeA.max(sizeB).eq(INFINITY));
});

export const softDiv = /* @__PURE__ */ laneWise('softDiv', ['u32', 'u32'], (a, b) => {
  const [sizeA, sizeB] = [a.and(MAGNITUDE), b.and(MAGNITUDE)];
  const [x, y] = [unpackNormalised(sizeA), unpackNormalised(sizeB)];
  let [quotient, rest] = [literalLike(a, 0), x.significand];
  for (const bits of [7, 8, 8, 8]) {
    const dividend = rest.shl(bits);
    const digit = dividend.div(y.significand);
    quotient = quotient.shl(bits).or(digit);
    rest = dividend.sub(digit.mul(y.significand));
  }
  const size = nearestFloat(withSticky(quotient, rest), x.scale.sub(y.scale).sub(31));
  const isZero = sizeA.eq(0).or(sizeB.eq(INFINITY));
  return signedResult(a, b, size, isZero, sizeB.eq(0).or(sizeA.eq(INFINITY)));
});

export const softSqrt = /* @__PURE__ */ laneWise('softSqrt', ['u32'], (a) => {
  const { significand, scale } = unpackNormalised(a.and(MAGNITUDE));
  const radicand = significand.shl(scale.and(1).bitcast('u32'));
  let [root, rest] = [literalLike(a, 0), literalLike(a, 0)];
  // One bit of the root for each pair of bits in `radicand * 2^26`.
  for (let position = 24; position >= -26; position -= 2) {
    rest = position >= 0 ? rest.shl(2).or(radicand.shr(position).and(3)) : rest.shl(2);
    const trial = root.shl(2).or(1);
    const fits = rest.ge(trial);
    rest = select(fits, rest.sub(trial), rest);
    root = addFlag(root.shl(1), fits);
  }
  const size = nearestFloat(withSticky(root.shl(1), rest), scale.shr(1).sub(14));
  const isOwnRoot = a.and(MAGNITUDE).eq(0).or(a.eq(INFINITY));
  return select(isOwnRoot, a, select(a.gt(INFINITY), NAN, size));
});
