/** Recognises the `for` loops that count, since a known number of rounds bounds their stores. */
import { currentTrace, select, u32, Value, type Statement } from '@isobit/ir';
import type { Word } from '../builtins/table.ts';
import {
  convertsTo,
  expect,
  isInteger,
  knownWord,
  lanesIn,
  type Datum,
} from '../language/datum.ts';
import { elementOf } from '../language/types.ts';
import { holdsExpression, type Definition, type Expression, type Loop } from '../syntax/tree.ts';
import { valueOf, type Expressions } from './expressions.ts';
import type { Facts } from './facts.ts';
import type { Scope } from './scope.ts';

export interface Counted {
  readonly variable: Definition;
  readonly from: Word;
  readonly to: Word;
  readonly step: number;
  /** What the shader's variable holds in a round. */
  valueAt(counter: Word): Word;
}

/** Call it just after the loop's variable is declared. */
export function countedForm(
  { start, condition, update }: Loop,
  scope: Scope,
  expressions: Expressions,
  facts: Facts,
): Counted | undefined {
  if (start?.kind !== 'var' || condition?.kind !== 'binary' || update?.kind !== 'assign') {
    return undefined;
  }
  const isCounter = (node: Expression): boolean => node.kind === 'name' && node.name === start.name;
  const { value } = update;
  const isSpeltOut = !update.operator && value.kind === 'binary' && isCounter(value.left);
  const [direction, amount] = isSpeltOut ? [value.operator, value.right] : [update.operator, value];
  const comparisons = { '+': ['<', '<='], '-': ['>', '>='] }[direction ?? ''];
  const { operator, left, right } = condition;
  if (!comparisons?.includes(operator) || !isCounter(left) || !isCounter(update.target))
    return undefined;
  facts.noteAssignment(start, update);
  const { type } = scope.find(start.name)!;
  if (facts.assignmentsTo(start).size > 1 || !isInteger(type)) return undefined;

  const { statements } = currentTrace().scope;
  const mark = statements.length;
  const [bound, stride] = [right, amount].map((node) => expressions.value(node, scope));
  const fits = (datum: Datum): boolean =>
    isInteger(datum.type) && convertsTo(elementOf(datum.type)!, elementOf(type)!);
  const isFixed = statements.slice(mark).every((each) => cannotChange(each, expressions));
  const step = fits(stride) && stride.constant ? Number(lanesIn(stride)[0]) : 0;
  const isSigned = elementOf(type) === 'i32';
  const last = fits(bound) ? (expect(bound, type).value as Word) : undefined;
  const known = last && knownWord(last);
  // An unsigned counter can wrap past its bound, and then the loop goes on.
  const cannotWrap = {
    '<': true,
    '<=': known !== undefined && known + step <= 0xffffffff,
    '>': step === 1,
    '>=': known !== undefined && known >= step,
  }[operator];
  const mentions = holdsExpression(right, isCounter);
  if (!last || !isFixed || mentions || step < 1 || step > 0xffffff || !(isSigned || cannotWrap)) {
    statements.length = mark;
    return undefined;
  }

  const first = firstValue(statements, mark, scope, start) as Word;
  const counted = { variable: start, step };
  if (!isSigned && operator === '<')
    return { ...counted, from: first, to: last, valueAt: (k) => k };
  const [low, high] = direction === '+' ? [first, last] : [last, first];
  const isInclusive = operator.length === 2;
  const span = high.sub(low).to('u32').add(Number(isInclusive));
  const to = select(isInclusive ? low.le(high) : low.lt(high), span, 0);
  const valueAt = (k: Word): Word => first[direction === '+' ? 'add' : 'sub'](k.to(first.type));
  return { ...counted, from: u32(0), to, valueAt };
}

/** The value that the counter was declared with, which unlike a read of it can be analysed. */
function firstValue(
  statements: Statement[],
  end: number,
  scope: Scope,
  start: Definition,
): unknown {
  const declaration = statements[end - 1];
  if (declaration?.kind === 'var' && declaration.name === start.name)
    return new Value(declaration.value);
  return valueOf(scope.find(start.name)!).value;
}

function cannotChange(statement: Statement, { module }: Expressions): boolean {
  // An expanded call declares a flag, which no round can reach.
  if (statement.kind !== 'let') return statement.kind === 'var';
  const { expression } = statement;
  if (expression.kind !== 'load') return !['get', 'atomic', 'subgroup'].includes(expression.kind);
  const variable = module.declarations.get(expression.memory) as Definition | undefined;
  return (
    ['storage', 'uniform'].includes(variable?.space ?? '') && variable!.access !== 'read_write'
  );
}
