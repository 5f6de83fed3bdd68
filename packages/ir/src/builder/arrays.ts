/** Arrays that a kernel declares for itself. */
import type { Loaded } from '../narrow-types.ts';
import type { ArrayMemory } from '../nodes.ts';
import { wordsOf, type NumericType, type SmallType } from '../types.ts';
import { CompoundWritable, layoutOf } from './compound-memory.ts';
import { isCompound, type Compound } from './compound.ts';
import { Atomic, Writable, type AtomicType } from './memory.ts';
import { currentTrace } from './trace.ts';
import { typeOf, type TypeLike } from './value.ts';

type Element = TypeLike<NumericType> | Compound;

function declare(
  space: ArrayMemory['space'],
  element: Element,
  length: number,
  name: string,
  atomic?: true,
): ArrayMemory {
  const trace = currentTrace();
  const layout = isCompound(element)
    ? layoutOf(element.shape)
    : { type: typeOf(element), stride: wordsOf(typeOf(element)) };
  const memory = { space, name: trace.freeName(name), ...layout, length, atomic };
  trace.memories.push(memory);
  return memory;
}

function writable(
  space: ArrayMemory['space'],
  element: Element,
  length: number,
  name: string,
): unknown {
  const memory = declare(space, element, length, name);
  return isCompound(element) ? new CompoundWritable(memory, element.shape) : new Writable(memory);
}

/**
 * An array for each invocation. It is zeroed when the invocation starts, wherever it is declared.
 * All of an invocation's arrays together hold at most 8 KiB.
 */
export function localArray<T extends NumericType>(
  type: TypeLike<T> & TypeLike<SmallType>,
  length: number,
  name?: string,
): Writable<Loaded<T>>;
export function localArray<T extends NumericType>(
  type: TypeLike<T>,
  length: number,
  name?: string,
): Writable<T>;
export function localArray<V, S>(
  type: Compound<V, S>,
  length: number,
  name?: string,
): CompoundWritable<V, S>;
export function localArray(type: Element, length: number, name = 'local'): unknown {
  return writable('local', type, length, name);
}

/** A zeroed array for each workgroup. With a workgroup size of 1 it is a task's scratch memory. */
export function workgroupArray<T extends NumericType>(
  type: TypeLike<T> & TypeLike<SmallType>,
  length: number,
  name?: string,
): Writable<Loaded<T>>;
export function workgroupArray<T extends NumericType>(
  type: TypeLike<T>,
  length: number,
  name?: string,
): Writable<T>;
export function workgroupArray<V, S>(
  type: Compound<V, S>,
  length: number,
  name?: string,
): CompoundWritable<V, S>;
export function workgroupArray(type: Element, length: number, name = 'tile'): unknown {
  return writable('workgroup', type, length, name);
}

/** A zeroed array of atomic integers for each workgroup. */
export function workgroupAtomics<T extends AtomicType>(
  type: TypeLike<T>,
  length: number,
  name = 'counters',
): Atomic<T> {
  return new Atomic(declare('workgroup', type, length, name, true));
}
