/** How a built-in function's arguments are typed, before its definition sees them. */
import type { Value } from '@isobit/ir';
import {
  commonElement,
  computed,
  concreteElement,
  constantOf,
  convertsTo,
  datumOf,
  lanesIn,
  withScalarType,
  type Datum,
  type Lane,
} from '../language/datum.ts';
import { refuseOperands } from '../language/operators.ts';
import { elementOf, isAbstract, type Element, type LanesType } from '../language/types.ts';

export type Builtin = (name: string, args: readonly Datum[]) => Datum;

// Lane-wise code is typed as if for scalars. The builder applies the same operations to vectors.
export type Float = Value<'f32'>;
export type Word = Value<'u32'>;

export const FLOATS: readonly Element[] = ['float', 'f32', 'f16'];

/**
 * A function whose arguments share one scalar type from `takes`. `pattern` has a letter for each:
 * `T` is the common scalar or vector, `V` must be a vector, a digit fixes its lanes, `s` is a
 * scalar, `e` is either `T` or a scalar, and `u` is a `u32` apart from the rest.
 *
 * Abstract arguments give an abstract result. `onAbstract` computes one lane of it at full width;
 * without that, it has the concrete type's precision.
 */
export function builtin<V extends Value = Float>(
  pattern: string,
  takes: readonly Element[],
  build: (...args: V[]) => Value | Datum,
  onAbstract?: (...lanes: number[]) => Lane,
): Builtin {
  return (name, args) => {
    const refuse = (): never => refuseOperands(name, args);
    if (args.length !== pattern.length || args.some(({ type }) => type.kind !== 'lanes')) refuse();
    const types = args.map(({ type }) => type as LanesType);
    const { lanes } = types[0];
    const fits = types.every((type, k) => {
      const allowed = { T: [lanes], V: lanes > 1 ? [lanes] : [], s: [1], u: [1], e: [1, lanes] };
      const isTyped = pattern[k] !== 'u' || convertsTo(type.scalar, 'u32');
      return isTyped && (allowed[pattern[k] as 'T'] ?? [Number(pattern[k])]).includes(type.lanes);
    });
    const common = commonElement(types.filter((_, k) => pattern[k] !== 'u').map((t) => t.scalar));
    const choices = takes.toSorted((a, b) => RANKS.indexOf(a) - RANKS.indexOf(b));
    const scalar = choices.find((choice) => common && convertsTo(common, choice));
    if (!fits || !scalar) return refuse();

    if (isAbstract(scalar) && onAbstract) {
      const all = args.map((arg) => lanesIn(withScalarType(arg, scalar)) as number[]);
      const lane = (_: unknown, k: number): Lane => onAbstract(...all.map((a) => a[k] ?? a[0]));
      return constantOf(scalar, Array.from({ length: lanes }, lane));
    }
    const held = concreteElement(scalar);
    const values = args.map((arg, k) => withScalarType(arg, pattern[k] === 'u' ? 'u32' : held));
    const result = computed(values, () => {
      const built = build(...values.map(({ value }) => value as V));
      return 'constant' in built ? built : datumOf(built);
    });
    const staysAbstract = isAbstract(scalar) && result.value && elementOf(result.type) === held;
    return staysAbstract ? constantOf(scalar, lanesIn(result)) : result;
  };
}

/** WGSL's order of preference for an abstract argument. */
const RANKS: readonly Element[] = ['int', 'i32', 'u32', 'float', 'f32', 'f16', 'bool'];
