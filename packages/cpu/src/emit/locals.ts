import { lanesOf, type Type } from '@isobit/ir';
import type { ValueType } from '../wasm/code.ts';

/** A scalar `bool` is 0 or 1. In a vector it is a lane of zeros or of ones. */
export function valueTypeOf(type: Type): ValueType {
  if (lanesOf(type) > 1) return 'v128';
  return type === 'bool' ? 'i32' : (type.replace('u', 'i') as ValueType);
}

/** A function's locals. They are reused, since the baseline compiler's time grows with their number. */
export class Locals {
  readonly types: ValueType[];
  readonly #spare: Record<ValueType, number[]> = { i32: [], i64: [], f32: [], f64: [], v128: [] };
  readonly #taken: number[] = [];

  constructor(parameters: readonly ValueType[]) {
    this.types = [...parameters];
  }

  /** A local for the whole function. */
  reserve(type: ValueType): number {
    return this.types.push(type) - 1;
  }

  /** A local until the innermost `scope` ends. */
  take(type: ValueType): number {
    const local = this.#spare[type].pop() ?? this.reserve(type);
    this.#taken.push(local);
    return local;
  }

  scope<T>(build: () => T): T {
    const outer = this.#taken.length;
    const built = build();
    for (const local of this.#taken.splice(outer)) this.#spare[this.types[local]].push(local);
    return built;
  }
}
