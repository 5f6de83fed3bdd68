import { checkOptionNames } from '../check-options.ts';
import { loadedType, type Loaded } from '../narrow-types.ts';
import type { CollectiveOp, Memory } from '../nodes.ts';
import type { Shape } from '../shapes.ts';
import {
  wordsOf,
  type DoubleType,
  type FloatType,
  type HalfType,
  type NumericType,
  type SmallScalar,
  type SmallType,
} from '../types.ts';
import {
  CompoundInout,
  CompoundOutput,
  CompoundReadable,
  CompoundWritable,
  declareCompoundUniform,
  layoutOf,
} from './compound-memory.ts';
import { isCompound, type Compound } from './compound.ts';
import {
  Atomic,
  Collective,
  InoutSlot,
  OutputSlot,
  Readable,
  Writable,
  type AtomicType,
} from './memory.ts';
import { currentTrace } from './trace.ts';
import { define, typeOf, type TypeLike, type Value } from './value.ts';

export type Role = 'uniform' | 'input' | 'output' | 'inout' | 'collective' | 'storage' | 'resource';

/** One of a kernel's parameters. `H` is what the kernel's body gets for it. */
export interface Parameter<
  R extends Role = Role,
  T extends NumericType = NumericType,
  H = unknown,
> {
  readonly role: R;
  readonly type: T;
  /** Adds it to the kernel that is being built. */
  declare(name: string): H;
}

/** A parameter of structs or matrices. Its buffer holds them, or their words as any type. */
export interface CompoundParameter<R extends Role, S, Host, H> extends Parameter<
  R,
  NumericType,
  H
> {
  readonly compound: Compound<unknown, S, Host>;
}

/** A texture or a sampler, for which the caller gives an `A`. */
export interface ResourceParameter<H, A> extends Parameter<'resource', 'u32', H> {
  /** Exists for the type checker alone. */
  readonly argument?: A;
}

export interface Slot {
  /** How many consecutive elements each invocation owns. The default is 1. */
  readonly slot?: number;
}

function slotIn(what: string, options: Slot): { slot: number } {
  checkOptionNames(what, options, ['slot']);
  return { slot: options.slot ?? 1 };
}

type BufferDetails = { atomic?: true } | { slot: number } | { op: CollectiveOp; emits: number };

function buffer<R extends Role, T extends NumericType, H>(
  role: R,
  type: T,
  Handle: new (memory: Memory) => H,
  details: BufferDetails = {},
): Parameter<R, T, H> {
  const declare = (name: string): H => {
    const memory = {
      space: 'buffer',
      access: role,
      name,
      type,
      stride: wordsOf(type),
      ...details,
    } as Memory;
    currentTrace().memories.push(memory);
    return new Handle(memory);
  };
  return { role, type, declare };
}

function compoundBuffer(
  role: 'input' | 'output' | 'inout' | 'storage',
  compound: Compound,
  details: Slot = {},
): CompoundParameter<Role, unknown, unknown, unknown> {
  const { shape } = compound;
  const { type, stride } = layoutOf(shape);
  const handles = {
    input: CompoundReadable,
    output: CompoundOutput,
    inout: CompoundInout,
    storage: CompoundWritable,
  };
  const Handle: new (memory: Memory, shape: Shape) => unknown = handles[role];
  const declare = (name: string): unknown => {
    const memory = { space: 'buffer', access: role, name, type, stride, ...details } as Memory;
    currentTrace().host.buffers.push({ name, mixed: true, shape });
    currentTrace().memories.push(memory);
    return new Handle(memory, shape);
  };
  return { role, type, compound, declare };
}

/** A value that all invocations share. */
export function uniform<T extends NumericType>(
  type: TypeLike<T> & TypeLike<SmallType>,
): Parameter<'uniform', T, Value<Loaded<T>>>;
export function uniform<T extends NumericType>(
  type: TypeLike<T>,
): Parameter<'uniform', T, Value<T>>;
export function uniform<V, S, H>(type: Compound<V, S, H>): CompoundParameter<'uniform', S, H, V>;
export function uniform(given: TypeLike<NumericType> | Compound): Parameter {
  if (isCompound(given)) {
    const declare = (name: string): unknown => declareCompoundUniform(name, given.shape);
    return { role: 'uniform', type: 'u32', compound: given, declare } as Parameter;
  }
  const type = typeOf(given);
  const declare = (name: string): Value => {
    currentTrace().uniforms.push({ name, type });
    return define(loadedType(type), { kind: 'uniform', uniform: name });
  };
  return { role: 'uniform', type, declare };
}

/** A buffer that is read anywhere. */
export function input<T extends NumericType>(
  type: TypeLike<T> & TypeLike<SmallType>,
): Parameter<'input', T, Readable<Loaded<T>>>;
export function input<T extends NumericType>(type: TypeLike<T>): Parameter<'input', T, Readable<T>>;
export function input<V, S, H>(
  type: Compound<V, S, H>,
): CompoundParameter<'input', S, H, CompoundReadable<V>>;
export function input(type: TypeLike<NumericType> | Compound): Parameter {
  return isCompound(type) ? compoundBuffer('input', type) : buffer('input', typeOf(type), Readable);
}

