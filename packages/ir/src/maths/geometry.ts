import { fn } from '../builder/function.ts';
import { variants } from '../builder/variants.ts';
import type { Matrix, Side } from '../builder/matrix.ts';
import { coerce, select, type Like, type Value } from '../builder/value.ts';
import {
  lanesOf,
  scalarOf,
  vectorOf,
  type AnyFloat,
  type NumericType,
  type ScalarOf,
} from '../types.ts';
import { alike, FLOATS, inline, type LaneFunction } from './arguments.ts';
import { bitsOf, floatOf, MAGNITUDE, NAN, ONE, SMALLEST_NORMAL } from './float-bits.ts';
import { literalLike, type Float } from './lane-wise.ts';
import { onDoubles } from './overloads.ts';
import { raised, RAISED_EXPONENT, RAISED_INFINITY, unraised } from './subnormals.ts';
import { narrow } from '../narrow-types.ts';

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
export function length<T extends AnyFloat>(v: Value<T>): Value<ScalarOf<T>>;
export function length(v: Value): Value {
  const [floats] = alike('length', [v], FLOATS);
  if (lanesOf(v.type) === 1) return floats.abs();
  return (
    onDoubles('length', [v]) ??
    (narrow.onHalves?.(length, [v]) as Value) ??
    lengthOf(lanesOf(v.type))(floats)
  );
}

/** `length(a - b)`, within 3 ulp. */
export const distance: <T extends AnyFloat>(
  a: Value<T>,
  b: NoInfer<Like<T>>,
) => Value<ScalarOf<T>> = /* @__PURE__ */ inline('distance', (a, b) => length(a.sub(b)), FLOATS);

/** `v / length(v)`, so a vector of zeros gives NaN. It is within 3 ulp. */
export const normalize: LaneFunction<AnyFloat, 1> = /* @__PURE__ */ inline(
  'normalize',
  (v) => v.div(length(v)),
  FLOATS,
);

/** The cross product. For vectors of length 1 it is within 1 ulp of 1. */
export function cross<T extends 'f32x3' | 'f64x3' | 'f16x3'>(
  a: Value<T>,
  b: NoInfer<Value<T>>,
): Value<T>;
export function cross(a: Value, b: Value): Value {
  const [p, q] = [a, b].map((side) =>
    coerce((/^f..x3/.test(a?.type) ? a.type : 'f32x3') as 'f32x3', side),
  );
  return p.yzx.mul(q.zxy).sub(p.zxy.mul(q.yzx));
}

/**
 * `reflect(incident, normal)`, for a normal of length 1. For a ray of length 1 it is within 3 ulp
 * of 1.
 */
export const reflect: LaneFunction<AnyFloat, 2> = /* @__PURE__ */ inline(
  'reflect',
  (incident, normal) => incident.sub(normal.mul(dot(normal, incident).mul(2))),
  FLOATS,
);

/**
 * For vectors of length 1, and the ratio of the refractive indices. Total reflection gives zeros.
 * At a ratio of 0.75 it is within 4 ulp of 1.
 */
export function refract<T extends AnyFloat>(
  incident: Value<T>,
  normal: NoInfer<Value<T>>,
  ratio: NoInfer<Like<ScalarOf<T>>>,
): Value<T> {
  const [ray, up] = alike('refract', [incident, normal], FLOATS);
  const [eta, cosine] = [coerce(scalarOf(ray.type), ratio), dot(up, ray)];
  const one = literalLike(eta, 1);
  const k = one.sub(eta.mul(eta).mul(one.sub(cosine.mul(cosine))));
  const bent = ray.mul(eta).sub(up.mul(eta.mul(cosine).add(k.max(0).sqrt())));
  return select(k.lt(0), 0, bent) as Value as Value<T>;
}

/** `faceForward(v, a, b)` is `v` if `dot(a, b)` is negative, and otherwise `-v`. */
export const faceForward: LaneFunction<AnyFloat, 3> = /* @__PURE__ */ inline(
  'faceForward',
  (v, a, b) => select(dot(a, b).lt(0), v, v.neg()),
  FLOATS,
);

export const transpose = <C extends Side, R extends Side>(m: Matrix<C, R>): Matrix<R, C> =>
  m.transpose();
export const determinant = <N extends Side>(m: Matrix<N, N>): Value<'f32'> => m.determinant();
