import type {
  Access,
  Block,
  Expression,
  Operand,
  Reference,
  Routine,
  Statement,
  StatementOf,
} from './nodes.ts';
import { isWide, type Type } from './types.ts';

interface OperandHolder {
  index?: Operand;
  value?: Operand;
  condition?: Operand;
  from?: Operand;
  to?: Operand;
  args?: readonly Operand[];
}

const OPERAND_FIELDS = ['index', 'value', 'condition', 'from', 'to'] as const;

const holderOf = (statement: Statement): Statement | Expression =>
  statement.kind === 'let' ? statement.expression : statement;

/** The operands that a statement reads itself, leaving out those in its nested blocks. */
export function operandsOf(statement: Statement): readonly Operand[] {
  const holder = holderOf(statement);
  if (holder.kind === 'op') return holder.args;
  const { index, value, condition, from, to, args } = holder as OperandHolder;
  if (index) return value ? [index, value] : args ? [index, ...args] : [index];
  if (args) return args;
  if (from) return [from, to!];
  const only = value ?? condition;
  return only ? [only] : [];
}

/** The values that a statement itself reads, and the variable that it reads or sets. */
export function referencesOf(statement: Statement): Reference[] {
  const operands = operandsOf(statement);
  const references: Reference[] = [];
  for (let k = 0; k < operands.length; k++) {
    const operand = operands[k];
    if ('id' in operand) references.push(operand);
  }
  if (statement.kind === 'set') references.push(statement.variable);
  if (statement.kind === 'let' && statement.expression.kind === 'get')
    references.push(statement.expression.variable);
  return references;
}

/** The list itself if no item changes, which spares most of a pass's copying. */
export function mapChanged<T>(items: readonly T[], map: (item: T) => T): readonly T[] {
  let mapped: T[] | undefined;
  for (let k = 0; k < items.length; k++) {
    const item = map(items[k]);
    if (item !== items[k]) (mapped ??= items.slice())[k] = item;
  }
  return mapped ?? items;
}

/** A `let` with the name and place of another. A literal is several times faster than a spread. */
export function redefined(
  { name, at }: StatementOf<'let'>,
  result: Reference,
  expression: Expression,
): StatementOf<'let'> {
  return name === undefined && at === undefined
    ? { kind: 'let', result, expression }
    : { kind: 'let', result, expression, name, at };
}

function mapFields<T>(node: T, map: (operand: Operand) => Operand): T {
  const original = node as OperandHolder;
  let holder = original;
  for (let k = 0; k < OPERAND_FIELDS.length; k++) {
    const operand = original[OPERAND_FIELDS[k]];
    const mapped = operand && map(operand);
    if (mapped !== operand) holder = { ...holder, [OPERAND_FIELDS[k]]: mapped };
  }
  const args = original.args && mapChanged(original.args, map);
  return (args === original.args ? holder : { ...holder, args }) as T;
}

/** Gives the statement itself if no operand changes. */
export function mapOperands(statement: Statement, map: (operand: Operand) => Operand): Statement {
  if (statement.kind !== 'let') return mapFields(statement, map);
  const { result, expression } = statement;
  if (expression.kind === 'op') {
    const args = mapChanged(expression.args, map);
    if (args === expression.args) return statement;
    return redefined(statement, result, { kind: 'op', op: expression.op, args });
  }
  const mapped = mapFields(expression, map);
  return mapped === expression ? statement : redefined(statement, result, mapped);
}

export function blocksOf(statement: Statement): Block[] {
  if (statement.kind === 'if') return [statement.accept, statement.reject];
  return 'body' in statement ? [statement.body] : [];
}

/** Gives the statement itself if no block changes. */
export function mapBlocks(statement: Statement, map: (block: Block) => Block): Statement {
  const { kind } = statement;
  if (kind === 'if') {
    const accept = map(statement.accept);
    const reject = map(statement.reject);
    const isSame = accept === statement.accept && reject === statement.reject;
    return isSame ? statement : { ...statement, accept, reject };
  }
  if (kind !== 'for' && kind !== 'loop' && kind !== 'block') return statement;
  const body = map(statement.body);
  return body === statement.body ? statement : { ...statement, body };
}

/** Every statement in source order, each before those nested in it. Calls are not entered. */
export function statementsIn(block: Block, found: Statement[] = []): Statement[] {
  for (let k = 0; k < block.length; k++) {
    const statement = block[k];
    found.push(statement);
    if (statement.kind === 'let') continue;
    if (statement.kind === 'if')
      statementsIn(statement.reject, statementsIn(statement.accept, found));
    else if ('body' in statement) statementsIn(statement.body, found);
  }
  return found;
}

/** Whether any statement passes a test, however deep it is. It stops at the first. */
export function someStatement(block: Block, test: (statement: Statement) => boolean): boolean {
  return block.some(
    (statement) =>
      test(statement) ||
      (statement.kind !== 'let' &&
        blocksOf(statement).some((nested) => someStatement(nested, test))),
  );
}

