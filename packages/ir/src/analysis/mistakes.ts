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
  type Reference,
  type StatementOf,
} from '../nodes.ts';
import { operandsOf, statementsIn } from '../walk.ts';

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
  /** The JavaScript that was traced, without the functions that it calls. */
  readonly text: string;
}

const BRANCHING =
  "JavaScript's if, while, ?:, && and ! run once, while the kernel is built, and take every kernel value for true. Use when(), loopWhile(), select(), .and() or .not(), or leave out what is not needed";

const mayBeFlag = (expression: Expression): boolean =>
  expression.kind === 'load' ||
  (expression.kind === 'op' && ['and', 'rem'].includes(expression.op));

/** A spare load is common where JavaScript specialises a kernel, so the text must show the test. */
function testsNumber(text: string): boolean {
  const number = String.raw`\w+\.(?:at|get|and|rem)\([^()]*\)`;
  const named = [...text.matchAll(new RegExp(String.raw`(\w+) ?= ?${number}[;,]`, 'g'))];
  const any = `(?:${[number, ...named.map(([, name]) => name)].join('|')})`;
  const tests = String.raw`(?:\b(?:if|while) ?\(|!)${any} ?(?:\)|&&)|(?<![\w.])${any}\s*(?:\?[^.?]|&&)`;
  return new RegExp(tests).test(text);
}

export function firstMistake(traced: Traced): Mistake | undefined {
  const { body, memories, parameters, incidental } = traced;
  const statements = statementsIn(body);
  const expressions = new Map<number, Expression>();
  const used = new Set(incidental);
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
    const loop = statements.find((s) => 'body' in s && statementsIn(s.body).includes(statement));
    return statements
      .slice(statements.indexOf(loop ?? statement))
      .map((later) => (later.kind === 'let' ? later.expression : undefined))
      .some((e) => e !== read && e?.kind === 'get' && e.variable.id === read.variable.id);
  }

  /** A longer chain may be a helper's spare result, unless its start is never changed at all. */
  function isLostUpdate(statement: StatementOf<'let'>): boolean {
    const { expression } = statement;
    if (expression.kind !== 'op' || ['convert', 'bitcast'].includes(expression.op)) return false;
    let start = receiverOf(expression);
    if (start?.kind === 'get') return isReadAgain(start, statement);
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
    if (used.has(id)) continue;
    if (type.startsWith('bool'))
      return { id, problem: `nothing uses this condition. ${BRANCHING}` };
    if (statement.kind === 'var') continue;
    if (isLostUpdate(statement)) {
      const problem =
        'nothing uses this result. A method gives a new value and changes nothing, so store it, as in sum.set(sum.add(x))';
      return { id, problem };
    }
    if (mayBeFlag(statement.expression) && testsNumber(traced.text))
      return { id, problem: `nothing uses this number, which .ne(0) would test. ${BRANCHING}` };
  }

  const unset = memories.find(
    (m) => 'access' in m && m.access === 'output' && !written.has(m.name),
  );
  return (
    unset && {
      problem: `the output "${unset.name}" is never set. Return it, as in { ${unset.name}: value }, or call ${unset.name}.set(value)`,
    }
  );
}
