/** What is known of each value in a kernel, found by reading its statements once, in order. */
import { EXTENT_UNIFORM } from '../builder/invocation.ts';
import {
  isConstant,
  type Expression,
  type ExpressionOf,
  type Kernel,
  type Operand,
  type StatementOf,
} from '../nodes.ts';
import type { Op } from '../ops.ts';
import { isWide, lanesOf, scalarOf } from '../types.ts';
import { isOnWide, operandsOf } from '../walk.ts';
import { Polynomial, polynomialOfOp, type Atom } from './polynomial.ts';
import { uniformityOf } from './uniformity.ts';

/** `low < high`. */
export interface Inequality {
  readonly low: Polynomial;
  readonly high: Polynomial;
  readonly isSigned: boolean;
}

/** One lane. A condition also says what follows from its being true, and from its being false. */
export interface Known {
  readonly value: Polynomial;
  readonly ifTrue?: readonly Inequality[];
  readonly ifFalse?: readonly Inequality[];
}

const MOST_INEQUALITIES = 16;
const SCRAMBLING: readonly Op[] = ['div', 'rem', 'shr', 'and', 'min', 'max', 'abs', 'convert'];
const number = (value: number): Polynomial => Polynomial.of(value);

export class Values {
  readonly index: Polynomial;
  readonly workgroupSize: number;
  readonly localIndex: Polynomial;
  /** The workgroup's index, in a kernel that has workgroups of several invocations. */
  readonly group: Atom | undefined;
  /** The invocation's place along two axes and along three. */
  readonly grids: readonly (readonly Polynomial[])[];
  /** What bounds those places, whatever the shader checks. */
  readonly givens: readonly Inequality[];
  /** Zero unless a divisor is, which makes a remainder stray from `a - b * (a / b)`. */
  readonly stray: Atom;
  readonly #written: ReadonlySet<string>;
  readonly #varying: ReadonlySet<number>;
  readonly #atoms = new Map<string, Atom>();
  readonly #known = new Map<number, readonly Known[]>();
  readonly #routines = new Map<object, number>();
  readonly #isShader: boolean;
  readonly #minima = new Map<Atom, readonly Polynomial[]>();
  readonly #scrambledVariables = new Set<number>();
  /** Ids, whose remainders are written in terms of their quotients. */
  readonly #ids = new Set<string>();
  /** Those that are quotients of the local index. */
  readonly #localParts = new Set<string>();

