/** An upper bound on a dispatch's work, whatever its buffers hold. `costOf` only guesses. */
import {
  definitionsIn,
  isConstant,
  type Block,
  type Builtin,
  type Expression,
  type Kernel,
  type Op,
  type Operand,
  type Statement,
  type StatementOf,
} from '@isobit/ir';
import { COUNT_WORD, lengthWord, uniformWord } from '../emit/arguments.ts';

type Interval = readonly [low: number, high: number];

const WORDS = 0x100000000;
const ANY: Interval = [0, WORDS - 1];
const DEEPEST = 64;

const isExact = ([low, high]: Interval): boolean => low === high;

/** Before wrapping. */
const ARITHMETIC: Partial<Record<Op, (a: Interval, b: Interval) => Interval>> = {
  add: (a, b) => [a[0] + b[0], a[1] + b[1]],
  sub: (a, b) => [a[0] - b[1], a[1] - b[0]],
  mul: (a, b) => [a[0] * b[0], a[1] * b[1]],
  div: (a, b) => (b[0] > 0 ? [Math.floor(a[0] / b[1]), Math.floor(a[1] / b[0])] : ANY),
  rem: (a, b) => (b[0] > 0 ? [0, Math.min(a[1], b[1] - 1)] : ANY),
  shl: (a, b) => (isExact(b) ? [a[0] * ((1 << b[0]) >>> 0), a[1] * ((1 << b[0]) >>> 0)] : ANY),
  shr: (a, b) => (isExact(b) ? [a[0] >>> b[0], a[1] >>> b[0]] : [0, a[1]]),
  and: (a, b) => [0, Math.min(a[1], b[1])],
  min: (a, b) => [Math.min(a[0], b[0]), Math.min(a[1], b[1])],
  max: (a, b) => [Math.max(a[0], b[0]), Math.max(a[1], b[1])],
};

/** The part of a block that its bound depends on. */
interface Outline {
  readonly statements: number;
  readonly loops: readonly StatementOf<'for' | 'loop'>[];
  readonly calls: readonly Block[];
}

function once<T>(derive: (block: Block) => T): (block: Block) => T {
  const known = new WeakMap<Block, T>();
  return (block) => known.get(block) ?? known.set(block, derive(block)).get(block)!;
}

const bothBranches = (block: Block): Statement[] =>
  block.flatMap((each) =>
    each.kind === 'if' ? bothBranches([...each.accept, ...each.reject]) : each,
  );

const outlineOf = once((block): Outline => {
  const statements = bothBranches(block);
  return {
    statements: statements.length + 1,
    loops: statements.filter((each) => each.kind === 'for' || each.kind === 'loop'),
    calls: statements.flatMap((each) =>
      each.kind === 'let' && each.expression.kind === 'call' ? [each.expression.routine.body] : [],
    ),
  };
});

const definitionsOnce = once(definitionsIn);

/** `given` bounds the expressions that come from outside the body. */
function mostStepsIn(body: Block, given: (expression: Expression) => Interval): number {
  const intervals = new Map<number, Interval>();
  function definitionOf(operand: Operand): Expression | StatementOf<'for'> | undefined {
    const definition = isConstant(operand) ? undefined : definitionsOnce(body).get(operand.id);
    if (definition?.kind === 'let') return definition.expression;
    return definition?.kind === 'for' ? definition : undefined;
  }

  function intervalOf(operand: Operand, depth = 0): Interval {
    if (operand.type !== 'u32' || depth > DEEPEST) return ANY;
    if (isConstant(operand)) return [operand.bits[0], operand.bits[0]];
    if (!intervals.has(operand.id)) {
      const found = evaluate(operand, (part) => intervalOf(part, depth + 1));
      intervals.set(operand.id, found[0] >= 0 && found[1] < WORDS ? found : ANY);
    }
    return intervals.get(operand.id)!;
  }

  function evaluate(operand: Operand, of: (part: Operand) => Interval): Interval {
    const definition = definitionOf(operand);
    if (!definition) return ANY;
    // A counter that wraps makes its loop's bound infinite, so it need not be allowed for.
    if (definition.kind === 'for') {
      const [[low], [, high]] = [of(definition.from), of(definition.to)];
      return [low, Math.max(high - 1, low)];
    }
    if (definition.kind !== 'op') return given(definition);
    const { op, args } = definition;
    return ARITHMETIC[op]?.(of(args[0]), of(args[1])) ?? ANY;
  }

  /** Sees that `min(from + n, end)` is at most `n` past `from`, wherever that is. */
  function mostDistance(from: Operand, to: Operand, depth = 0): number {
    const bounds = [intervalOf(to)[1] - intervalOf(from)[0]];
    const definition = definitionOf(to);
    if (definition?.kind === 'op' && depth < 4) {
      const { op, args } = definition;
      const isFrom = (arg: Operand): boolean => 'id' in arg && 'id' in from && arg.id === from.id;
      if (op === 'min') bounds.push(...args.map((arg) => mostDistance(from, arg, depth + 1)));
      if (op === 'add' && args.some(isFrom))
        bounds.push(intervalOf(args[1 - args.findIndex(isFrom)])[1]);
    }
    return Math.min(...bounds);
  }

  function mostRounds(loop: StatementOf<'for' | 'loop'>): number {
    if (loop.kind === 'loop' || intervalOf(loop.to)[1] + loop.step > WORDS) return Infinity;
    return Math.max(Math.ceil(mostDistance(loop.from, loop.to) / loop.step), 1);
  }

  function ofBlock(block: Block): number {
    const { statements, loops, calls } = outlineOf(block);
    let total = statements;
    for (const loop of loops) total += mostRounds(loop) * ofBlock(loop.body);
    for (const called of calls) total += mostStepsInRoutine(called);
    return total;
  }
  return ofBlock(body);
}

const mostStepsInRoutine: (body: Block) => number = once((body) => mostStepsIn(body, () => ANY));

/** Takes the dispatch's argument words. It is infinite if a loop may never end. */
export function mostSteps(kernel: Kernel, args: Uint32Array): number {
  const [count, size] = [args[COUNT_WORD], kernel.workgroupSize ?? 1];
  const groups = Math.max(Math.ceil(count / size), 1);
  const builtins: Partial<Record<Builtin, Interval>> = {
    count: [0, count],
    index: [0, groups * size - 1],
    localIndex: [0, size - 1],
    workgroupIndex: [0, groups - 1],
  };
  const argument = (word: number): Interval => [args[word], args[word]];
  const each = mostStepsIn(kernel.body, (expression) => {
    if (expression.kind === 'length') return argument(lengthWord(kernel, expression.memory));
    if (expression.kind === 'uniform') return argument(uniformWord(kernel, expression.uniform));
    return (expression.kind === 'builtin' && builtins[expression.builtin]) || ANY;
  });
  return groups * size * each;
}
