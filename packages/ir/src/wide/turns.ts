/**
 * Keeps a long kernel of doubles within what drivers can compile. They inline every call, so operations
 * of one kind take turns at a single copy of it, in a loop that selects each turn's operands.
 */
import { u32 } from '../builder/constructors.ts';
import { variable } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import { apply, coerce, define, select, Value } from '../builder/value.ts';
import { zeroConstant } from '../ids.ts';
import { alias } from '../legalise/derive.ts';
import {
  isConstant,
  type Block,
  type ExpressionOf,
  type Kernel,
  type Operand,
  type Routine,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import { countedLoop, mapBodies, traceBeside } from '../passes/rewrite.ts';
import { isOnWide, mapBlocks, referencesOf, statementsIn } from '../walk.ts';

type Definition = StatementOf<'let'> & { readonly expression: ExpressionOf<'op' | 'call'> };
type Double = Value<'f64'>;

/** In sums or products of doubles. SwiftShader takes seconds over this many, and crashes on thrice that. */
const MOST_WRITTEN_OUT = 48;
/** About how many operations on words one of those is. */
const WORD_OPERATIONS = 150;
/** Each turn selects among the operands of all. */
const MOST_IN_STAGE = 32;

/** What can share a loop. Sums and products are one kind, since a turn can do one of each. */
function kindOf(statement: Statement): string | Routine | undefined {
  if (statement.kind !== 'let') return undefined;
  const { expression, result } = statement;
  if (expression.kind === 'call') return weightOf(statement) >= 1 ? expression.routine : undefined;
  if (expression.kind !== 'op' || result.type !== 'f64') return undefined;
  if (['add', 'sub', 'mul'].includes(expression.op)) return 'product and sum';
  return ['div', 'rem', 'sqrt'].includes(expression.op) ? expression.op : undefined;
}

const weights = new WeakMap<Block, number>();

function weightOf(statement: Statement): number {
  if (statement.kind === 'let' && statement.expression.kind === 'call')
    return weightIn(statement.expression.routine.body);
  const kind = kindOf(statement);
  return kind === 'product and sum' ? 1 : kind ? 2 : isOnWide(statement) ? 4 / WORD_OPERATIONS : 0;
}

function weightIn(block: Block): number {
  if (!weights.has(block))
    weights.set(
      block,
      statementsIn(block).reduce((sum, each) => sum + weightOf(each), 0),
    );
  return weights.get(block)!;
}

interface Turn {
  readonly definition: Definition;
  readonly operands: readonly Operand[];
}

const isSame = (a: Operand, b: Operand): boolean => JSON.stringify(a) === JSON.stringify(b);

/** A turn may use the results of earlier ones. */
function addLoop(turns: readonly Turn[], compute: (operands: Value[]) => Value): void {
  const results = turns.map(({ definition }) => definition.result);
  const held = new Map(
    results.map(({ id, type }) => [id, variable(new Value(zeroConstant(type)))]),
  );
  const valueOf = (operand: Operand): Value =>
    (!isConstant(operand) && held.get(operand.id)?.get()) || new Value(operand);
  // The count is hidden, or a driver might unroll the loop.
  countedLoop(u32(0), apply<'u32'>('opaque', u32(turns.length)), (now) => {
    const isNow = turns.map((_, k) => now.eq(k));
    const chosen = turns[0].operands.map((first, position) =>
      turns.reduce((other, { operands }, k) => {
        const own = operands[position];
        return isSame(own, first) ? other : select(isNow[k], valueOf(own), other);
      }, valueOf(first)),
    );
    const value = compute(chosen);
    [...held.values()].forEach((each, k) => each.set(select(isNow[k], value, each)));
  });
  for (const result of results) alias(result, held.get(result.id)!.get());
}

/** As `±(a * b) + ±c`, with two roundings. A sum takes in a product that nothing else uses. */
function asProductsAndSums(
  stage: readonly Definition[],
  uses: ReadonlyMap<number, number>,
): Turn[] {
  const [one, nothing] = [1, -0].map((x) => coerce('f64', x).operand());
  const turns: Turn[] = [];
  const products = new Map<number, Turn>();
  for (const definition of stage) {
    const { op, args } = definition.expression as ExpressionOf<'op'>;
    const side =
      op === 'mul' ? -1 : args.findIndex((arg) => !isConstant(arg) && products.has(arg.id));
    const product = side < 0 ? undefined : products.get((args[side] as { id: number }).id)!;
    if (product) turns.splice(turns.indexOf(product), 1);
    const factors = op === 'mul' ? args : (product?.operands.slice(0, 2) ?? [args[0], one]);
    const addend = op === 'mul' ? nothing : args[side === 1 ? 0 : 1];
    const negated = op !== 'sub' ? 0 : side === 1 ? 1 : 2;
    turns.push({ definition, operands: [...factors, addend, u32(negated).operand()] });
    if (op === 'mul' && uses.get(definition.result.id) === 1)
      products.set(definition.result.id, turns.at(-1)!);
  }
  return turns;
}

function productAndSum([a, b, c, negated]: Value[]): Value {
  const signed = (x: Value, place: number): Double =>
    (x as Double)
      .bitcast('u64')
      .xor((negated as Value<'u32'>).shr(place).to('u64').shl(63))
      .bitcast('f64');
  return signed(a, 0)
    .mul(b as Double)
    .add(signed(c, 1));
}

function addStage(stage: readonly Definition[], uses: ReadonlyMap<number, number>): void {
  const isArithmetic = stage.length > 0 && kindOf(stage[0]) === 'product and sum';
  if (stage.length < (isArithmetic ? 4 : 2))
    return stage.forEach((each) => currentTrace().add(each));
  if (isArithmetic) return addLoop(asProductsAndSums(stage, uses), productAndSum);
  const [{ result, expression }] = stage;
  addLoop(
    stage.map((definition) => ({ definition, operands: definition.expression.args })),
    (operands) =>
      define(result.type, { ...expression, args: operands.map((each) => each.operand()) }),
  );
}

/** Adds what can go first, and then one stage. Gives back the rest. */
function addSome(run: Block, uses: ReadonlyMap<number, number>): Statement[] {
  const [stage, rest] = [[] as Definition[], [] as Statement[]];
  /** The values and variables that the stage, or the rest, will define or change. */
  const [staged, deferred] = [new Set<number>(), new Set<number>()];
  for (const statement of run) {
    const needs = (ids: Set<number>): boolean =>
      referencesOf(statement).some(({ id }) => ids.has(id));
    const kind = kindOf(statement);
    const fits = stage.length === 0 || (kind === kindOf(stage[0]) && stage.length < MOST_IN_STAGE);
    if (needs(deferred) || (kind ? !fits : needs(staged))) {
      rest.push(statement);
      if (statement.kind === 'let') deferred.add(statement.result.id);
      if ('variable' in statement) deferred.add(statement.variable.id);
    } else if (kind) {
      stage.push(statement as Definition);
      staged.add((statement as Definition).result.id);
    } else currentTrace().add(statement);
  }
  addStage(stage, uses);
  return rest;
}

/** Whether it may trade places with others that it shares no value or variable with. */
const isMovable = (statement: Statement): boolean =>
  statement.kind === 'let'
    ? !['atomic', 'subgroup', 'vote'].includes(statement.expression.kind)
    : 'variable' in statement;

function inTurns(block: Block, uses: ReadonlyMap<number, number>): Block {
  const trace = currentTrace();
  return trace.block(() => {
    let run: Statement[] = [];
    const finishRun = (): void => {
      while (run.length > 0) run = addSome(run, uses);
    };
    for (const statement of block) {
      if (isMovable(statement)) run.push(statement);
      else {
        finishRun();
        trace.add(mapBlocks(statement, (inner) => inTurns(inner, uses)));
      }
    }
    finishRun();
  });
}

/** Its wide types must be scalars. A short kernel stays as it is. */
export function takeTurns(kernel: Kernel): Kernel {
  if (weightIn(kernel.body) <= MOST_WRITTEN_OUT) return kernel;
  return mapBodies(kernel, (body, routine) => {
    const uses = new Map<number, number>();
    for (const { id } of statementsIn(body).flatMap(referencesOf))
      uses.set(id, (uses.get(id) ?? 0) + 1);
    let rewritten!: Block;
    traceBeside(kernel.name, body, routine?.parameters).block(
      () => (rewritten = inTurns(body, uses)),
    );
    return rewritten;
  });
}
