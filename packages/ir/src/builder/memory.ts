import { loadedType } from '../narrow-types.ts';
import { isConstant, type Access, type AtomicOp, type Memory } from '../nodes.ts';
import {
  lanesOf,
  scalarOf,
  vectorOf,
  wordsOf,
  type NumericType,
  type Scalar,
  type ScalarOf,
  type Type,
  type VectorOf,
  type WithScalar,
} from '../types.ts';
import { construct } from './constructors.ts';
import { isInvocationIndex } from './invocation.ts';
import { userLocation } from './location.ts';
import { currentTrace, fail } from './trace.ts';
import { coerce, define, Value, type Like } from './value.ts';

/** A negative index is out of range. */
export type Index = Like<'u32'> | Value<'i32'>;
export type Run<T extends Type, L extends 2 | 3 | 4> = Value<VectorOf<ScalarOf<T>, L>>;
/** An element, or for a buffer of scalars a vector of consecutive ones. */
export type Stored<T extends Type> =
  Like<T> | (T extends ScalarOf<T> ? Value<WithScalar<Type, ScalarOf<T>>> : never);

export const isSigned = (index: Index): boolean =>
  index instanceof Value ? index.type === 'i32' : index < 0;

/** No memory has 2^31 elements, so a negative index lands past the end. */
export function indexWord(index: Index): Value<'u32'> {
  if (!isSigned(index)) return coerce('u32', index);
  const signed = coerce('i32', index);
  const operand = signed.operand();
  return isConstant(operand) ? coerce('u32', operand.bits[0]) : new Value<'i32'>(operand).to('u32');
}

export class Handle<T extends NumericType> {
  readonly type: T;
  readonly #memory: Memory;

  /** @internal */
  constructor(memory: Memory) {
    this.type = loadedType(memory.type) as T;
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
    return { memory, index: indexWord(index).operand(), offset: 0 };
  }

  protected load<R extends Type>(index: Index, lanes: number = lanesOf(this.type)): Value<R> {
    const scalar = scalarOf(this.type) as Scalar;
    const type = vectorOf(scalar, lanes) as R;
    const words = this.#wordsOfRun(index, lanes)?.map((word) =>
      define(scalar, { kind: 'load', ...word }),
    );
    const value = words
      ? construct(type, words)
      : define(type, { kind: 'load', ...this.access(index) });
    return currentTrace().language?.loaded(this.#memory.type, value) ?? value;
  }

  protected store(index: Index, value: Stored<T>): void {
    const isRun = value instanceof Value && (scalarOf(value.type) as Type) === this.type;
    const stored = isRun ? value : coerce(this.type, value);
    const words = this.#wordsOfRun(index, lanesOf(stored.type));
    (words ?? [this.access(index)]).forEach((access, lane) => {
      const part = words ? stored.lane(lane) : stored;
      currentTrace().add({ kind: 'store', ...access, value: part.operand() });
    });
  }

  /** A run that starts below zero may end in range, so it goes lane by lane. */
  #wordsOfRun(index: Index, lanes: number): Access[] | undefined {
    const { stride } = this.#memory;
    const size = wordsOf(scalarOf(this.type));
    if (lanes * size <= stride || !isSigned(index)) return undefined;
    return Array.from({ length: lanes }, (_, lane) => ({
      ...this.access(coerce('i32', index).add(Math.floor((lane * size) / stride))),
      offset: (lane * size) % stride,
    }));
  }
}

/** Memory that can be read anywhere. Past its end it reads as zero. */
export class Readable<T extends NumericType> extends Handle<T> {
  at(index: Index): Value<T> {
    if (arguments.length > 1)
      fail('at() takes one index, such as y.mul(width).add(x). For two or three, use grid()');
    return this.load(index);
  }

  /** `lanes` consecutive numbers from the start of element `index`, with no alignment needed. */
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
      index: indexWord(index).operand(),
      value: coerce(this.type, value).operand(),
    });
  }
}

export type AtomicType = 'i32' | 'u32' | 'i64' | 'u64';

/** Integers that invocations share. Each method gives the element's earlier value. */
export class Atomic<T extends AtomicType> extends Handle<T> {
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
