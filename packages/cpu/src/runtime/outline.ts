/** The part of a kernel that its amount of work depends on: its loops, and how their bounds are computed. */
import {
  accessOf,
  buffersOf,
  definitionsIn,
  isConstant,
  isLoop,
  isWide,
  lanesOf,
  referencesOf,
  someStatement,
  statementsIn,
  type Block,
  type Builtin,
  type Kernel,
  type Op,
  type Operand,
  type Routine,
  type Statement,
  type StatementOf,
  type Type,
} from '@isobit/ir';
import { argumentWord, COUNT_WORD, lengthWord } from '../emit/arguments.ts';

/** A scalar. It names others by their positions, which are earlier than its own. */
export type Term =
  | { readonly kind: 'unknown' }
  | { readonly kind: 'constant'; readonly bits: number }
  | { readonly kind: 'argument'; readonly word: number }
  | { readonly kind: 'builtin'; readonly builtin: Builtin }
  | { readonly kind: 'counter'; readonly args: readonly [from: number, to: number] }
  | {
      readonly kind: 'op';
      readonly op: Op;
      readonly args: readonly number[];
      readonly types: readonly [operands: Type, result: Type];
    };

export interface Loop {
  /** Absent if only a `break` ends it. */
  readonly range?: readonly [from: number, to: number, step: number];
  /** Present if its length depends on the data: the uniforms' words that it compares anything with. */
  readonly limits?: readonly number[];
  readonly body: Part;
}

export interface Part {
  /** Outside its loops, on both sides of each branch. */
  readonly steps: number;
  readonly loops: readonly Loop[];
}

/** Plain data, so that it can be kept with compiled code. */
export interface Outline {
  readonly terms: readonly Term[];
  readonly body: Part;
  readonly statements: number;
}

const ACCESS_STEPS = 3;
const DEEPEST = 64;
/** Calls can multiply loops without end. Past this many, each call counts as one open loop. */
const MOST_LOOPS = 1000;

const calleeOf = (statement: Statement): Routine | undefined =>
  statement.kind === 'let' && statement.expression.kind === 'call'
    ? statement.expression.routine
    : undefined;

const straightSteps = new WeakMap<Routine, number | undefined>();

/** Nothing if it has a loop. */
function stepsOfStraight(routine: Routine): number | undefined {
  if (!straightSteps.has(routine)) {
    let steps = 0;
    const repeats = someStatement(routine.body, (statement) => {
      const callee = calleeOf(statement);
      steps += callee ? (stepsOfStraight(callee) ?? NaN) : 1;
      return isLoop(statement) || Number.isNaN(steps);
    });
    straightSteps.set(routine, repeats ? undefined : steps);
  }
  return straightSteps.get(routine);
}

/** Takes a lowered kernel, and describes one invocation. */
export function outlineOf(kernel: Kernel): Outline {
  const terms: Term[] = [];
  /** Whether the arguments alone decide each term, in the first round of every loop. */
  const isKnown: boolean[] = [];
  const sizes = [COUNT_WORD, ...buffersOf(kernel).map(({ name }) => lengthWord(kernel, name))];
  let loopCount = 0;

  function add(term: Term): number {
    const needs = term.kind === 'op' ? term.args : term.kind === 'counter' ? [term.args[0]] : [];
    isKnown.push(term.kind !== 'unknown' && needs.every((position) => isKnown[position]));
    return terms.push(term) - 1;
  }

  /** `positions` starts with those of a routine's parameters, by their ids. */
  function partOfBody(body: Block, positions = new Map<number, number>()): Part {
    const definitions = definitionsIn(body);

    function termOf(operand: Operand, depth = 0): number {
      const isScalar = lanesOf(operand.type) === 1 && !isWide(operand.type);
      if (!isScalar || depth > DEEPEST) return add({ kind: 'unknown' });
      if (isConstant(operand)) return add({ kind: 'constant', bits: operand.bits[0] });
      if (!positions.has(operand.id))
        positions.set(operand.id, add(defined(definitions.get(operand.id), depth + 1)));
      return positions.get(operand.id)!;
    }

    function defined(statement: Statement | undefined, depth: number): Term {
      if (statement?.kind === 'for')
        return {
          kind: 'counter',
          args: [termOf(statement.from, depth), termOf(statement.to, depth)],
        };
      if (statement?.kind !== 'let') return { kind: 'unknown' };
      const { expression, result } = statement;
      const word = argumentWord(kernel, expression);
      if (word !== undefined) return { kind: 'argument', word };
      if (expression.kind === 'builtin') return expression;
      if (expression.kind !== 'op' || expression.args.some(({ type }) => isWide(type)))
        return { kind: 'unknown' };
      const args = expression.args.map((arg) => termOf(arg, depth));
      const types = [expression.args.at(-1)!.type, result.type] as const;
      return { kind: 'op', op: expression.op, args, types };
    }

    function limitsIn(loop: Statement): number[] {
      const tests = statementsIn([loop]).filter(
        (each) => each.kind === 'let' && each.result.type === 'bool',
      );
      return tests.flatMap(referencesOf).flatMap(({ id, type }) => {
        const source = type === 'u32' ? definitions.get(id) : undefined;
        const word = source?.kind === 'let' ? argumentWord(kernel, source.expression) : undefined;
        return word === undefined || sizes.includes(word) ? [] : word;
      });
    }

    function loopOf(loop: StatementOf<'for' | 'loop'>): Loop {
      loopCount++;
      const range: Loop['range'] =
        loop.kind === 'for' ? [termOf(loop.from), termOf(loop.to), loop.step] : undefined;
      const isCounted = range && isKnown[range[0]] && isKnown[range[1]];
      return { range, limits: isCounted ? undefined : limitsIn(loop), body: partOf(loop.body) };
    }

    function partOfCall(routine: Routine, args: readonly Operand[]): Part {
      const steps = stepsOfStraight(routine);
      if (steps !== undefined) return { steps, loops: [] };
      if (loopCount > MOST_LOOPS)
        return {
          steps: 0,
          loops: [{ limits: [], body: { steps: routine.body.length, loops: [] } }],
        };
      const given = routine.parameters.map(({ id }, k) => [id, termOf(args[k])] as const);
      return partOfBody(routine.body, new Map(given));
    }

    function partOf(block: Block): Part {
      let steps = 1;
      const loops: Loop[] = [];
      function visit(statement: Statement): void {
        steps += accessOf(statement) ? ACCESS_STEPS : 1;
        if (isLoop(statement)) loops.push(loopOf(statement));
        else if (statement.kind === 'if') [...statement.accept, ...statement.reject].forEach(visit);
        else if (statement.kind === 'block') statement.body.forEach(visit);
        else if (statement.kind === 'let' && statement.expression.kind === 'call') {
          const called = partOfCall(statement.expression.routine, statement.expression.args);
          steps += called.steps;
          loops.push(...called.loops);
        }
      }
      block.forEach(visit);
      return { steps, loops };
    }
    return partOf(body);
  }
  return { terms, body: partOfBody(kernel.body), statements: statementsIn(kernel.body).length };
}
