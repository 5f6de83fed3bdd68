/** Integer values as polynomials in the values that arithmetic cannot take apart. */

export interface Atom {
  readonly id: number;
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

interface Term {
  readonly atoms: readonly Atom[];
  readonly factor: number;
}

/** Factors wrap as `i32`. */
export class Polynomial {
  readonly terms: readonly Term[];
  /** Equal polynomials have equal keys. */
  readonly key: string;

  private constructor(terms: readonly Term[]) {
    const sums = new Map<string, Term>();
    for (const { atoms, factor } of terms) {
      const key = keyOf(atoms);
      sums.set(key, { atoms, factor: (factor + (sums.get(key)?.factor ?? 0)) | 0 });
    }
    const kept = [...sums].filter(([, { factor }]) => factor !== 0);
    kept.sort(([a], [b]) => (a < b ? -1 : 1));
    this.terms = kept.map(([, term]) => term);
    this.key = kept.map(([key, { factor }]) => `${factor}:${key}`).join();
  }

  static of(value: number | Atom): Polynomial {
    const isNumber = typeof value === 'number';
    return new Polynomial([
      isNumber ? { atoms: [], factor: value } : { atoms: [value], factor: 1 },
    ]);
  }

  get atoms(): Atom[] {
    return this.terms.flatMap(({ atoms }) => atoms);
  }

  /** The term with no atoms. */
  get offset(): number {
    return this.factorOf([]);
  }

  get constant(): number | undefined {
    return this.atoms.length === 0 ? this.offset : undefined;
  }

  factorOf(atoms: readonly Atom[]): number {
    const isSame = (own: readonly Atom[]): boolean =>
      own.length === atoms.length && own.every((atom, k) => atom === atoms[k]);
    return this.terms.find((term) => isSame(term.atoms))?.factor ?? 0;
  }

  plus(other: Polynomial): Polynomial {
    return new Polynomial([...this.terms, ...other.terms]);
  }

  minus(other: Polynomial): Polynomial {
    return this.plus(other.times(Polynomial.of(-1)));
  }

  times(other: Polynomial): Polynomial {
    const product = (a: Term, b: Term): Term => ({
      atoms: [...a.atoms, ...b.atoms].sort((x, y) => x.id - y.id),
      factor: Math.imul(a.factor, b.factor),
    });
    return new Polynomial(this.terms.flatMap((a) => other.terms.map((b) => product(a, b))));
  }

  /** The terms whose atoms pass a test. */
  where(test: (atoms: readonly Atom[]) => boolean): Polynomial {
    return new Polynomial(this.terms.filter(({ atoms }) => test(atoms)));
  }

  /** No value of it is larger, or this is `Infinity`. */
  largest(boundOf: (atom: Atom) => number = (atom) => atom.largest): number {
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

const keyOf = (atoms: readonly Atom[]): string => atoms.map(({ id }) => id).join('*');
