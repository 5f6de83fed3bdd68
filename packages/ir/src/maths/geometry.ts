import { fn } from '../builder/function.ts';
import { variants } from '../builder/variants.ts';
import { select, type Like, type Value } from '../builder/value.ts';
import { lanesOf, vectorOf, type FloatType, type NumericType, type ScalarOf } from '../types.ts';
import { bitsOf, floatOf, MAGNITUDE, NAN, ONE, SMALLEST_NORMAL } from './float-bits.ts';
import type { Float } from './lane-wise.ts';
import { raised, RAISED_EXPONENT, RAISED_INFINITY, unraised } from './subnormals.ts';

/** The products of the lanes, added from first to last. */
export function dot<T extends NumericType>(a: Value<T>, b: NoInfer<Like<T>>): Value<ScalarOf<T>> {
  const products = a.mul(b).lanes() as Value[] as Float[];
  return products.reduce((sum, product) => sum.add(product)) as Value as Value<ScalarOf<T>>;
}

/** A lane that is this many binades below the largest adds nothing to the sum of squares. */
const NEGLIGIBLE = 40 << 23;

function scaledLength(v: Float): Float {
  const sizes = raised(bitsOf(v).and(MAGNITUDE));
  const largest = sizes.lanes().reduce((most, size) => most.max(size));
  const exponent = largest.and(RAISED_EXPONENT);
  const counts = sizes.ge(exponent.max(NEGLIGIBLE + SMALLEST_NORMAL).sub(NEGLIGIBLE));
  const scaled = floatOf(select(counts, sizes.sub(exponent).add(ONE), 0));
  const size = bitsOf(dot(scaled, scaled).sqrt()).max(ONE).sub(ONE).add(exponent);
  return floatOf(select(largest.gt(RAISED_INFINITY), NAN, unraised(size)));
}

const lengthOf = /* @__PURE__ */ variants((lanes: number) =>
  fn(`length_x${lanes}`, [vectorOf('f32', lanes) as 'f32'], scaledLength, {
    names: ['v'],
    normalFloats: true,
    fast: (v: Float) => dot(v, v).sqrt(),
  }),
);

/** `sqrt(dot(v, v))`, scaled so that the squares neither overflow nor underflow. */
export function length(v: Value<FloatType>): Value<'f32'> {
  return lengthOf(lanesOf(v.type))(v as Float);
}
