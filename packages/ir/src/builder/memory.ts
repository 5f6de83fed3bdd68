import type { Access, ArrayMemory, AtomicOp, Memory } from '../nodes.ts';
import {
  lanesOf,
  scalarOf,
  vectorOf,
  type NumericType,
  type ScalarOf,
  type Type,
  type VectorOf,
  type WithScalar,
} from '../types.ts';
import { isInvocationIndex } from './invocation.ts';
import { userLocation } from './location.ts';
import { currentTrace, fail } from './trace.ts';
import { coerce, define, typeOf, Value, type Like, type TypeLike } from './value.ts';

export type Index = Like<'u32'>;
export type Run<T extends Type, L extends 2 | 3 | 4> = Value<VectorOf<ScalarOf<T>, L>>;
/** An element, or for a buffer of scalars a vector of consecutive ones. */
export type Stored<T extends Type> =
  Like<T> | (T extends ScalarOf<T> ? Value<WithScalar<Type, ScalarOf<T>>> : never);

export class Handle<T extends NumericType> {
  readonly type: T;
  readonly #memory: Memory;

  /** @internal */
  constructor(memory: Memory) {
    this.type = memory.type as T;
    this.#memory = memory;
  }

  /** The number of elements in the whole buffer or array. */
  get length(): Value<'u32'> {
    const memory = this.#memory;
    if (memory.space !== 'buffer') return coerce('u32', memory.length);
    return define('u32', { kind: 'length', memory: this.ownName() });
  }

  protected ownName(): string {
    if (!currentTrace().memories.includes(this.#memory)) {
      fail(
        `"${this.#memory.name}" belongs to another kernel, and a function sees only its parameters`,
      );
    }
    return this.#memory.name;
  }

  /** @internal */
  protected access(index: Index): Access {
    const memory = this.ownName();
    const isSingle = 'slot' in this.#memory && this.#memory.slot === 1;
    if (isSingle && isInvocationIndex(index)) {
      fail(
        `"${memory}" is already this invocation's own, so leave out the index: get() and set(value) count from there`,
      );
    }
    return { memory, index: coerce('u32', index).operand(), offset: 0 };
  }

  protected load<R extends Type>(index: Index, lanes: number = lanesOf(this.type)): Value<R> {
    return define(vectorOf(scalarOf(this.type), lanes) as Type as R, {
      kind: 'load',
      ...this.access(index),
    });
  }

  protected store(index: Index, value: Stored<T>): void {
    const isRun = value instanceof Value && (scalarOf(value.type) as Type) === this.type;
    const stored = isRun ? value : coerce(this.type, value);
    currentTrace().add({ kind: 'store', ...this.access(index), value: stored.operand() });
  }
}

/** Memory that can be read anywhere. Past its end it reads as zero. */
export class Readable<T extends NumericType> extends Handle<T> {
  at(index: Index): Value<T> {
    if (arguments.length > 1) fail('at() takes one index, such as y.mul(width).add(x)');
    return this.load(index);
  }

  /** `lanes` consecutive words from the start of element `index`, with no alignment needed. */
  vectorAt<L extends 2 | 3 | 4>(index: Index, lanes: L): Run<T, L> {
    return this.load(index, lanes);
  }
}

/** Memory that can be read and written anywhere. Writes past its end are dropped. */
export class Writable<T extends NumericType> extends Readable<T> {
  put(index: Index, value: Stored<T>): void {
    this.store(index, value);
  }
}

/** This invocation's own elements of an output. `position` counts from the first of them. */
export class OutputSlot<T extends NumericType> extends Handle<T> {
  set(value: Stored<T>, position: Index = 0): void {
    this.store(position, value);
  }
}

/** This invocation's own elements of a buffer that is updated in place. */
export class InoutSlot<T extends NumericType> extends OutputSlot<T> {
  get(position: Index = 0): Value<T> {
    return this.load(position);
  }

  getVector<L extends 2 | 3 | 4>(lanes: L, position: Index = 0): Run<T, L> {
    return this.load(position, lanes);
  }
}

export class Collective<T extends NumericType> extends Handle<T> {
  /** Combines `value` into element `index`. An index out of range does nothing. */
  emit(index: Index, value: Like<T>): void {
    currentTrace().addLocated({
      kind: 'emit',
      memory: this.ownName(),
      index: coerce('u32', index).operand(),
      value: coerce(this.type, value).operand(),
    });
  }
}

/** Integers that invocations share. Each method gives the element's earlier value. */
export class Atomic<T extends 'i32' | 'u32'> extends Handle<T> {
  at(index: Index): Value<T> {
    return this.#apply('load', index, []);
  }

  update(
    op: Exclude<AtomicOp, 'load' | 'compareExchange'>,
    index: Index,
    value: Like<T>,
  ): Value<T> {
    return this.#apply(op, index, [value]);
  }

  compareExchange(index: Index, expected: Like<T>, value: Like<T>): Value<T> {
    return this.#apply('compareExchange', index, [expected, value]);
  }

  #apply(op: AtomicOp, index: Index, values: Like<T>[]): Value<T> {
    const args = values.map((value) => coerce(this.type, value).operand());
    return define(this.type, { kind: 'atomic', op, args, ...this.access(index) }, userLocation());
  }
}

function declareArray(
  space: ArrayMemory['space'],
  type: NumericType,
  length: number,
  name: string,
  atomic?: true,
): Memory {
  const trace = currentTrace();
  const memory = { space, name: trace.freeName(name), type, stride: lanesOf(type), length, atomic };
  trace.memories.push(memory);
  return memory;
}

/** An array for each invocation. It is zeroed when the invocation starts, wherever it is declared. */
export function localArray<T extends NumericType>(
  type: TypeLike<T>,
  length: number,
  name = 'local',
): Writable<T> {
  return new Writable(declareArray('local', typeOf(type), length, name));
}

/** A zeroed array for each workgroup. With a workgroup size of 1 it is a task's scratch memory. */
export function workgroupArray<T extends NumericType>(
  type: TypeLike<T>,
  length: number,
  name = 'tile',
): Writable<T> {
  return new Writable(declareArray('workgroup', typeOf(type), length, name));
}

export function workgroupAtomics<T extends 'i32' | 'u32'>(
  type: TypeLike<T>,
  length: number,
  name = 'counters',
): Atomic<T> {
  return new Atomic(declareArray('workgroup', typeOf(type), length, name, true));
}
