/** Between two texels. Only 32-bit floats need the general arithmetic, whose code is long on a GPU. */
import { select } from '../builder/value.ts';
import { bitsOf, floatOf, INFINITY, NAN } from '../maths/float-bits.ts';
import { laneWise, type Float } from '../maths/lane-wise.ts';
import type { FormatInfo } from './formats.ts';

export type Mixer = (a: Float, b: Float, weight: Float) => Float;

const OPTIONS = { names: ['a', 'b', 'weight'] };

const between: Mixer = (a, b, weight) => a.add(b.sub(a).mul(weight));

/** A weight of zero leaves the other texel out, even if that is not finite. */
export const mixAny: Mixer = (a, b, weight) => select(weight.eq(0), a, between(a, b, weight));

/** These texels are multiples of 2^-43 and weights of 2^-25, so three rounds of this stay normal. */
const mixNormalised = /* @__PURE__ */ laneWise(
  'mixTexels',
  ['f32', 'f32', 'f32'],
  between,
  OPTIONS,
);

/** The same for half floats, whose infinities and NaN go round the arithmetic. */
const mixSmallFloats = /* @__PURE__ */ laneWise(
  'mixSmallFloats',
  ['f32', 'f32', 'f32'],
  (a, b, weight) => {
    const [first, second] = [bitsOf(a), select(bitsOf(weight).eq(0), bitsOf(a), bitsOf(b))];
    const [isFirstFinite, isSecondFinite] = [first, second].map((bits) =>
      bits.and(INFINITY).ne(INFINITY),
    );
    const areFinite = isFirstFinite.and(isSecondFinite);
    const [from, to] = [first, second].map((bits) => floatOf(select(areFinite, bits, 0)));
    const other = select(
      isFirstFinite,
      second,
      select(isSecondFinite.or(first.eq(second)), first, NAN),
    );
    return floatOf(select(areFinite, bitsOf(between(from, to, weight)), other));
  },
  OPTIONS,
);

export function mixerFor({ bits, encoding }: FormatInfo): Mixer {
  if (bits[0] === 32) return mixAny;
  return encoding.endsWith('norm') ? mixNormalised : mixSmallFloats;
}