/**
 * A buffer of which each invocation writes its own `slot` consecutive elements. They start as zero.
 */
export function output<T extends NumericType>(
  type: TypeLike<T> & TypeLike<SmallType>,
  options?: Slot,
): Parameter<'output', T, OutputSlot<Loaded<T>>>;
export function output<T extends NumericType>(
  type: TypeLike<T>,
  options?: Slot,
): Parameter<'output', T, OutputSlot<T>>;
export function output<V, S, H>(
  type: Compound<V, S, H>,
  options?: Slot,
): CompoundParameter<'output', S, H, CompoundOutput<V, S>>;
export function output(type: TypeLike<NumericType> | Compound, options: Slot = {}): Parameter {
  const slot = slotIn('output', options);
  if (isCompound(type)) return compoundBuffer('output', type, slot);
  return buffer('output', typeOf(type), OutputSlot, slot);
}

/** A buffer of which each invocation reads and writes its own `slot` consecutive elements. */
export function inout<T extends NumericType>(
  type: TypeLike<T> & TypeLike<SmallType>,
  options?: Slot,
): Parameter<'inout', T, InoutSlot<Loaded<T>>>;
export function inout<T extends NumericType>(
  type: TypeLike<T>,
  options?: Slot,
): Parameter<'inout', T, InoutSlot<T>>;
export function inout<V, S, H>(
  type: Compound<V, S, H>,
  options?: Slot,
): CompoundParameter<'inout', S, H, CompoundInout<V, S>>;
export function inout(type: TypeLike<NumericType> | Compound, options: Slot = {}): Parameter {
  const slot = slotIn('inout', options);
  if (isCompound(type)) return compoundBuffer('inout', type, slot);
  return buffer('inout', typeOf(type), InoutSlot, slot);
}

/** Marks a collective whose bound is to be counted from the kernel's body. */
export const UNCOUNTED_EMITS = 0;

/**
 * A buffer that any invocation can contribute to, at any index. Integers take every `op`. Floats
 * take `add`, `min`, `max` and `store`. Under `store` the highest invocation wins, and the others
 * include the element's old value.
 *
 * On floats, `min` and `max` are those of `Math`: NaN wins, and -0 is below +0. `add` sums in fixed
 * point and rounds once, as `scatter` does, with `b` taken from the number of emits to that one
 * element: a thousand addends keep 53 bits of the largest. Doubles are cut at 2^-94 of the largest
 * addend. These take time and memory for the whole buffer, as well as for the emits.
 *
 * Floats and stores that are emitted in a loop of unknown length are counted in a first pass,
 * unless `emits` bounds them for each invocation. An invocation that exceeds it makes the engine's
 * next wait reject with a `KernelError`, and the buffer cannot be used again. That check costs the
 * wait one small read, unless the kernel's loops show that it keeps the bound.
 */
export function collective<T extends NumericType>(
  type: TypeLike<T> & TypeLike<SmallType>,
  op: T extends SmallScalar ? CollectiveOp : 'store',
  options?: { emits?: number },
): Parameter<'collective', T, Collective<Loaded<T>>>;
export function collective<T extends NumericType>(
  type: TypeLike<T>,
  op: T extends AtomicType
    ? CollectiveOp
    : T extends FloatType | DoubleType | HalfType
      ? 'store' | 'add' | 'min' | 'max'
      : 'store',
  options?: { emits?: number },
): Parameter<'collective', T, Collective<T>>;
export function collective(
  type: TypeLike<NumericType>,
  op: CollectiveOp,
  options: { emits?: number } = {},
): Parameter {
  checkOptionNames('collective', options, ['emits']);
  const { emits = UNCOUNTED_EMITS } = options;
  return buffer('collective', typeOf(type), Collective, { op, emits });
}

/** A buffer that is read and written anywhere. */
export function storage<T extends NumericType>(
  type: TypeLike<T> & TypeLike<SmallType>,
): Parameter<'storage', T, Writable<Loaded<T>>>;
export function storage<T extends NumericType>(
  type: TypeLike<T>,
): Parameter<'storage', T, Writable<T>>;
export function storage<V, S, H>(
  type: Compound<V, S, H>,
): CompoundParameter<'storage', S, H, CompoundWritable<V, S>>;
export function storage(type: TypeLike<NumericType> | Compound): Parameter {
  return isCompound(type)
    ? compoundBuffer('storage', type)
    : buffer('storage', typeOf(type), Writable);
}

/** A buffer of atomic integers. */
export function atomic<T extends AtomicType>(
  type: TypeLike<T>,
): Parameter<'storage', T, Atomic<T>> {
  return buffer('storage', typeOf(type), Atomic<T>, { atomic: true });
}
