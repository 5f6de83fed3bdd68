/** Uniforms and buffers of structs and matrices. What a kernel does not use, it never loads. */
import type { Memory, Reference } from '../nodes.ts';
import { scalarsIn, wordsIn, type Shape } from '../shapes.ts';
import type { NumericType } from '../types.ts';
import { assemble, takeApart, valueOfItems } from './compound.ts';
import { Handle, type Index } from './memory.ts';
import { currentTrace, fail } from './trace.ts';
import { coerce, define, type Value } from './value.ts';

/** How memory holds elements of this shape. */
export function layoutOf(shape: Shape): { type: NumericType; stride: number } {
  const [scalar, other] = scalarsIn(shape);
  return { type: other ? 'u32' : scalar, stride: wordsIn(shape) };
}

export function declareCompoundUniform(name: string, shape: Shape): unknown {
  const { uniforms, host } = currentTrace();
  host.composites.push({ name, shape });
  const declare = (type: NumericType, { path }: { path: string }): Value => {
    uniforms.push({ name: path, type });
    return define(type, { kind: 'uniform', uniform: path });
  };
  return assemble(shape, { path: name, offset: 0 }, declare, valueOfItems);
}

export class CompoundHandle<V, S> extends Handle<NumericType> {
  readonly #shape: Shape;

  /** @internal */
  constructor(memory: Memory, shape: Shape) {
    super(memory);
    this.#shape = shape;
  }

  protected loadWhole(index: Index): V {
    const access = this.access(index);
    const load = (type: NumericType, { offset }: { offset: number }): Value => {
      const member = define(type, { kind: 'load', ...access, offset });
      currentTrace().incidental.add((member.operand() as Reference).id);
      return member;
    };
    return assemble(this.#shape, { path: access.memory, offset: 0 }, load, valueOfItems) as V;
  }

  protected storeParts(index: Index, whole: S): void {
    const access = this.access(index);
    const store = (type: NumericType, { offset }: { offset: number }, leaf: unknown): void => {
      const value = coerce(type, leaf as Value).operand();
      currentTrace().add({ kind: 'store', ...access, offset, value });
    };
    takeApart(this.#shape, { path: access.memory, offset: 0 }, whole, store, fail);
  }
}

export class CompoundReadable<V> extends CompoundHandle<V, never> {
  at(index: Index): V {
    return this.loadWhole(index);
  }
}

export class CompoundWritable<V, S> extends CompoundHandle<V, S> {
  at(index: Index): V {
    return this.loadWhole(index);
  }

  /** Members that are left out stay as they are. */
  put(index: Index, value: S): void {
    this.storeParts(index, value);
  }
}

export class CompoundOutput<V, S> extends CompoundHandle<V, S> {
  /** Members that are left out stay as they are. */
  set(value: S, position: Index = 0): void {
    this.storeParts(position, value);
  }
}

export class CompoundInout<V, S> extends CompoundOutput<V, S> {
  get(position: Index = 0): V {
    return this.loadWhole(position);
  }
}
