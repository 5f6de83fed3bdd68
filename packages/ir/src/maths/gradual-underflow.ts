/**
 * IEEE 754 sums and products on hardware that may flush subnormals. Tiny operands are raised, so
 * that the hardware still does the rounding, at a third of the cost of soft float.
 */
import { apply, select } from '../builder/value.ts';
import {
  bitsOf,
  floatOf,
  INFINITY,
  MAGNITUDE,
  power,
  SIGN,
  significandOf,
  SMALLEST_NORMAL,
} from './float-bits.ts';
import { laneWise, type Float, type Word } from './lane-wise.ts';
import { PIVOT, raised, RAISED_BINADES, subnormalPart, unraised } from './subnormals.ts';

/** A sum with a float of at least 2 to this power is never subnormal, nor changed by one. */
export const ABSORBING_EXPONENT = -100;
/** Half the distance between raised subnormals. */
const RAISED_HALF_STEP = power(RAISED_BINADES - 150);

const opaque = (x: Float): Float => apply('opaque', x);

function sum(a: Float, b: Float): Float {
  const sizes = [a, b].map((x) => bitsOf(x).and(MAGNITUDE));
  const [left, right] = [a, b].map((x, k) => floatOf(raised(sizes[k]).or(bitsOf(x).and(SIGN))));
  const total = bitsOf(left.add(right));
  const tiny = unraised(total.and(MAGNITUDE)).or(total.and(SIGN));
  const isTiny = sizes[0].max(sizes[1]).lt(power(ABSORBING_EXPONENT));
  return floatOf(select(isTiny, tiny, bitsOf(opaque(a.add(b)))));
}

/** What the exact product has beyond `rounded`, as a signed number of its own last bits. */
function productError(a: Word, b: Word, rounded: Word): Word {
  const hasCarried = a.xor(b).xor(rounded).and(SMALLEST_NORMAL).eq(0);
  return significandOf(a)
    .mul(significandOf(b))
    .sub(select(hasCarried, rounded.shl(24), rounded.shl(23)));
}

/** `unraised` for a product that was rounded once already, and so may only seem to lie halfway. */
function unraisedProduct(rounded: Word, error: Word): Word {
  const part = subnormalPart(rounded);
  const pivoted = opaque(part.add(PIVOT));
  const lost = bitsOf(part.sub(opaque(pivoted.sub(PIVOT))));
  const wentWrongWay = lost.eq(error.and(SIGN).or(RAISED_HALF_STEP)).and(error.ne(0));
  const step = error.bitcast('i32').shr(31).or(1).bitcast('u32');
  return unraised(rounded, pivoted).add(select(wentWrongWay, step, 0));
}

function product(a: Float, b: Float): Float {
  const [sizeA, sizeB] = [a, b].map((x) => bitsOf(x).and(MAGNITUDE));
  const [smaller, larger] = [sizeA.min(sizeB), sizeA.max(sizeB)];
  const isTiny = smaller.lt(power(-63));
  const factor = select(isTiny, raised(smaller), smaller);
  const rounded = bitsOf(opaque(floatOf(factor).mul(floatOf(larger))));
  const tiny = unraisedProduct(rounded, productError(factor, larger, rounded));
  const size = select(isTiny.and(rounded.lt(INFINITY)), tiny, rounded);
  return floatOf(size.or(bitsOf(a).xor(bitsOf(b)).and(SIGN)));
}

const OPTIONS = { guarded: true };

export const gradualAdd = /* @__PURE__ */ laneWise('gradualAdd', ['f32', 'f32'], sum, OPTIONS);
export const gradualMul = /* @__PURE__ */ laneWise('gradualMul', ['f32', 'f32'], product, OPTIONS);
