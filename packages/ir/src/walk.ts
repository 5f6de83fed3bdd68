import type {
  Block,
  Expression,
  Operand,
  Reference,
  Routine,
  Statement,
  StatementOf,
} from './nodes.ts';

const OPERAND_FIELDS = ['index', 'value', 'condition', 'from', 'to'] as const;

type OperandHolder = Partial<Record<(typeof OPERAND_FIELDS)[number], Operand>> & {
  args?: readonly Operand[];
};

/** The operands that a statement reads itself, leaving out those in its nested blocks. */
export function operandsOf(statement: Statement): Operand[] {
  const holder = (statement.kind === 'let' ? statement.expression : statement) as OperandHolder;
  const operands: Operand[] = [];
  for (let k = 0; k < OPERAND_FIELDS.length; k++) {
    const operand = holder[OPERAND_FIELDS[k]];
    if (operand) operands.push(operand);
  }
  return holder.args ? operands.concat(holder.args) : operands;
}

/** The values that a statement reads itself, and the variable that it gets. */
export function referencesOf(statement: Statement): Reference[] {
  if (statement.kind === 'let' && statement.expression.kind === 'get')
    return [statement.expression.variable];
  return operandsOf(statement).filter((operand) => 'id' in operand);
}

/** Gives the statement itself if no operand changes, which spares most of a pass's copying. */
export function mapOperands(statement: Statement, map: (operand: Operand) => Operand): Statement {
  const original = (statement.kind === 'let' ? statement.expression : statement) as OperandHolder;
  let holder = original;
  for (let k = 0; k < OPERAND_FIELDS.length; k++) {
    const operand = original[OPERAND_FIELDS[k]];
    const mapped = operand && map(operand);
    if (mapped !== operand) holder = { ...holder, [OPERAND_FIELDS[k]]: mapped };
  }
  const args = original.args?.map(map);
  if (args?.some((arg, k) => arg !== original.args![k])) holder = { ...holder, args };
  if (holder === original) return statement;
  return statement.kind === 'let'
    ? { ...statement, expression: holder as Expression }
    : (holder as Statement);
}

export function blocksOf(statement: Statement): Block[] {
  if (statement.kind === 'if') return [statement.accept, statement.reject];
  return 'body' in statement ? [statement.body] : [];
}

export function mapBlocks(statement: Statement, map: (block: Block) => Block): Statement {
  if (statement.kind === 'if') {
    return { ...statement, accept: map(statement.accept), reject: map(statement.reject) };
  }
  return 'body' in statement ? { ...statement, body: map(statement.body) } : statement;
}

/** Every statement in source order, each before those nested in it. Calls are not entered. */
export function statementsIn(block: Block, found: Statement[] = []): Statement[] {
  for (const statement of block) {
    found.push(statement);
    for (const nested of blocksOf(statement)) statementsIn(nested, found);
  }
  return found;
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
