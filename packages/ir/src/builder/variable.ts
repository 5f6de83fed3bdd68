/** Variables. One that holds a struct, an array or a matrix is made of a variable for each part. */
import type { Operand, Reference } from '../nodes.ts';
import type { Type } from '../types.ts';
import { FixedArray, isRecord, itemsOf, mapValues } from './fixed-array.ts';
import { Matrix, type Side } from './matrix.ts';
import { indexWord, type Index } from './memory.ts';
import { currentTrace, fail } from './trace.ts';
import { coerce, define, select, Value, type Like } from './value.ts';

/** A value that can change. Each use reads what it holds at that point. */
export class Variable<T extends Type> extends Value<T> {
  /** @internal */
  override operand(): Operand {
    return this.get().operand();
  }

  /** What it holds now, unaffected by later changes. */
  get(): Value<T> {
    return define(this.type, { kind: 'get', variable: super.operand() as Reference });
  }

  set(value: Like<T>): void {
    const variable = super.operand() as Reference;
    currentTrace().add({ kind: 'set', variable, value: coerce(this.type, value).operand() });
  }
}

/** What can be stored in a variable that holds a `V`. A struct may leave members out. */
export type Assignable<V> =
  V extends Value<infer T>
    ? Like<T>
    : V extends Matrix<infer C extends Side, infer R extends Side>
      ? Matrix<C, R>
      : V extends FixedArray<infer Item> | readonly (infer Item)[]
        ? FixedArray<Assignable<Item>> | readonly Assignable<Item>[]
        : { readonly [K in keyof V]?: Assignable<V[K]> };

/** Has `get` and `set` for the whole, and a variable for each part, as in `best.id.set(k)`. */
export type VariableOf<V> =
  V extends Value<infer T>
    ? Variable<T>
    : { get(): V; set(value: Assignable<V>): void } & (V extends Matrix<
        infer C extends Side,
        infer R extends Side
      >
        ? Matrix<C, R>
        : V extends FixedArray<infer Item> | readonly (infer Item)[]
          ? {
              readonly items: readonly VariableOf<Item>[];
              at(index: Index): Item;
              put(index: Index, value: Assignable<Item>): void;
            } & FixedArray<Item>
          : { readonly [K in keyof V]: VariableOf<V[K]> });

/** A value that can change, and so can carry a result out of a branch or loop. */
export function variable<T extends Type>(initial: Value<T>, name?: string): Variable<T>;
/** A struct's members and an array's `items` are variables too. */
export function variable<V extends object>(initial: V, name?: string): VariableOf<V>;
export function variable(initial: unknown, name?: string): unknown {
  if (initial instanceof Value) {
    const trace = currentTrace();
    const reference = trace.reference(initial.type);
    trace.add({ kind: 'var', variable: reference, value: initial.operand(), name });
    return new Variable(reference, trace.scope);
  }
  const part = (value: unknown, key: string | number): unknown =>
    variable(value as object, name && `${name}_${key}`);
  if (isRecord(initial)) {
    if (Object.keys(initial).some((key) => key === 'get' || key === 'set'))
      fail('a struct in a variable cannot have a member named get or set');
    const members = Object.entries(initial).map(([key, value]) => [key, part(value, key)]);
    return withAccessors(Object.fromEntries(members));
  }
  const items = itemsOf(initial)?.map(part);
  if (!items?.length) fail('a variable needs a typed first value, such as u32(0)');
  if (initial instanceof Matrix) return withAccessors(new Matrix(items as never));
  return withAccessors(new ArrayVariable(items));
}

class ArrayVariable extends FixedArray {
  override at(index: Index): unknown {
    return mapValues([super.at(index)], held);
  }

  put(index: Index, value: unknown): void {
    const word = held(indexWord(index)) as Value<'u32'>;
    if (typeof index === 'number') return assign(pairsOf(this.items[index], value));
    const pairs = this.items.flatMap((item, k) => {
      const isChosen = word.eq(k);
      return pairsOf(item, value).map(([to, from]): Pair => [to, select(isChosen, from, to)]);
    });
    assign(pairs);
  }
}

const held = (value: Value): Value => (value instanceof Variable ? value.get() : value);

/** The methods are not enumerable, so that a struct's variable can be stored and spread as a struct. */
function withAccessors(whole: object): object {
  return Object.defineProperties(whole, {
    get: { value: () => mapValues([whole], held) },
    set: { value: (value: unknown) => assign(pairsOf(whole, value)) },
  });
}

type Pair = [to: Variable<Type>, from: Value];

/** Everything is read before anything is set, so that parts can trade places. */
function pairsOf(target: unknown, value: unknown): Pair[] {
  if (target === undefined) return [];
  if (target instanceof Variable) return [[target, held(coerce(target.type, value as Value))]];
  if (isRecord(target)) {
    if (!isRecord(value)) fail(`expected a struct of ${Object.keys(target).join(', ')}`);
    return Object.entries(value).flatMap(([key, member]) =>
      Object.keys(target).includes(key)
        ? pairsOf(target[key], member)
        : fail(`the struct has no member "${key}"`),
    );
  }
  const [targets, values] = [itemsOf(target)!, itemsOf(value)];
  if (values?.length !== targets.length)
    fail(`expected ${targets.length} ${target instanceof Matrix ? 'columns' : 'items'}`);
  return targets.flatMap((item, k) => pairsOf(item, values[k]));
}

function assign(pairs: readonly Pair[]): void {
  for (const [to, from] of pairs) to.set(from);
}
