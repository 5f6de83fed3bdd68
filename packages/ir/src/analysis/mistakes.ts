/**
 * Finds JavaScript that ran while a kernel was built, where its author meant it to run in the
 * kernel. A trace cannot see an `if` or an assignment, but it sees the value that one leaves unused.
 */
import {
  isConstant,
  type Block,
  type Expression,
  type ExpressionOf,
  type Memory,
  type Operand,
  type Reference,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import { blocksOf, operandsOf, statementsIn } from '../walk.ts';
import { mentionsIn, type Mention } from './body-text.ts';
import { MARK_IT } from './marking.ts';

export interface Mistake {
  readonly problem: string;
  /** The value or variable whose making is to blame, if there is one. */
  readonly id?: number;
}

export interface Traced {
  readonly body: Block;
  readonly memories: readonly Memory[];
  readonly parameters: readonly Reference[];
  /** Values that the builder made unasked, and so may go unused. */
  readonly incidental: ReadonlySet<number>;
  /** The JavaScript that was traced, without the functions that it calls. Empty if any is marked. */
  readonly text: string;
}

const BRANCHING = `JavaScript's if, while, ?:, && and ! run once, while the kernel is built, and take every kernel value for true. ${MARK_IT}. Use when(), loopWhile(), select(), .and() or .not() otherwise, or leave out what is not needed`;

const UNSTORED =
  'A method gives a new value and changes nothing, so store it in a variable(), as in sum.set(sum.add(x))';

function isMadeBy(statement: Statement, method: string): boolean {
  if (statement.kind !== 'let') return method === 'variable';
  const { expression } = statement;
  if (['at', 'get', 'lane'].includes(method))
    return ['load', 'get', 'shuffle'].includes(expression.kind);
  if (expression.kind !== 'op') return false;
  const ops: Partial<Record<string, string>> = { clamp: 'min', to: 'convert' };
  return expression.op === (/^[fiu]32$/.test(method) ? 'convert' : (ops[method] ?? method));
}

/** A spare number is common where JavaScript specialises a kernel, so the text must show its misuse. */
function misusedNumber(
  { text, parameters }: Traced,
  statements: readonly Statement[],
  used: ReadonlySet<number>,
): Mistake | undefined {
  const idOf = (s: Statement): number | undefined =>
    s.kind === 'let' ? s.result.id : s.kind === 'var' ? s.variable.id : undefined;
  const isUnused = (id: number | undefined): boolean => id !== undefined && !used.has(id);
  const unused = statements.filter((statement) => isUnused(idOf(statement)));
  if (unused.length === 0 && !parameters.some(({ id }) => isUnused(id))) return undefined;
  const isKernel = parameters.length === 0;
  const index = statements.find((s) => s.kind === 'let' && s.expression.kind === 'builtin');

  function unusedFor({ position, path, method }: Mention): number | undefined {
    if (position !== undefined)
      return [isKernel ? index && idOf(index) : parameters[position]?.id].find(isUnused);
    const found = unused.find((s) =>
      method
        ? isMadeBy(s, method)
        : s.kind === 'let' && s.expression.kind === 'uniform' && s.expression.uniform === path,
    );
    return found && idOf(found);
  }

  const { tested, dropped } = mentionsIn(text, isKernel);
  for (const mention of [...tested, ...dropped]) {
    const id = unusedFor(mention);
    if (id === undefined) continue;
    const problem = tested.includes(mention)
      ? `JavaScript tests the number ${mention.text}, where .ne(0) would test it in the kernel. ${BRANCHING}`
      : `nothing uses the result of ${mention.text}. ${UNSTORED}`;
    return { id, problem };
  }
  return undefined;
}

export function firstMistake(traced: Traced): Mistake | undefined {
  const { body, memories, parameters, incidental } = traced;
  const statements = statementsIn(body);
  const expressions = new Map<number, Expression>();
  const used = new Set<number>();
  /** Variables by id, and memories by name. */
  const written = new Set<number | string>();
  for (const statement of statements) {
    for (const operand of operandsOf(statement)) if (!isConstant(operand)) used.add(operand.id);
    if (statement.kind === 'set') written.add(statement.variable.id);
    if (statement.kind === 'store') written.add(statement.memory);
    if (statement.kind !== 'let') continue;
    expressions.set(statement.result.id, statement.expression);
    if (statement.expression.kind === 'get') used.add(statement.expression.variable.id);
  }

  /** What a chain of methods was called on. */
  const receiverOf = (expression: Expression): Expression | undefined =>
    expression.kind === 'op' && !isConstant(expression.args[0])
      ? expressions.get(expression.args[0].id)
      : undefined;

  /** Whether it would show if `statement` had changed the variable that `read` reads. */
  function isReadAgain(read: ExpressionOf<'get'>, statement: StatementOf<'let'>): boolean {
    const block = [body, ...statements.flatMap(blocksOf)].find((each) => each.includes(statement))!;
    const next = statementsIn(block.slice(block.indexOf(statement))).find((later) => {
      const access = later.kind === 'let' ? later.expression : later;
      return (
        (access.kind === 'get' || access.kind === 'set') && access.variable.id === read.variable.id
      );
    });
    if (next?.kind === 'set' && block.includes(next)) return false;
    const loop = statements.find((s) => 'body' in s && statementsIn(s.body).includes(statement));
    return statements
      .slice(statements.indexOf(loop ?? statement))
      .map((later) => (later.kind === 'let' ? later.expression : undefined))
      .some((e) => e !== read && e?.kind === 'get' && e.variable.id === read.variable.id);
  }

  /** A variable is read anew at each use, so a reading with two uses came from its `get()`. */
  const isShared = (operand: Operand): boolean =>
    statements.filter((each) => operandsOf(each).includes(operand)).length > 1;

  /** A longer chain may be a helper's spare result, unless its start is never changed at all. */
  function isLostUpdate(statement: StatementOf<'let'>): boolean {
    const { expression } = statement;
    if (expression.kind !== 'op' || ['convert', 'bitcast'].includes(expression.op)) return false;
    let start = receiverOf(expression);
    if (start?.kind === 'get')
      return !isShared(expression.args[0]) && isReadAgain(start, statement);
    while (start?.kind === 'op') start = receiverOf(start);
    if (start?.kind === 'get') return !written.has(start.variable.id);
    if (start?.kind !== 'load' || written.has(start.memory)) return false;
    const { memory } = start;
    return !memories.some((m) => m.name === memory && 'access' in m && m.access === 'input');
  }

  const unusedParameter = parameters.find(({ id, type }) => type === 'bool' && !used.has(id));
  if (unusedParameter) return { problem: `nothing uses its bool parameter. ${BRANCHING}` };
  for (const statement of statements) {
    if (statement.kind !== 'let' && statement.kind !== 'var') continue;
    const { id, type } = statement.kind === 'let' ? statement.result : statement.variable;
    if (used.has(id) || incidental.has(id)) continue;
    if (type.startsWith('bool'))
      return { id, problem: `nothing uses this condition. ${BRANCHING}` };
    if (statement.kind === 'var') continue;
    if (isLostUpdate(statement)) return { id, problem: `nothing uses this result. ${UNSTORED}` };
  }

  const unset = memories.find(
    (m) => 'access' in m && m.access === 'output' && !written.has(m.name),
  );
  if (!unset) return misusedNumber(traced, statements, used);
  return {
    problem: `the output "${unset.name}" is never set. Return it, as in { ${unset.name}: value }, or call ${unset.name}.set(value)`,
  };
}
