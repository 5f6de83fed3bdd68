/**
 * A barrier that an invocation's id decides on is a mistake, as in WGSL. Unlike the uniformity that
 * passes rely on, this errs towards uniform: it trusts memory, and follows variables through their
 * assignments.
 */
import { KernelError } from '../errors.ts';
import type { Block, Kernel, Operand, Reference, Statement } from '../nodes.ts';
import { definedId, isLoop, statementsIn } from '../walk.ts';
import { dependenceOf } from './uniformity.ts';

const IDS = ['index', 'localIndex', 'subgroupLane'];

function firstMissed(body: Block): Statement | undefined {
  const { divergent } = dependenceOf(
    body,
    ({ expression }) => expression.kind === 'builtin' && IDS.includes(expression.builtin),
  );
  return [...divergent].find(({ kind }) => kind === 'barrier');
}

export function checkBarriers({ name, body }: Kernel, locate?: () => string | undefined): void {
  const hasBarrier = statementsIn(body).some(({ kind }) => kind === 'barrier');
  const missed = hasBarrier && firstMissed(body) && firstMissed(inStaticSingleForm(body));
  const problem = 'only some invocations may reach this barrier; it needs the whole workgroup';
  if (missed) throw new KernelError(name, problem, missed.at ?? locate?.());
}

/** What each variable holds, by its id. */
type Held = Map<number, Operand>;

/** Fit for analysis alone. A variable is left only where paths join, and is new at each. */
function inStaticSingleForm(body: Block): Block {
  let nextId = statementsIn(body).reduce((top, s) => Math.max(top, definedId(s) ?? 0), 0) + 1;
  const handOver = (held: Held, joins: ReadonlyMap<number, Reference>): Block =>
    [...joins].map(([id, variable]) => ({ kind: 'set', variable, value: held.get(id)! }));

  function convert(block: Block, held: Held, ofLoop: ReadonlyMap<number, Reference>): Block {
    return block.flatMap((statement): Statement | Block => {
      if (statement.kind === 'var' || statement.kind === 'set') {
        held.set(statement.variable.id, statement.value);
        return [];
      }
      if (statement.kind === 'let' && statement.expression.kind === 'get') {
        const args = [held.get(statement.expression.variable.id)!];
        return { ...statement, expression: { kind: 'shuffle', args, lanes: [] } };
      }
      if (statement.kind === 'break' || statement.kind === 'continue')
        return [...handOver(held, ofLoop), statement];
      if (statement.kind !== 'if' && !isLoop(statement)) return statement;

      const joins = new Map<number, Reference>();
      for (const inner of statementsIn([statement]))
        if (inner.kind === 'set' && held.has(inner.variable.id))
          joins.set(inner.variable.id, { id: nextId++, type: inner.variable.type });
      const declarations = [...joins].map(([id, variable]): Statement => {
        const value = isLoop(statement) ? held.get(id)! : { type: variable.type, bits: [] };
        return { kind: 'var', variable, value };
      });
      const path = (inner: Block): Block => {
        const own = new Map(isLoop(statement) ? [...held, ...joins] : held);
        return [
          ...convert(inner, own, isLoop(statement) ? joins : ofLoop),
          ...handOver(own, joins),
        ];
      };
      const converted =
        statement.kind === 'if'
          ? { ...statement, accept: path(statement.accept), reject: path(statement.reject) }
          : { ...statement, body: path(statement.body) };
      for (const [id, variable] of joins) held.set(id, variable);
      return [...declarations, converted];
    });
  }
  return convert(body, new Map(), new Map());
}
