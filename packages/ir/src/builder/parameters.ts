import type { CollectiveOp, Memory } from '../nodes.ts';
import { lanesOf, type NumericType } from '../types.ts';
import { Atomic, Collective, InoutSlot, OutputSlot, Readable, Writable } from './memory.ts';
import { currentTrace } from './trace.ts';
import { define, typeOf, type TypeLike, type Value } from './value.ts';

type Role = 'uniform' | 'input' | 'output' | 'inout' | 'collective' | 'storage';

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
      stride: lanesOf(type),
      ...details,
    } as Memory;
    currentTrace().memories.push(memory);
    return new Handle(memory);
  };
  return { role, type, declare };
}

/** A value that all invocations share. */
export function uniform<T extends NumericType>(
  typeLike: TypeLike<T>,
): Parameter<'uniform', T, Value<T>> {
  const type = typeOf(typeLike);
  const declare = (name: string): Value<T> => {
    currentTrace().uniforms.push({ name, type });
    return define(type, { kind: 'uniform', uniform: name });
  };
  return { role: 'uniform', type, declare };
}

/** A buffer that is read anywhere. */
export function input<T extends NumericType>(
  type: TypeLike<T>,
): Parameter<'input', T, Readable<T>> {
  return buffer('input', typeOf(type), Readable<T>);
}

/** A buffer of which each invocation writes its own `slot` consecutive elements. */
export function output<T extends NumericType>(
  type: TypeLike<T>,
  { slot = 1 }: { slot?: number } = {},
): Parameter<'output', T, OutputSlot<T>> {
  return buffer('output', typeOf(type), OutputSlot<T>, { slot });
}

/** A buffer of which each invocation reads and writes its own `slot` consecutive elements. */
export function inout<T extends NumericType>(
  type: TypeLike<T>,
  { slot = 1 }: { slot?: number } = {},
): Parameter<'inout', T, InoutSlot<T>> {
  return buffer('inout', typeOf(type), InoutSlot<T>, { slot });
}

/** Marks a collective whose bound is to be counted from the kernel's body. */
export const UNCOUNTED_EMITS = 0;

/**
 * A buffer that any invocation can contribute to, at any index. `emits` bounds the contributions
 * of one invocation, and is needed only when they happen in a loop.
 */
export function collective<T extends NumericType>(
  type: TypeLike<T>,
  op: T extends 'i32' | 'u32' ? CollectiveOp : 'store',
  { emits = UNCOUNTED_EMITS }: { emits?: number } = {},
): Parameter<'collective', T, Collective<T>> {
  return buffer('collective', typeOf(type), Collective<T>, { op, emits });
}

/** A buffer that is read and written anywhere. WebGL2 cannot run it. */
export function storage<T extends NumericType>(
  type: TypeLike<T>,
): Parameter<'storage', T, Writable<T>> {
  return buffer('storage', typeOf(type), Writable<T>);
}

/** A buffer of atomic integers. WebGL2 cannot run it. */
export function atomic<T extends 'i32' | 'u32'>(
  type: TypeLike<T>,
): Parameter<'storage', T, Atomic<T>> {
  return buffer('storage', typeOf(type), Atomic<T>, { atomic: true });
}
