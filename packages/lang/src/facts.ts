/**
 * JavaScript has one kind of number, and a kernel has several. These facts about a kernel value let
 * its operators give JavaScript's answer, with the cheapest operations that do so.
 */
import {
  currentTrace,
  isConstant,
  isInvocationIndex,
  lanesOf,
  scalarOf,
  Value,
  type Scalar,
  type Type,
} from '@isobit/ir';

/** The builder applies the same operations to any type, so lane-wise code is typed for scalars. */
export type Float = Value<'f32'>;
export type Word = Value<'u32'>;
export type Flag = Value<'bool'> | boolean;
export type Num = Value | number;

/**
 * - `small`: an integer from 0 to 2^31 - 1, which is both an `i32` and a `u32`.
 * - `wide`: a word and a sign, which holds any `i32` or `u32` and the difference of two.
 * - `whole`: a float of either size with no fraction.
 * - `i64`, `u64`: what JavaScript has as a `bigint`.
 */
export type Form = 'bool' | 'small' | 'u32' | 'i32' | 'wide' | 'whole' | 'float' | 'i64' | 'u64';

/** A variable that has held only whole literals and counters. It is an f32 unless a use objects. */
export interface Undecided {
  makeInteger(): void;
}

export interface Facts {
  readonly form?: Form;
  /** The sign of a `wide`. */
  readonly negative?: Value<'bool'>;
  /** It comes from literals and counters alone, so nobody has declared its type. */
  readonly isWeak?: boolean;
  /** A shifted literal, which is a `u64` until it meets a number that may be negative. */
  readonly isMask?: boolean;
  /** For a weak float: the variables that made it one. */
  readonly origins?: readonly Undecided[];
  /** How it was computed, for a use that would rather have that done in another type. */
  readonly recipe?: readonly [operator: string, a: Num, b: Num];
  /** For an `i32` that was made from a word: that word. */
  readonly word?: Word;
  /** For a constant that was written as a `bigint`: that. */
  readonly literal?: bigint;
  /** For a counter: where it starts, and what it stays below. */
  readonly from?: number;
  readonly below?: number;
  /** It is `missing` in the invocations where `exists` is false. */
  readonly optional?: { readonly exists: Value<'bool'>; readonly missing: null | undefined };
  /** For an element: whether its index was in range. */
  readonly inRange?: () => Flag;
}

const known = new WeakMap<object, Facts>();
const NONE: Facts = {};

export const isValue = (given: unknown): given is Value => given instanceof Value;
export const isObject = (given: unknown): given is Record<PropertyKey, unknown> =>
  typeof given === 'object' && given !== null;
export const isVector = (given: unknown): given is Value<`${Scalar}x${2 | 3 | 4}`> =>
  isValue(given) && lanesOf(given.type) > 1;

export const factsOf = (given: unknown): Facts => known.get(given as object) ?? NONE;

/** Notes facts about something that was just made. */
export function note<T extends object>(made: T, facts: Facts): T {
  known.set(made, facts);
  return made;
}

/** The same value, of which only `facts` are known. */
export function withFacts<T extends Type>(value: Value<T>, facts: Facts): Value<T> {
  const operand = value.operand();
  return note(new Value(operand, isConstant(operand) ? undefined : currentTrace().scope), facts);
}

export const withMoreFacts = (value: Num, facts: Facts): Num =>
  isValue(value) ? withFacts(value, { ...factsOf(value), form: formOf(value), ...facts }) : value;

/** The same vector, for destructuring, which reads lanes without the transform's help. */
export function withKnownLanes(given: unknown): unknown {
  const { form } = factsOf(given);
  if (!isVector(given) || (form !== 'small' && form !== 'whole')) return given;
  const vector = withFacts(given, { form });
  const lanes = vector.lanes().map((lane) => withFacts(lane, { form }));
  lanes.forEach((value, k) => Object.defineProperty(vector, 'xyzw'[k], { value }));
  return Object.defineProperty(vector, Symbol.iterator, { value: () => lanes.values() });
}

export function formOf(given: Num | boolean): Form {
  if (typeof given === 'boolean') return 'bool';
  if (typeof given === 'number') {
    if (Math.abs(given) === Infinity) return 'whole';
    if (!Number.isInteger(given) || Object.is(given, -0)) return 'float';
    if (given === (given | 0)) return given < 0 ? 'i32' : 'small';
    return given === given >>> 0 ? 'u32' : 'whole';
  }
  if (isInvocationIndex(given)) return 'small';
  const scalar = scalarOf(given.type);
  return factsOf(given).form ?? (scalar[0] === 'f' ? 'float' : (scalar as Form));
}

export const isIntegerForm = (form: Form): boolean =>
  form === 'small' || form === 'u32' || form === 'i32' || form === 'wide';

export const isLongForm = (form: Form): boolean => form === 'i64' || form === 'u64';

/** Whether it is a kernel value of 64-bit integers. */
export const isLong = (given: unknown): given is Value<'i64'> =>
  isValue(given) && /^[iu]64/.test(given.type);

export const isWeak = (given: Num | boolean): boolean =>
  isValue(given) ? factsOf(given).isWeak === true : formOf(given) !== 'float';

/** The least form that holds both. */
export function joinForms(a: Form, b: Form): Form {
  if (a === b) return a;
  for (const form of ['float', 'whole', 'u64', 'i64'] as const)
    if (a === form || b === form) return form;
  for (const form of ['bool', 'small'] as const)
    if (a === form || b === form) return a === form ? b : a;
  return 'wide';
}
