/**
 * A body is an `f32x4`: x, y, z (0 in two dimensions) and mass. Its coordinates are 0 or between
 * 2^-20 and 2^26 in size, so differences are 0 or at least 2^-43 and squared distances stay far
 * inside the normal range. Forces are bounded likewise wherever they are stored.
 */
import { construct, dot, f32x4, select, type FloatType, type Value } from '@isobit/ir';

export type Dimensions = 2 | 3;
export type Vector = Value<FloatType>;
export type Body = Value<'f32x4'>;

export const FARTHEST = 0x4000000;
export const NEAREST = 1 / 0x100000;

export const vectorType = (dimensions: Dimensions): 'f32x2' | 'f32x3' => `f32x${dimensions}`;

export function spatial(packed: Value<'f32x4'>, dimensions: Dimensions): Vector {
  return construct(vectorType(dimensions), packed.lanes().slice(0, dimensions));
}

export function pack(vector: Vector, last: Value<'f32'> | number): Value<'f32x4'> {
  const [x, y, z = 0] = vector.lanes();
  return f32x4(x, y, z, last);
}

/** Zero in each lane below `2^least` in size, and none beyond `most`. */
export function bounded<T extends FloatType>(
  value: Value<T>,
  least: number,
  most: number,
): Value<T> {
  const bits = (value as Vector).bitcast('i32');
  const kept = select(bits.and(0x7fffffff).ge((127 + least) << 23), bits, 0).bitcast('f32');
  return kept.clamp(-most, most) as Value as Value<T>;
}

export const asPosition = (value: Vector): Vector => bounded(value, -20, FARTHEST);

/** The length of a bounded vector, which needs no scaling. */
export const norm = (vector: Vector): Value<'f32'> => dot(vector, vector).sqrt();
