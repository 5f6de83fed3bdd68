/** From a coordinate along one axis to the texels round it. */
import { i32x2 } from '../builder/constructors.ts';
import { fn } from '../builder/function.ts';
import { select } from '../builder/value.ts';
import { variants } from '../builder/variants.ts';
import { smallToFloat } from '../maths/approximation.ts';
import { bitsOf, floatOf, INFINITY, MAGNITUDE, power, SIGN } from '../maths/float-bits.ts';
import type { Flag, Float, Int, Word } from '../maths/lane-wise.ts';
import type { AddressMode } from './interface.ts';

export const LEAST_OFFSET = -8;
export const MOST_OFFSET = 7;
/** No offset brings a texel this far outside back in. */
const MARGIN = 16;

/** The first of two texels, before any wrapping, and the weight of the second. */
export interface Footprint {
  readonly first: Int;
  readonly weight: Float;
}

/** NaN and what is tiny become zero, and what is huge an even whole number, so all that follows is normal. */
function tamed(coordinate: Float): Float {
  const bits = bitsOf(coordinate);
  const size = bits.and(MAGNITUDE);
  const matters = size.ge(power(-40)).and(size.le(INFINITY));
  return floatOf(select(matters, size.min(power(24)).or(bits.and(SIGN)), 0));
}

const IN_TEXELS: Record<AddressMode, (at: Float, side: Float) => Float> = {
  'clamp-to-edge': (at, side) => at.mul(side).clamp(-MARGIN, side.add(MARGIN)),
  repeat: (at, side) => at.sub(at.floor()).mul(side),
  'mirror-repeat': (at, side) => at.sub(at.mul(0.5).floor().mul(2)).mul(side),
};

const locator = /* @__PURE__ */ variants((mode: AddressMode) =>
  fn(
    `footprint_${mode.split('-')[0]}`,
    ['f32', 'u32', 'bool'],
    (coordinate, side, isLinear) => {
      const inTexels = IN_TEXELS[mode](tamed(coordinate), smallToFloat(side));
      const at = select(isLinear, inTexels.sub(0.5), inTexels);
      const first = at.floor();
      return i32x2(first.to('i32'), at.sub(first).bitcast('i32'));
    },
    { names: ['coordinate', 'side', 'isLinear'], normalFloats: true },
  ),
);

export function footprintOf(
  mode: AddressMode,
  coordinate: Float,
  side: Word,
  isLinear: Flag,
): Footprint {
  const { x, y } = locator(mode)(coordinate, side, isLinear);
  return { first: x, weight: select(isLinear, y.bitcast('f32'), 0) };
}

/** With no offset, a footprint strays by less than a period, which spares the division. */
export function wrapped(mode: AddressMode, texel: Int, side: Word, hasOffset: boolean): Word {
  if (mode === 'clamp-to-edge') return texel.max(0).to('u32').min(side.sub(1));
  const period = mode === 'repeat' ? side : side.mul(2);
  const at = texel.to('u32');
  const rest = hasOffset
    ? at.add(period.mul(MARGIN)).rem(period)
    : select(texel.lt(0), at.add(period), at.min(at.sub(period)));
  return mode === 'repeat' ? rest : rest.min(period.sub(1).sub(rest));
}
