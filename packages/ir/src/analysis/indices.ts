/**
 * Index analysis. An integer is taken apart into a polynomial in the values that sums and products
 * do not explain, which is exact modulo 2^32. Alignments, strides and bounds are all read from that.
 */
import {
  isConstant,
  type Expression,
  type Operand,
  type Reference,
  type Statement,
} from '../nodes.ts';
import { Polynomial, polynomialOfOp } from './polynomial.ts';

/** Its atoms are values of the IR. */
export type IndexPolynomial = Polynomial<Reference>;

/** A value is at most `slope * index + base`. Wrapping only lowers it, so that still holds. */
export interface AffineBound {
  readonly slope: number;
  readonly base: number;
}

/** A longer chain of definitions is not followed, which spares the stack. */
const DEEPEST = 200;

export const isWord = ({ type }: Operand): boolean => type === 'u32' || type === 'i32';

/** 1, 2 or 4: what a number is a multiple of. */
export const alignmentOf = (value: number): number => (value | 4) & -(value | 4);

const summed = (a?: AffineBound, b?: AffineBound): AffineBound | undefined =>
  a && b && { slope: a.slope + b.slope, base: a.base + b.base };

function multiplied(a?: AffineBound, b?: AffineBound): AffineBound | undefined {
  if (!a || !b || a.slope * b.slope !== 0) return undefined;
  return { slope: a.slope * b.base + b.slope * a.base, base: a.base * b.base };
}

/** Answers on demand, so that only indices and what leads to them are ever looked at. */
export class IndexAnalysis {
  readonly #definitions: ReadonlyMap<number, Statement>;
  readonly #polynomials = new Map<number, IndexPolynomial>();
  readonly #alignments = new Map<number, number>();
  readonly #bounds = new Map<number, AffineBound | undefined>();
  #depth = 0;

  /** A value with no definition here is an atom. */
  constructor(definitions: ReadonlyMap<number, Statement>) {
    this.#definitions = definitions;
  }

  definitionOf(operand: Operand): Statement | undefined {
    return isConstant(operand) ? undefined : this.#definitions.get(operand.id);
  }

  expressionOf(operand: Operand): Expression | undefined {
    const definition = this.definitionOf(operand);
    return definition?.kind === 'let' ? definition.expression : undefined;
  }

  /** Derives a fact of a value once, or gives `unknown` at the end of too long a chain. */
  once<T>(facts: Map<number, T>, { id }: Reference, unknown: T, derive: () => T): T {
    if (!facts.has(id)) {
      facts.set(id, ++this.#depth > DEEPEST ? unknown : derive());
      this.#depth--;
    }
    return facts.get(id)!;
  }

  polynomialOf(operand: Operand): IndexPolynomial {
    if (isConstant(operand)) return Polynomial.of<Reference>(operand.bits[0]);
    const known = this.#polynomials.get(operand.id);
    if (known) return known;
    const atom = Polynomial.of(operand);
    return this.once(this.#polynomials, operand, atom, () => {
      const expression = this.expressionOf(operand);
      if (expression?.kind !== 'op' || !isWord(operand) || !expression.args.every(isWord))
        return atom;
      return polynomialOfOp(expression.op, (k) => this.polynomialOf(expression.args[k])) ?? atom;
    });
  }

  /** What a value gains when `counter` gains 1, if that is a constant and all else is `isSteady`. */
  strideOf(
    operand: Operand,
    counter: Reference,
    isSteady: (atom: Reference) => boolean,
  ): number | undefined {
    let stride = 0;
    for (const { atoms, factor } of this.polynomialOf(operand).terms) {
      if (atoms.length === 1 && atoms[0].id === counter.id) stride = factor;
      else if (!atoms.every(isSteady)) return undefined;
    }
    return stride;
  }

  /** 1, 2 or 4. */
  alignmentOf(operand: Operand): number {
    const terms = this.polynomialOf(operand).terms.map(({ atoms, factor }) =>
      atoms.reduce(
        (product, atom) => alignmentOf(product * this.#alignmentOfAtom(atom)),
        alignmentOf(factor),
      ),
    );
    return Math.min(4, ...terms);
  }

  #alignmentOfAtom(atom: Reference): number {
    return this.once(this.#alignments, atom, 1, () => {
      const definition = this.definitionOf(atom);
      if (definition?.kind === 'for')
        return alignmentOf(this.alignmentOf(definition.from) | definition.step);
      const expression = this.expressionOf(atom);
      if (expression?.kind !== 'op') return 1;
      const { op, args } = expression;
      const ofOperands = (): number[] => args.slice(-2).map((arg) => this.alignmentOf(arg));
      if (op === 'and') return Math.max(...ofOperands());
      if (op === 'shl') return this.alignmentOf(args[0]);
      return ['or', 'min', 'max', 'select'].includes(op) ? Math.min(...ofOperands()) : 1;
    });
  }

  /** In terms of the invocation's index, for the value as a `u32`. */
  affineBoundOf(operand: Operand): AffineBound | undefined {
    let total: AffineBound | undefined = { slope: 0, base: 0 };
    for (const { atoms, factor } of this.polynomialOf(operand).terms) {
      const term = atoms.reduce<AffineBound | undefined>(
        (product, atom) => product && multiplied(product, this.#affineBoundOfAtom(atom)),
        factor > 0 ? { slope: 0, base: factor } : undefined,
      );
      total = summed(total, term);
    }
    return total;
  }

  #affineBoundOfAtom(atom: Reference): AffineBound | undefined {
    return this.once(this.#bounds, atom, undefined, () => {
      const definition = this.definitionOf(atom);
      if (definition?.kind === 'for')
        return summed(this.affineBoundOf(definition.to), { slope: 0, base: -1 });
      const expression = this.expressionOf(atom);
      if (expression?.kind === 'builtin' && expression.builtin === 'index')
        return { slope: 1, base: 0 };
      if (expression?.kind !== 'op') return undefined;
      const { op, args } = expression;
      if (op === 'or') return summed(this.affineBoundOf(args[0]), this.affineBoundOf(args[1]));
      const isBelowBoth = op === 'and' || (op === 'min' && atom.type === 'u32');
      return isBelowBoth ? (this.affineBoundOf(args[0]) ?? this.affineBoundOf(args[1])) : undefined;
    });
  }
}
