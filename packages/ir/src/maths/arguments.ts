/** How the library's functions take their arguments: literals and scalars stand for vectors. */
import { fail } from '../builder/trace.ts';
import { coerce, Value, type AnyLike, type Like } from '../builder/value.ts';
import { narrow } from '../narrow-types.ts';
import { lanesOf, scalarOf, type Scalar, type Type } from '../types.ts';
import type { Float } from './lane-wise.ts';
import { onDoubles } from './overloads.ts';

type Argument = AnyLike;

/** A function whose arguments and result share one type. Literals alone make it the default. */
export type LaneFunction<Allowed extends Type, Arity extends 1 | 2 | 3> = Arity extends 1
  ? <T extends Allowed = Extract<'f32', Allowed>>(x: Value<T> | number) => Value<T>
  : Arity extends 2
    ? {
        <T extends Allowed>(a: Value<T>, b: NoInfer<Like<T>>): Value<T>;
        <T extends Allowed>(a: NoInfer<Like<T>>, b: Value<T>): Value<T>;
      }
    : {
        <T extends Allowed>(a: Value<T>, b: NoInfer<Like<T>>, c: NoInfer<Like<T>>): Value<T>;
        <T extends Allowed>(a: NoInfer<Like<T>>, b: Value<T>, c: NoInfer<Like<T>>): Value<T>;
        <T extends Allowed>(a: NoInfer<Like<T>>, b: NoInfer<Like<T>>, c: Value<T>): Value<T>;
      };

export const NUMBERS: readonly Scalar[] = ['f32', 'i32', 'u32', 'f64', 'i64', 'u64', 'f16'];
export const FLOATS: readonly Scalar[] = ['f32', 'f64', 'f16'];
export const INTEGERS: readonly Scalar[] = ['u32', 'i32'];

/** `args` in the type of the widest, which must be made of one of `scalars`. */
export function alike<V extends Value = Float>(
  name: string,
  args: readonly Argument[],
  scalars: readonly Scalar[] = ['f32'],
): V[] {
  const types = args.flatMap((arg) => (arg instanceof Value ? [arg.type] : []));
  const type = types.find((each) => lanesOf(each) > 1) ?? types[0] ?? scalars[0];
  if (!scalars.includes(scalarOf(type))) fail(`${name} takes ${scalars.join(' or ')}, not ${type}`);
  return args.map((arg) => coerce(type, arg) as V);
}

/** A function that is expanded at each call, and so works at any width. */
export function inline<V extends Value = Float>(
  name: string,
  body: (...args: V[]) => unknown,
  scalars?: readonly Scalar[],
): never {
  const apply = (...args: Argument[]): unknown => {
    if (args.length !== body.length)
      fail(`${name} takes ${body.length} arguments but got ${args.length}`);
    const other = !scalars && (onDoubles(name, args) ?? narrow.onHalves?.(apply, args));
    return other || body(...alike<V>(name, args, scalars));
  };
  return apply as never;
}
