import { isConstant } from '../nodes.ts';
import {
  lanesOf,
  scalarOf,
  type LanesOf,
  type Scalar,
  type ScalarOf,
  type Type,
  type VectorOf,
  type WithScalar,
} from '../types.ts';
import { fail } from './trace.ts';
import { coerce, shuffle, Value, type AnyLike, type Literal } from './value.ts';

/** Names a type in declarations, and makes values of it when called. */
export interface TypeConstructor<T extends Type> {
  readonly type: T;
  /** Converts a value, or fills every lane with a literal or scalar. */
  (value: Value<VectorOf<Scalar, LanesOf<T> | 1>> | Literal<T>): Value<T>;
  /** Joins scalars and shorter vectors. */
  (...parts: (Value<WithScalar<Type, ScalarOf<T>>> | Literal<T>)[]): Value<T>;
}

/** A `type` made of `parts`, as the constructor of that type would make it. */
export function construct<T extends Type>(type: T, parts: readonly AnyLike[]): Value<T> {
  const scalar: Scalar = scalarOf(type);
  if (parts.length === 1)
    return coerce(type, parts[0] instanceof Value ? parts[0].to(scalar) : parts[0]);

  const values = parts.map((part) => (part instanceof Value ? part : coerce(scalar, part)));
  const lanes = values.reduce((total, value) => total + lanesOf(value.type), 0);
  if (lanes !== lanesOf(type) || values.some((value) => scalarOf(value.type) !== scalar)) {
    fail(`cannot make ${type} from (${values.map((value) => value.type).join(', ')})`);
  }
  if (parts.every((part) => !(part instanceof Value))) {
    const constants = values.map((value) => value.operand()).filter(isConstant);
    return new Value({ type, bits: constants.flatMap(({ bits }) => bits) });
  }
  return shuffle(values, [...Array(lanes).keys()]) as Value as Value<T>;
}

export function constructorOf<T extends Type>(type: T): TypeConstructor<T> {
  return Object.assign((...parts: AnyLike[]) => construct(type, parts), {
    type,
  });
}

/**
 * A 32-bit IEEE 754 float. Calling a type makes or converts a value: `f32(i)`, `f32x4(v, 0, 1)`.
 */
export const f32: TypeConstructor<'f32'> = /* @__PURE__ */ constructorOf('f32');
export const f32x2: TypeConstructor<'f32x2'> = /* @__PURE__ */ constructorOf('f32x2');
export const f32x3: TypeConstructor<'f32x3'> = /* @__PURE__ */ constructorOf('f32x3');
export const f32x4: TypeConstructor<'f32x4'> = /* @__PURE__ */ constructorOf('f32x4');
/** A signed 32-bit integer. Converting a float truncates and saturates, and NaN becomes 0. */
export const i32: TypeConstructor<'i32'> = /* @__PURE__ */ constructorOf('i32');
export const i32x2: TypeConstructor<'i32x2'> = /* @__PURE__ */ constructorOf('i32x2');
export const i32x3: TypeConstructor<'i32x3'> = /* @__PURE__ */ constructorOf('i32x3');
export const i32x4: TypeConstructor<'i32x4'> = /* @__PURE__ */ constructorOf('i32x4');
/** An unsigned 32-bit integer. Converting a float truncates and saturates, and NaN becomes 0. */
export const u32: TypeConstructor<'u32'> = /* @__PURE__ */ constructorOf('u32');
export const u32x2: TypeConstructor<'u32x2'> = /* @__PURE__ */ constructorOf('u32x2');
export const u32x3: TypeConstructor<'u32x3'> = /* @__PURE__ */ constructorOf('u32x3');
export const u32x4: TypeConstructor<'u32x4'> = /* @__PURE__ */ constructorOf('u32x4');
export const bool: TypeConstructor<'bool'> = /* @__PURE__ */ constructorOf('bool');