  /** `written` names the memories that the kernel changes. */
  constructor(kernel: Kernel, written: ReadonlySet<string>) {
    this.#written = written;
    this.#varying = uniformityOf(kernel).varying;
    this.#isShader = kernel.grid !== undefined;
    this.index = this.#atom('index', [], { isUniform: false });
    [this.stray] = this.#atom('stray', [], { isUniform: false }).atoms;
    this.#ids.add(this.index.key);

    this.workgroupSize = kernel.workgroupSize ?? 1;
    this.localIndex = this.#divide('rem', this.index, number(this.workgroupSize));
    this.#ids.add(this.localIndex.key);
    if (this.workgroupSize > 1)
      [this.group] = this.#divide('div', this.index, number(this.workgroupSize)).atoms;

    const workgroup = kernel.grid?.workgroup ?? [1, 1, 1];
    const extent = [0, 1, 2].map((axis) => this.#atom(`uniform ${EXTENT_UNIFORM} ${axis}`, []));
    const groups = extent.map((size, axis) => {
      const side = number(workgroup[axis]);
      return this.#divide('div', size.plus(side).minus(number(1)), side);
    });
    const placeIn = (
      flat: Polynomial,
      [width, height]: Polynomial[],
      axes: number,
    ): Polynomial[] => {
      this.#ids.add(flat.key);
      const [x, row] = (['rem', 'div'] as const).map((op) => this.#divide(op, flat, width));
      this.#ids.add(row.key);
      return axes === 2
        ? [x, row]
        : [x, this.#divide('rem', row, height), this.#divide('div', row, height)];
    };
    const hasExtent = kernel.uniforms.some(({ name }) => name === EXTENT_UNIFORM);
    this.grids = (hasExtent ? [2, 3] : []).map((axes) => {
      if (!this.group || !kernel.grid) return placeIn(this.index, extent, axes);
      const local = placeIn(this.localIndex, workgroup.map(number), workgroup[2] > 1 ? 3 : 2);
      const starts = placeIn(Polynomial.of(this.group), groups, axes);
      return starts.map((start, axis) =>
        start.times(number(workgroup[axis])).plus(local[axis] ?? number(0)),
      );
    });
    if (kernel.grid?.axes === 3) this.grids = this.grids.slice(1);
    for (const id of this.grids.flat()) this.#ids.add(id.key);
    this.givens = (this.grids[kernel.grid ? 0 : 1] ?? []).map((low, axis) => ({
      low,
      high: groups[axis].times(number(workgroup[axis])),
      isSigned: false,
    }));
  }

  /** The key of the one value, the same for all invocations, that some facts leave for an id. */
  fixedBy(facts: readonly Inequality[], id: Polynomial): string | undefined {
    const above = facts.filter(({ low }) => low.key === id.key).map(({ high }) => high);
    const next = id.plus(number(1)).key;
    const below = facts.filter(({ high }) => high.key === next).map(({ low }) => low);
    const isTight = (low: Polynomial): boolean =>
      low.atoms.every((atom) => atom.isUniform) &&
      above.some((high) => high.minus(low).constant === 1);
    return [...below, number(0)].find(isTight)?.key;
  }

  /** The same value, with the index spelled as its workgroup's start plus a bounded local part. */
  byWorkgroup(value: Polynomial): Polynomial {
    const traits = { isUniform: false, largest: this.workgroupSize - 1 };
    const factor = number(value.factorOf(this.index.atoms));
    return value.plus(factor.times(this.#atom('local', [], traits).minus(this.localIndex)));
  }

  of(operand: Operand, lane = 0): Known {
    if (!isConstant(operand)) return this.#known.get(operand.id)![lane];
    const { type, bits } = operand;
    if (!isWide(type)) return { value: number(bits[lane]) };
    return { value: this.#atom(`wide ${bits.slice(2 * lane, 2 * lane + 2)}`, []) };
  }

  #atom(key: string, sources: readonly Polynomial[], traits: Partial<Atom> = {}): Polynomial {
    const text = `${key}(${sources.map((source) => source.key).join(';')})`;
    if (!this.#atoms.has(text)) {
      const atoms = sources.flatMap((source) => source.atoms);
      const isUniform = traits.isUniform ?? atoms.every((atom) => atom.isUniform);
      this.#atoms.set(text, {
        id: this.#atoms.size,
        isSteady: atoms.every((atom) => atom.isSteady),
        largest: Infinity,
        ...traits,
        isUniform,
        isScrambled: (!isUniform && traits.isScrambled) || atoms.some((atom) => atom.isScrambled),
      });
    }
    return Polynomial.of(this.#atoms.get(text)!);
  }

  /** Unsigned, or with a dividend that is an id and a divisor that is not known to be negative. */
  #divide(op: 'div' | 'rem', a: Polynomial, b: Polynomial, isWritten = false): Polynomial {
    const { constant } = b;
    if (constant === 1) return op === 'div' ? a : number(0);
    if (a.key === this.localIndex?.key && constant !== undefined && constant >= this.workgroupSize)
      return op === 'div' ? number(0) : a;
    const isPositive = constant !== undefined && constant > 0;
    if (op === 'rem' && this.#ids.has(a.key)) {
      const rest = a.minus(b.times(this.#divide('div', a, b, isWritten)));
      return isWritten && !isPositive ? rest.plus(Polynomial.of(this.stray)) : rest;
    }
    const isLocal = a.key === this.localIndex?.key || this.#localParts.has(a.key);
    const most = a.key === this.localIndex?.key ? this.workgroupSize - 1 : a.largest();
    const largest = !isPositive
      ? most
      : op === 'rem'
        ? Math.min(constant - 1, most)
        : Math.floor(most / constant);
    const result = this.#atom(op, [a, b], { isScrambled: isWritten, largest });
    if (isLocal && isPositive && op === 'div') {
      this.#localParts.add(result.key);
      this.#ids.add(result.key);
    }
    return result;
  }

  /** The largest value of a difference that is known not to be negative. */
  #largestGap(gap: Polynomial): number {
    const bounds = gap.terms.flatMap(({ atoms, factor }) => {
      const others = factor === 1 && atoms.length === 1 ? this.#minima.get(atoms[0]) : undefined;
      return (others ?? []).map((other) =>
        gap.minus(Polynomial.of(atoms[0])).plus(other).largest(),
      );
    });
    return Math.min(gap.largest(), ...bounds);
  }

  /** Notes a loop's counter, and gives the most rounds that it can run. */
  enter({ counter, from, to, step }: StatementOf<'for'>): number {
    const [first, end] = [this.of(from).value, this.of(to).value];
    const rounds = Math.ceil(Math.min(this.#largestGap(end.minus(first)), end.largest()) / step);
    const largest = Math.max(rounds - 1, 0);
    const traits = { isUniform: false, isSteady: false, largest, role: 'round' } as const;
    const round = this.#atom(`round ${counter.id}`, [], traits);
    this.#known.set(counter.id, [{ value: first.plus(round.times(number(step))) }]);
    return rounds;
  }

  assign({ variable, value }: StatementOf<'var' | 'set'>): void {
    const atoms = this.lanesOf(value).flatMap((lane) => lane.value.atoms);
    if (atoms.some(({ isScrambled }) => isScrambled)) this.#scrambledVariables.add(variable.id);
  }

  lanesOf(operand: Operand): Known[] {
    return Array.from({ length: lanesOf(operand.type) }, (_, lane) => this.of(operand, lane));
  }

  define(statement: StatementOf<'let'>, isInLoop: boolean): void {
    const { result, expression, at } = statement;
    const lane = (_: unknown, k: number): Known => {
      if (expression.kind === 'op' && isOnWide(statement)) {
        // Polynomials are modulo 2^32, so they say nothing of these. A bitcast may mix lanes.
        const sources = expression.args.flatMap((arg) => this.lanesOf(arg)).map((of) => of.value);
        const key = `${expression.op} ${expression.args[0].type} ${result.type} ${k}`;
        return { value: this.#atom(key, sources, { isScrambled: true }) };
      }
      if (expression.kind === 'op') {
        // What has no place in a shader is the front end's own arithmetic on the ids.
        const isWritten = (at !== undefined || !this.#isShader) && this.#varying.has(result.id);
        return this.#operate(expression, scalarOf(result.type), k, isWritten);
      }
      const all = operandsOf(statement).flatMap((operand) => this.lanesOf(operand));
      if (expression.kind === 'shuffle') return all[expression.lanes[k]];
      const sources = all.map(({ value }) => value);
      const isScrambled =
        expression.kind !== 'get' || this.#scrambledVariables.has(expression.variable.id);
      const role = expression.kind === 'atomic' && expression.op === 'add' ? 'ticket' : undefined;
      const traits = { isUniform: false, isSteady: !isInLoop, isScrambled, role } as const;
      const pure = this.#pure(expression, sources, k, isWide(result.type));
      return { value: pure ?? this.#atom(`value ${result.id} ${k}`, [], traits) };
    };
    this.#known.set(result.id, Array.from({ length: lanesOf(result.type) }, lane));
  }

  #pure(
    expression: Expression,
    sources: Polynomial[],
    lane: number,
    isPair: boolean,
  ): Polynomial | undefined {
    switch (expression.kind) {
      case 'uniform':
        return this.#atom(`uniform ${expression.uniform} ${lane}`, []);
      case 'length':
        return this.#atom(`length ${expression.memory}`, []);
      case 'call': {
        const { routine } = expression;
        if (!this.#routines.has(routine)) this.#routines.set(routine, this.#routines.size);
        const key = `call ${this.#routines.get(routine)} ${lane}`;
        return this.#atom(key, sources, { isScrambled: true });
      }
      case 'load': {
        if (this.#written.has(expression.memory)) return undefined;
        const word = isPair ? `pair ${expression.offset + 2 * lane}` : expression.offset + lane;
        const key = `load ${expression.memory} ${word}`;
        return this.#atom(key, sources, { isScrambled: true });
      }
      case 'builtin': {
        const { builtin } = expression;
        if (builtin === 'index') return this.index;
        if (builtin === 'count') return this.#atom(builtin, []);
        if (builtin.startsWith('subgroup')) return this.#atom(builtin, [this.index]);
        if (builtin === 'localIndex') return this.localIndex;
        return this.#divide('div', this.index, number(this.workgroupSize));
      }
      default:
        return undefined;
    }
  }

  #operate({ op, args }: ExpressionOf<'op'>, to: string, lane: number, isWritten: boolean): Known {
    const known = args.map((arg) => this.of(arg, lane));
    const sources = known.map(({ value }) => value);
    const from = scalarOf(args.at(-1)!.type);
    const opaque = (largest = Infinity): Polynomial =>
      this.#atom(`${op} ${from} ${to}`, sources, {
        isScrambled: isWritten && SCRAMBLING.includes(op),
        largest,
      });
    if (from === 'bool') return { value: opaque(), ...implications(op, known) };
    if (from === 'f32' || to === 'f32') return { value: opaque() };

    const isSigned = from === 'i32';
    const [a, b] = sources;
    if (to === 'bool') return { value: opaque(), ...(b && comparison(op, a, b, isSigned)) };
    if (op === 'select') {
      const [, accept, reject] = sources;
      const isGap = known[0].ifTrue?.some(({ low, high }) => high.minus(low).key === accept.key);
      const largest = isGap ? this.#largestGap(accept) : accept.largest();
      return { value: opaque(Math.max(largest, reject.largest())) };
    }
    const exact =
      polynomialOfOp(op, (k) => sources[k]) ?? (b && this.#division(op, a, b, isSigned, isWritten));
    if (exact) return { value: exact };
    const isCapped = op === 'and' || (op === 'min' && !isSigned);
    const value = opaque(isCapped ? Math.min(a.largest(), b.largest()) : Infinity);
    if (op === 'min') this.#minima.set(value.atoms[0], sources);
    return { value };
  }

  /** A quotient or a remainder, however it is written. */
  #division(
    op: Op,
    a: Polynomial,
    b: Polynomial,
    isSigned: boolean,
    isWritten: boolean,
  ): Polynomial | undefined {
    const { constant } = b;
    const isId = this.#ids.has(a.key);
    if (op === 'div' || op === 'rem') {
      if (!isSigned || (a.largest() < Infinity && b.largest() < Infinity)) {
        return this.#divide(op, a, b, isWritten);
      }
      if (!isId) return undefined;
      if (b.largest() < Infinity) return this.#divide(op, a, b, isWritten);
      const quotient = this.#atom('signed div', [a, b], { isScrambled: true });
      return op === 'div' ? quotient : a.minus(b.times(quotient)).plus(Polynomial.of(this.stray));
    }
    if (constant === undefined || constant < 0 || (isSigned && !isId)) return undefined;
    if (op === 'shr' && constant < 31)
      return this.#divide('div', a, number(1 << constant), isWritten);
    const isMask = op === 'and' && (constant & (constant + 1)) === 0 && constant < 0x7fffffff;
    return isMask ? this.#divide('rem', a, number(constant + 1), isWritten) : undefined;
  }
}

function implications(op: Op, [a, b]: readonly Known[]): Omit<Known, 'value'> {
  const both = (side: 'ifTrue' | 'ifFalse'): Inequality[] =>
    [...(a[side] ?? []), ...(b[side] ?? [])].slice(0, MOST_INEQUALITIES);
  if (op === 'not') return { ifTrue: a.ifFalse, ifFalse: a.ifTrue };
  if (op === 'and') return { ifTrue: both('ifTrue') };
  return op === 'or' ? { ifFalse: both('ifFalse') } : {};
}

function comparison(op: Op, a: Polynomial, b: Polynomial, isSigned: boolean): Omit<Known, 'value'> {
  if (op === 'eq' || op === 'ne') {
    const same = [a, b].map((low) => ({
      low,
      high: (low === a ? b : a).plus(number(1)),
      isSigned,
    }));
    return op === 'eq' ? { ifTrue: same } : { ifFalse: same };
  }
  const [low, high] = op === 'lt' || op === 'ge' ? [a, b] : [b, a];
  const below = [{ low, high, isSigned }];
  const notBelow = [{ low: high, high: low.plus(number(1)), isSigned }];
  const isStrict = op === 'lt' || op === 'gt';
  return isStrict ? { ifTrue: below, ifFalse: notBelow } : { ifTrue: notBelow, ifFalse: below };
}
