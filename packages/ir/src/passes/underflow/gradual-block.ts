/**
 * Rewrites risky sums and products in their gradual form. Drivers inline every call, so where there
 * are many, they take turns at one copy of that form in a loop, which is an eighth as much code.
 * SwiftShader crashes on a shader of some 30,000 operations.
 */
import { arithmeticOf } from '../../analysis/size.ts';
import { construct, f32, u32 } from '../../builder/constructors.ts';
import { range, variable } from '../../builder/control.ts';
import { currentTrace } from '../../builder/trace.ts';
import { apply, select, Value } from '../../builder/value.ts';
import { gradualAdd, gradualMul } from '../../maths/gradual-underflow.ts';
import type { Float } from '../../maths/lane-wise.ts';
import {
  isConstant,
  type Block,
  type ExpressionOf,
  type Statement,
  type StatementOf,
} from '../../nodes.ts';
import { lanesOf } from '../../types.ts';
import { mapBlocks, operandsOf } from '../../walk.ts';

type Definition = StatementOf<'let'>;

/** One bit of a word says which turns are products. */
const MOST_TURNS = 32;
/** Fewer operations are shorter written out. */
const FEWEST_TURNS = 5;

const turnsIn = (definitions: readonly Definition[]): number =>
  definitions.reduce((turns, { result }) => turns + lanesOf(result.type), 0);

/** Adds `definition` again, with the value that `write` defines last. */
function redefine(definition: Definition, write: () => unknown): void {
  const trace = currentTrace();
  const steps = trace.block(write);
  const { expression } = steps.at(-1) as Definition;
  for (const step of steps.with(-1, { ...definition, expression })) trace.add(step);
}

function addWrittenOut(definition: Definition): void {
  const { op, args } = definition.expression as ExpressionOf<'op'>;
  const [a, b] = args.map((arg) => new Value<'f32'>(arg));
  redefine(definition, () =>
    op === 'mul' ? gradualMul(a, b) : gradualAdd(a, op === 'sub' ? b.neg() : b),
  );
}

/** The definitions may use one another's results, but nothing else that is still to come. */
function addInTurns(definitions: readonly Definition[]): void {
  if (turnsIn(definitions) < FEWEST_TURNS) return definitions.forEach(addWrittenOut);
  const results = new Map(
    definitions.map(({ result }) => [
      result.id,
      Array.from({ length: lanesOf(result.type) }, () => variable(f32(0))),
    ]),
  );
  const lanesIn = (value: Float): readonly Float[] => {
    const operand = value.operand();
    return (!isConstant(operand) && results.get(operand.id)) || value.lanes();
  };
  const turns = definitions.flatMap(({ result, expression }) => {
    const { op, args } = expression as ExpressionOf<'op'>;
    const [a, b] = args.map((arg) => lanesIn(new Value<'f32'>(arg)));
    return results.get(result.id)!.map((held, lane) => ({ op, a: a[lane], b: b[lane], held }));
  });
  const bitsFor = (op: string): number =>
    turns.reduce((bits, turn, k) => bits + (turn.op === op ? 1 << k : 0), 0) >>> 0;

  // The count is hidden, or a driver might unroll the loop.
  range(0, apply<'u32'>('opaque', u32(turns.length)), (now) => {
    const isNow = turns.map((_, k) => now.eq(k));
    const [a, given] = (['a', 'b'] as const).map((side) =>
      turns.map((turn) => turn[side]).reduce((other, own, k) => select(isNow[k], own, other)),
    );
    const does = (op: string): Value<'bool'> => u32(bitsFor(op)).shr(now).and(1).ne(0);
    const b = bitsFor('sub') ? select(does('sub'), given.neg(), given) : given;
    const products = turns.filter(({ op }) => op === 'mul').length;
    let value = products > 0 ? gradualMul(a, b) : gradualAdd(a, b);
    if (products > 0 && products < turns.length)
      value = select(does('mul'), value, gradualAdd(a, b));
    turns.forEach(({ held }, k) => held.set(select(isNow[k], value, held)));
  });
  for (const definition of definitions) {
    const { id, type } = definition.result;
    const lanes = results.get(id)!;
    redefine(definition, () => (lanes.length > 1 ? construct(type, lanes) : lanes[0].get()));
  }
}

/** Adds what needs no risky result, then the arithmetic that can follow. Gives back the rest. */
function addStage(run: Block, risky: ReadonlySet<number>): Statement[] {
  const [stage, rest] = [[] as Definition[], [] as Statement[]];
  /** The values and variables that the stage, or the rest, will define or change. */
  const [staged, deferred] = [new Set<number>(), new Set<number>()];
  for (const statement of run) {
    if (statement.kind !== 'let') {
      rest.push(statement);
      if ('variable' in statement) deferred.add(statement.variable.id);
      continue;
    }
    const { expression, result } = statement;
    const sources = expression.kind === 'get' ? [expression.variable] : operandsOf(statement);
    const needs = (ids: Set<number>): boolean =>
      sources.some((source) => !isConstant(source) && ids.has(source.id));
    const joins = risky.has(result.id) || (needs(staged) && arithmeticOf(statement) !== '');
    if (needs(deferred) || (joins ? turnsIn([...stage, statement]) > MOST_TURNS : needs(staged))) {
      rest.push(statement);
      deferred.add(result.id);
    } else if (joins) {
      stage.push(statement);
      staged.add(result.id);
    } else currentTrace().add(statement);
  }
  addInTurns(stage);
  const waiting = rest.findIndex(({ kind }) => kind === 'let');
  for (const statement of rest.splice(0, waiting < 0 ? rest.length : waiting))
    currentTrace().add(statement);
  return rest;
}

/** `block` must change nothing but variables. */
export function gradualBlock(block: Block, risky: ReadonlySet<number>, inTurns: boolean): Block {
  const trace = currentTrace();
  return trace.block(() => {
    let run: Statement[] = [];
    const finishRun = (): void => {
      while (run.length > 0) run = addStage(run, risky);
    };
    for (const statement of block) {
      const isPlain = statement.kind === 'let' || 'variable' in statement;
      if (inTurns && isPlain) run.push(statement);
      else if (statement.kind === 'let' && risky.has(statement.result.id)) addWrittenOut(statement);
      else {
        finishRun();
        trace.add(mapBlocks(statement, (inner) => gradualBlock(inner, risky, inTurns)));
      }
    }
    finishRun();
  });
}
