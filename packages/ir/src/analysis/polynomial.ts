/** Integer values as polynomials in the values that arithmetic cannot take apart. */
import type { Op } from '../ops.ts';

interface Identified {
  readonly id: number;
}

/** An atom with what the search for races needs to know of it. */
export interface Atom extends Identified {
  /** The same for all invocations. */
  readonly isUniform: boolean;
  /** The same wherever one invocation computes it. */
  readonly isSteady: boolean;
  /** Comes from data, or from an operation that gives many invocations one result. */
  readonly isScrambled: boolean;
  /** A loop's round, or what an atomic add gave. */
  readonly role?: 'round' | 'ticket';
  /** As a `u32`. */
  readonly largest: number;
}

interface Term<A> {
  readonly atoms: readonly A[];
  readonly factor: number;
}

function compareAtoms({ atoms: a }: Term<Identified>, { atoms: b }: Term<Identified>): number {
  for (let k = 0; k < a.length && k < b.length; k++)
    if (a[k].id !== b[k].id) return a[k].id - b[k].id;
  return a.length - b.length;
}

/** Factors wrap as `i32`. */
export class Polynomial<A extends Identified = Atom> {
  readonly terms: readonly Term<A>[];
  #key: string | undefined;

  /** The terms are in order, and none is zero. */
  private constructor(terms: readonly Term<A>[]) {
    this.terms = terms;
  }

  static of(value: number | Atom): Polynomial;
  static of<A extends Identified>(value: number | A): Polynomial<A>;
  static of<A extends Identified>(value: number | A): Polynomial<A> {
    if (typeof value !== 'number') return new Polynomial([{ atoms: [value], factor: 1 }]);
    return new Polynomial<A>((value | 0) === 0 ? [] : [{ atoms: [], factor: value | 0 }]);
  }

  static #sumOf<A extends Identified>(terms: Term<A>[]): Polynomial<A> {
    const sums: Term<A>[] = [];
    for (const term of terms.sort(compareAtoms)) {
      const isLike = sums.length > 0 && compareAtoms(sums.at(-1)!, term) === 0;
      const sum = isLike
        ? { atoms: term.atoms, factor: (sums.pop()!.factor + term.factor) | 0 }
        : term;
      if (sum.factor !== 0) sums.push(sum);
    }
    return new Polynomial(sums);
  }

  /** Equal polynomials have equal keys. */
  get key(): string {
    return (this.#key ??= this.terms
      .map(({ atoms, factor }) => `${factor}:${keyOf(atoms)}`)
      .join());
  }

  get atoms(): A[] {
    return this.terms.flatMap(({ atoms }) => atoms);
  }

  /** The term with no atoms. */
  get offset(): number {
    return this.factorOf([]);
  }

  get constant(): number | undefined {
    return this.atoms.length === 0 ? this.offset : undefined;
  }

  factorOf(atoms: readonly A[]): number {
    const isSame = (own: readonly A[]): boolean =>
      own.length === atoms.length && own.every((atom, k) => atom === atoms[k]);
    return this.terms.find((term) => isSame(term.atoms))?.factor ?? 0;
  }

  plus(other: Polynomial<A>): Polynomial<A> {
    return Polynomial.#sumOf(this.terms.concat(other.terms));
  }

  minus(other: Polynomial<A>): Polynomial<A> {
    return this.plus(other.times(Polynomial.of<A>(-1)));
  }

  times(other: Polynomial<A>): Polynomial<A> {
    const product = (a: Term<A>, b: Term<A>): Term<A> => ({
      atoms: [...a.atoms, ...b.atoms].sort((x, y) => x.id - y.id),
      factor: Math.imul(a.factor, b.factor),
    });
    return Polynomial.#sumOf(this.terms.flatMap((a) => other.terms.map((b) => product(a, b))));
  }

  /** The terms whose atoms pass a test. */
  where(test: (atoms: readonly A[]) => boolean): Polynomial<A> {
    return new Polynomial(this.terms.filter(({ atoms }) => test(atoms)));
  }

  /** No value of it is larger, or this is `Infinity`. */
  largest(this: Polynomial, boundOf: (atom: Atom) => number = (atom) => atom.largest): number {
    let total = 0;
    for (const { atoms, factor } of this.terms) {
      if (factor < 0) return Infinity;
      total += atoms.reduce((product, atom) => product * boundOf(atom), factor);
    }
    return total <= 0x7fffffff ? total : Infinity;
  }
}

export function greatestDivisor(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : greatestDivisor(b, a % b);
}

const keyOf = (atoms: readonly Identified[]): string => atoms.map(({ id }) => id).join('*');

const MOST_ATOMS = 24;

function exactResult<A extends Identified>(
  op: Op,
  operand: (position: number) => Polynomial<A>,
): Polynomial<A> | undefined {
  switch (op) {
    case 'convert':
    case 'bitcast':
      return operand(0);
    case 'neg':
      return Polynomial.of<A>(0).minus(operand(0));
    case 'add':
      return operand(0).plus(operand(1));
    case 'sub':
      return operand(0).minus(operand(1));
    case 'mul':
      return operand(0).times(operand(1));
    case 'shl': {
      const { constant } = operand(1);
      return constant === undefined ? undefined : operand(0).times(Polynomial.of<A>(1 << constant));
    }
    default:
      return undefined;
  }
}

/** The result of an operation on integers, if it is a polynomial in its operands and stays short. */
export function polynomialOfOp<A extends Identified>(
  op: Op,
  operand: (position: number) => Polynomial<A>,
): Polynomial<A> | undefined {
  const result = exactResult(op, operand);
  const size = result?.terms.reduce((total, { atoms }) => total + atoms.length, 0) ?? 0;
  return size <= MOST_ATOMS ? result : undefined;
}
