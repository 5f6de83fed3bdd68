import type { Block, Constant, Expression, Operand, Reference, Statement } from './nodes.ts';
import type { Op } from './ops.ts';
import { wordsOf, type Type } from './types.ts';
import { definedId, statementsIn } from './walk.ts';

/** Hands out the ids and labels of one body, to a pass that writes statements without the builder. */
export class Ids {
  #next: number;

  constructor(first = 0) {
    this.#next = first;
  }

  /** Ids that clash with none in `body`. */
  static beside(body: Block, parameters: readonly Reference[] = []): Ids {
    let highest = Math.max(0, ...parameters.map(({ id }) => id));
    for (const statement of statementsIn(body)) {
      const id = statement.kind === 'block' ? statement.label : (definedId(statement) ?? 0);
      if (id > highest) highest = id;
    }
    return new Ids(highest + 1);
  }

  next(): number {
    return this.#next++;
  }

  fresh(type: Type): Reference {
    return { id: this.#next++, type };
  }

  /** Appends a `let` to `into`. */
  define(into: Statement[], type: Type, expression: Expression): Reference {
    const result = this.fresh(type);
    into.push({ kind: 'let', result, expression });
    return result;
  }

  /** Appends an operation on `u32`s. */
  compute(into: Statement[], op: Op, ...args: Operand[]): Reference {
    return this.define(into, 'u32', { kind: 'op', op, args });
  }

  /** Appends a comparison. */
  compare(into: Statement[], op: Op, ...args: Operand[]): Reference {
    return this.define(into, 'bool', { kind: 'op', op, args });
  }
}

export function wordConstant(value: number): Constant {
  return { type: 'u32', bits: [value] };
}

export function zeroConstant(type: Type): Constant {
  return { type, bits: Array<number>(wordsOf(type)).fill(0) };
}