/** Where a jump goes: the label of a block, or else its own kind. */
export type Exit = number | 'break' | 'continue' | 'return';

const exits = new WeakMap<Block, readonly Exit[]>();

/** The jumps that may take control out of a statement. Nested blocks are read only once. */
export function exitsOf(statement: Statement): readonly Exit[] {
  switch (statement.kind) {
    case 'leave':
      return [statement.label];
    case 'break':
    case 'continue':
    case 'return':
      return [statement.kind];
    case 'if':
      return exitsIn(statement.accept).concat(exitsIn(statement.reject));
    case 'block':
      return exitsIn(statement.body).filter((exit) => exit !== statement.label);
    case 'for':
    case 'loop':
      return exitsIn(statement.body).filter((exit) => exit !== 'break' && exit !== 'continue');
    default:
      return [];
  }
}

export function exitsIn(block: Block): readonly Exit[] {
  if (!exits.has(block)) exits.set(block, [...new Set(block.flatMap(exitsOf))]);
  return exits.get(block)!;
}

/** The load, store or atomic that a statement is. */
export function accessOf(statement: Statement): Access | undefined {
  const holder = holderOf(statement);
  const { kind } = holder;
  return kind === 'load' || kind === 'store' || kind === 'atomic' ? holder : undefined;
}

/** The type that a load, store or atomic moves. */
export function accessedType(statement: Statement): Type {
  return (statement.kind === 'let' ? statement.result : (statement as StatementOf<'store'>).value)
    .type;
}

/** A load, store or atomic with some fields of its access changed. */
export function withAccess(statement: Statement, change: Partial<Access>): Statement {
  return statement.kind === 'let'
    ? { ...statement, expression: { ...statement.expression, ...change } }
    : { ...statement, ...change };
}

/** The routines that a block reaches, each before its callers. */
export function routinesIn(block: Block, found: Set<Routine> = new Set()): Routine[] {
  for (const statement of statementsIn(block)) {
    if (statement.kind !== 'let' || statement.expression.kind !== 'call') continue;
    const { routine } = statement.expression;
    if (found.has(routine)) continue;
    routinesIn(routine.body, found);
    found.add(routine);
  }
  return [...found];
}

/** The value or variable that a statement introduces. */
export function definedReference(statement: Statement): Reference | undefined {
  if (statement.kind === 'let') return statement.result;
  if (statement.kind === 'var') return statement.variable;
  return statement.kind === 'for' ? statement.counter : undefined;
}

export function definedId(statement: Statement): number | undefined {
  return definedReference(statement)?.id;
}

/** The statement that introduces each value and variable, by its id. */
export function definitionsIn(block: Block): Map<number, Statement> {
  const definitions = new Map<number, Statement>();
  for (const statement of statementsIn(block)) {
    const id = definedId(statement);
    if (id !== undefined) definitions.set(id, statement);
  }
  return definitions;
}

/** A copy of a block with other ids for some values and variables, wherever they appear. */
export function renameIn(block: Block, names: ReadonlyMap<number, Reference>): Block {
  const rename = (reference: Reference): Reference => names.get(reference.id) ?? reference;
  return block.map((original) => {
    const statement = mapBlocks(
      mapOperands(original, (operand) => ('id' in operand ? rename(operand) : operand)),
      (nested) => renameIn(nested, names),
    );
    if ('variable' in statement) return { ...statement, variable: rename(statement.variable) };
    if (statement.kind === 'for') return { ...statement, counter: rename(statement.counter) };
    if (statement.kind !== 'let') return statement;
    let { expression } = statement;
    if (expression.kind === 'get')
      expression = { ...expression, variable: rename(expression.variable) };
    return { ...statement, result: rename(statement.result), expression };
  });
}

/** Whether a statement itself reads or makes a 64-bit value. */
export const isOnWide = (statement: Statement): boolean =>
  (statement.kind === 'let' && isWide(statement.result.type)) ||
  operandsOf(statement).some(({ type }) => isWide(type));

export function isLoop(statement: Statement): statement is StatementOf<'loop' | 'for'> {
  return statement.kind === 'loop' || statement.kind === 'for';
}

/** Whether nothing after this statement in its block can run. */
export function isJump({ kind }: Statement): boolean {
  return kind === 'break' || kind === 'continue' || kind === 'return' || kind === 'leave';
}

/** Whether an expression does more than give a value, and so must run even if that is unused. */
export function hasEffect(expression: Expression): boolean {
  const { kind } = expression;
  return kind === 'subgroup' || kind === 'vote' || (kind === 'atomic' && expression.op !== 'load');
}

/** Whether an expression gives the same value wherever its operands are in scope, and cannot hang. */
export function isPure({ kind }: Expression): boolean {
  return (
    kind === 'op' ||
    kind === 'shuffle' ||
    kind === 'uniform' ||
    kind === 'length' ||
    kind === 'builtin'
  );
}
