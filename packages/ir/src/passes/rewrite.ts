import { currentTrace, Trace } from '../builder/trace.ts';
import { Value } from '../builder/value.ts';
import { Ids } from '../ids.ts';
import {
  isConstant,
  type Block,
  type Kernel,
  type Operand,
  type Reference,
  type Routine,
  type Statement,
} from '../nodes.ts';
import type { Op } from '../ops.ts';
import type { Type } from '../types.ts';
import { mapBlocks, mapChanged, mapOperands } from '../walk.ts';

/**
 * Sees one statement, whose operands and nested blocks are already rewritten, and may add
 * statements with the builder. It answers with the value that replaces a `let`, with `'replaced'`
 * if it has written what takes the statement's place, or with nothing to keep the statement.
 */
export type Rule = (statement: Statement) => Value | 'replaced' | undefined;

/** What a pass has made of routines, which it may keep if that depends on nothing else. */
export type RoutineCache = WeakMap<Routine, Routine>;

/** Maps the body of a kernel and of each routine that it reaches. Shared routines stay shared. */
export function mapBodies(
  kernel: Kernel,
  map: (body: Block, routine?: Routine) => Block,
  mapped: RoutineCache = new WeakMap(),
): Kernel {
  const relink = (block: Block): Block => mapChanged(block, relinkStatement);
  function relinkStatement(statement: Statement): Statement {
    if (statement.kind !== 'let') return mapBlocks(statement, relink);
    const { expression } = statement;
    if (expression.kind !== 'call') return statement;
    const { routine } = expression;
    if (!mapped.has(routine))
      mapped.set(routine, { ...routine, body: map(relink(routine.body), routine) });
    return { ...statement, expression: { ...expression, routine: mapped.get(routine)! } };
  }
  return { ...kernel, body: map(relink(kernel.body)) };
}

/** A trace whose new ids clash with none in `body`. */
export function traceBeside(
  name: string,
  body: Block,
  parameters: readonly Reference[] = [],
): Trace {
  return new Trace(name, Ids.beside(body, parameters).next());
}

/** Adds a loop that counts up by `step`, without the stack trace that the builder's would take. */
export function countedLoop(
  from: Value<'u32'>,
  to: Value<'u32'>,
  body: (counter: Value<'u32'>) => void,
  { step = 1, name }: { step?: number; name?: string } = {},
): void {
  const trace = currentTrace();
  const counter = trace.reference('u32');
  const bounds = { from: from.operand(), to: to.operand(), step };
  const inner = trace.block(() => body(new Value(counter)));
  trace.add({ kind: 'for', counter, ...bounds, name, body: inner });
}

/** Adds the statements of `block`, rewritten by `rule`, to the trace's current block. */
export function rewriteInto(
  trace: Trace,
  block: Block,
  rule: Rule,
  replacements: Map<number, Operand> = new Map(),
): void {
  const replace = (operand: Operand): Operand =>
    isConstant(operand) ? operand : (replacements.get(operand.id) ?? operand);
  const rewriteBlock = (nested: Block): Block =>
    trace.block(() => rewriteInto(trace, nested, rule, replacements));
  for (const original of block) {
    const statement = mapBlocks(
      replacements.size > 0 ? mapOperands(original, replace) : original,
      rewriteBlock,
    );
    const answer = rule(statement);
    if (answer === undefined) trace.add(statement);
    if (answer instanceof Value && statement.kind === 'let') {
      replacements.set(
        statement.result.id,
        (statement.name ? answer.named(statement.name) : answer).operand(),
      );
    }
  }
}

/** Applies `rule` to every statement of a kernel and its routines, but not to what the rule adds. */
export function rewrite(
  kernel: Kernel,
  rule: (statement: Statement, owner: Kernel | Routine) => ReturnType<Rule>,
  cache?: RoutineCache,
): Kernel {
  return mapBodies(
    kernel,
    (body, routine) => {
      const trace = traceBeside(kernel.name, body, routine?.parameters);
      const owner = routine ?? kernel;
      return trace.block(() => rewriteInto(trace, body, (statement) => rule(statement, owner)));
    },
    cache,
  );
}

/** `rewrite`, for rules that replace operations. */
export function rewriteOps(
  kernel: Kernel,
  rule: (op: Op, args: Value[], result: Type, owner: Kernel | Routine) => Value | undefined,
  cache?: RoutineCache,
): Kernel {
  return rewrite(
    kernel,
    (statement, owner) => {
      if (statement.kind !== 'let' || statement.expression.kind !== 'op') return undefined;
      const { op, args } = statement.expression;
      return rule(
        op,
        args.map((arg) => new Value(arg)),
        statement.result.type,
        owner,
      );
    },
    cache,
  );
}
