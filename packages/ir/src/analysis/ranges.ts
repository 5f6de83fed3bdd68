/**
 * The index analysis's intervals, written as statements that run before a loop. A bound holds if its
 * conditions do, which say that nothing wrapped on the way. Constants fold as the statements are made.
 */
import { wordConstant as word, type Ids } from '../ids.ts';
import {
  isConstant,
  type ExpressionOf,
  type Operand,
  type Reference,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import { evaluateOp, type Op } from '../ops.ts';
import type { Cursor } from './cursors.ts';
import { isWord, type IndexAnalysis, type IndexPolynomial } from './indices.ts';

export interface Range {
  readonly low: Operand;
  readonly high: Operand;
  readonly conditions: readonly Operand[];
  /** It rests on data, so a buffer may well be shorter than `high` with every access in range. */
  readonly isLoose?: boolean;
}

const MOST = 0xffffffff;
/** A table that is indexed through a mask this small is likely to be complete. */
const LARGEST_TIGHT_MASK = 255;
const ANYTHING: Range = {
  low: { type: 'u32', bits: [0] },
  high: { type: 'u32', bits: [MOST] },
  conditions: [],
  isLoose: true,
};
const TRUE: Operand = { type: 'bool', bits: [1] };

export const constantOf = (operand: Operand): number | undefined =>
  isConstant(operand) ? operand.bits[0] : undefined;
const exactly = (value: Operand): Range => ({ low: value, high: value, conditions: [] });
const isExact = ({ low, high }: Range): boolean => low === high;

export class Ranges {
  /** What computes the bounds. */
  readonly statements: Statement[] = [];
  readonly #ids: Ids;
  readonly #indices: IndexAnalysis;
  readonly #knowsOthers: boolean;
  readonly #ranges = new Map<number, Range>();
  readonly #computed = new Map<string, Operand>();

  /** A value that `indices` has no definition of is known exactly if `knowsOthers`, and otherwise not at all. */
  constructor(ids: Ids, indices: IndexAnalysis, knowsOthers: boolean) {
    this.#ids = ids;
    this.#indices = indices;
    this.#knowsOthers = knowsOthers;
  }

  compute(op: Op, a: Operand, b: Operand): Operand {
    const type = op === 'le' || op === 'lt' || a.type === 'bool' ? 'bool' : 'u32';
    if (isConstant(a) && isConstant(b))
      return { type, bits: evaluateOp(op, [a.bits, b.bits], a.type, type) };
    if ((op === 'add' || op === 'sub') && constantOf(b) === 0) return a;
    if (op === 'add' && constantOf(a) === 0) return b;
    if (op === 'mul' && constantOf(b) === 1) return a;
    if (op === 'le' && constantOf(a) === 0) return TRUE;
    if (op === 'mul' && (constantOf(a) === 0 || constantOf(b) === 0)) return word(0);
    const key = [
      op,
      ...[a, b].map((each) => (isConstant(each) ? `#${each.bits}` : each.id)),
    ].join();
    if (!this.#computed.has(key)) {
      this.#computed.set(
        key,
        this.#ids.define(this.statements, type, { kind: 'op', op, args: [a, b] }),
      );
    }
    return this.#computed.get(key)!;
  }

  of(operand: Operand): Range {
    if (isConstant(operand)) return exactly(word(operand.bits[0]));
    return this.#indices.once(this.#ranges, operand, ANYTHING, () => {
      const polynomial = this.#indices.polynomialOf(operand);
      const isAtom = polynomial.terms[0]?.atoms[0]?.id === operand.id;
      const range = isAtom ? this.#ofAtom(operand) : this.#ofPolynomial(polynomial);
      return range ? withoutConstantConditions(range) : ANYTHING;
    });
  }

  /** Says where a cursor of `loop` is when the value `id` reads it. */
  follow(id: number, { variable, perRound, sofar }: Cursor, loop: StatementOf<'for'>): void {
    const start = this.#ids.define(this.statements, 'u32', { kind: 'get', variable });
    const span = this.compute('sub', this.compute('sub', loop.to, loop.from), word(1));
    const rounds = {
      low: word(0),
      high: this.compute('div', span, word(loop.step)),
      conditions: [this.compute('le', loop.to, word(MOST - loop.step))],
    };
    const gain = this.#sum(this.#product(rounds, exactly(word(perRound))), exactly(word(sofar)));
    this.#ranges.set(
      id,
      withoutConstantConditions(this.#shifted({ ...gain, low: word(0) }, start)),
    );
  }

  /** The terms that are known exactly may wrap as they like. The others must not. */
  #ofPolynomial({ terms }: IndexPolynomial): Range {
    let shift: Operand = word(0);
    let added: Range | undefined;
    let taken: Range | undefined;
    for (const { atoms, factor } of terms) {
      const ranges = atoms.map((atom) => this.of(atom));
      if (ranges.every((range) => isExact(range) && range.conditions.length === 0)) {
        const term = ranges.reduce<Operand>(
          (all, { low }) => this.compute('mul', low, all),
          word(factor >>> 0),
        );
        shift = this.compute('add', shift, term);
        continue;
      }
      const product = ranges.reduce((all, range) => this.#product(all, range));
      const term =
        Math.abs(factor) === 1 ? product : this.#product(product, exactly(word(Math.abs(factor))));
      if (factor > 0) added = added ? this.#sum(added, term) : term;
      else taken = taken ? this.#sum(taken, term) : term;
    }
    const shifted = added ? this.#shifted(added, shift) : exactly(shift);
    return taken ? this.#difference(shifted, taken) : shifted;
  }

  /** A shift may be negative: it may wrap, if both ends do. */
  #shifted(range: Range, shift: Operand): Range {
    if (constantOf(shift) === 0) return range;
    const [low, high] = [range.low, range.high].map((end) => this.compute('add', end, shift));
    return joined(range, range, low, high, this.compute('le', low, high));
  }

  #sum(a: Range, b: Range): Range {
    const [low, high] = [this.compute('add', a.low, b.low), this.compute('add', a.high, b.high)];
    return joined(a, b, low, high, this.compute('le', b.high, high));
  }

  #difference(a: Range, b: Range): Range {
    const [low, high] = [this.compute('sub', a.low, b.high), this.compute('sub', a.high, b.low)];
    return joined(a, b, low, high, this.compute('le', b.high, a.low));
  }

  #product(a: Range, b: Range): Range {
    if (isConstant(a.high) && !isConstant(b.high)) return this.#product(b, a);
    const factor = constantOf(b.high);
    const fits = factor
      ? this.compute('le', a.high, word(Math.floor(MOST / factor)))
      : this.compute('le', this.compute('mulHigh', a.high, b.high), word(0));
    return joined(
      a,
      b,
      this.compute('mul', a.low, b.low),
      this.compute('mul', a.high, b.high),
      fits,
    );
  }

  #ofAtom(atom: Reference): Range | undefined {
    const definition = this.#indices.definitionOf(atom);
    if (!definition) return this.#knowsOthers ? exactly({ id: atom.id, type: 'u32' }) : undefined;
    if (definition.kind === 'for') return this.#ofCounter(definition);
    const expression = this.#indices.expressionOf(atom);
    return expression?.kind === 'op' && isWord(atom) ? this.#ofOp(expression, atom) : undefined;
  }

  #ofCounter({ from, to, step }: StatementOf<'for'>): Range {
    const [start, end] = [this.of(from), this.of(to)];
    const last = this.compute('sub', end.high, word(1));
    if (step === 1) return { ...joined(start, end, start.low, last), isLoose: end.isLoose };
    if (!isExact(start) || end.isLoose) return { ...end, low: word(0), high: last };
    const spare = this.compute('rem', this.compute('sub', last, start.low), word(step));
    const staysUnwrapped = this.compute('le', end.high, word(MOST - step));
    return joined(start, end, start.low, this.compute('sub', last, spare), staysUnwrapped);
  }

  #ofOp({ op, args }: ExpressionOf<'op'>, { type }: Reference): Range | undefined {
    if (args.length < 2) return undefined;
    const [a, b] = args.slice(-2).map((arg) => this.of(arg));
    switch (op) {
      case 'and':
        return belowEither(a, b);
      case 'or':
      case 'xor':
        return { ...this.#sum(a, b), low: word(0), isLoose: true };
      case 'select':
        return { ...joined(a, b, word(0), this.compute('max', a.high, b.high)), isLoose: true };
      default:
        return type === 'u32' ? this.#ofUnsignedOp(op, a, b) : undefined;
    }
  }

  #ofUnsignedOp(op: Op, a: Range, b: Range): Range | undefined {
    if (op === 'min') return belowEither(a, b);
    if (op === 'max')
      return joined(a, b, this.compute(op, a.low, b.low), this.compute(op, a.high, b.high));
    if (op === 'rem') return { ...b, low: word(0), high: this.compute('sub', b.high, word(1)) };
    if ((op !== 'shr' && op !== 'div') || !isExact(b)) return undefined;
    return joined(a, b, this.compute(op, a.low, b.low), this.compute(op, a.high, b.low));
  }
}

function joined(a: Range, b: Range, low: Operand, high: Operand, ...more: Operand[]): Range {
  const conditions = [...new Set([...a.conditions, ...b.conditions, ...more])];
  return { low, high, conditions, isLoose: a.isLoose || b.isLoose };
}

/** For a value that exceeds neither: keeps the bound that is likelier to be the point of it. */
function belowEither(a: Range, b: Range): Range {
  const [first, second] = [constantOf(a.high), constantOf(b.high)];
  const prefersFirst =
    first !== undefined && second !== undefined ? first < second : isExact(a) || b.isLoose;
  const chosen = prefersFirst ? a : b;
  const isLoose = chosen.isLoose || (constantOf(chosen.high) ?? 0) > LARGEST_TIGHT_MASK;
  return { ...chosen, low: word(0), isLoose };
}

function withoutConstantConditions(range: Range): Range {
  if (range.conditions.some((condition) => constantOf(condition) === 0)) return ANYTHING;
  return { ...range, conditions: range.conditions.filter((condition) => !isConstant(condition)) };
}
