import { fn, type FunctionOptions } from '../builder/function.ts';
import { coerce, Value, type Like } from '../builder/value.ts';
import { narrow } from '../narrow-types.ts';
import { lanesOf, vectorOf, withScalar, type AnyFloat, type Scalar } from '../types.ts';
import { onDoubles } from './overloads.ts';

// Lane-wise code is typed as if for scalars. The builder applies the same operations to vectors.
export type Float = Value<'f32'>;
export type Int = Value<'i32'>;
export type Word = Value<'u32'>;
export type Flag = Value<'bool'>;

export type FloatFunction = <T extends AnyFloat>(x: Value<T>) => Value<T>;

export interface BinaryFloatFunction {
  <T extends AnyFloat>(a: Value<T>, b: NoInfer<Like<T>>): Value<T>;
  <T extends AnyFloat>(a: NoInfer<Like<T>>, b: Value<T>): Value<T>;
}

type Values<P extends readonly Scalar[]> = { [K in keyof P]: Value<P[K]> };
type Arguments<P extends readonly Scalar[]> = { [K in keyof P]: Like<P[K]> };

/**
 * A function that takes scalars or vectors. Each width is built when it is first called. Its own
 * float operations must stay in the normal range, whatever it is given.
 */
export function laneWise<const P extends readonly Scalar[], R extends Scalar>(
  name: string,
  scalars: P,
  body: (...parameters: Values<P>) => Value<R>,
  options?: FunctionOptions,
): (...args: Arguments<P>) => Value<R> {
  const byLanes: ((...args: never[]) => Value<R>)[] = [];
  return function apply(...args): Value<R> {
    const other = onDoubles(name, args) ?? narrow.onHalves?.(apply, args);
    if (other) return other as Value<R>;
    const lanes = Math.max(...args.map((arg) => (arg instanceof Value ? lanesOf(arg.type) : 1)));
    byLanes[lanes] ??= fn(
      lanes === 1 ? name : `${name}_x${lanes}`,
      scalars.map((scalar) => vectorOf(scalar, lanes)),
      body as unknown as (...parameters: Value[]) => Value<R>,
      { ...options, normalFloats: true },
    );
    return byLanes[lanes](...(args as unknown as never[]));
  };
}

/** A `u32` literal with as many lanes as `model`. */
export function wordLike(model: Value, bits: number): Word {
  return coerce(withScalar(model.type, 'u32') as 'u32', bits);
}

/** A literal of the same type as `model`. */
export function literalLike<S extends Scalar>(model: Value<S>, literal: number): Value<S> {
  return coerce(model.type, literal);
}
