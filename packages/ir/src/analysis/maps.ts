/** Finds the kernels that can be computed where their output is read, instead of beforehand. */
import {
  isConstant,
  type Block,
  type Kernel,
  type Operand,
  type Routine,
  type Statement,
} from '../nodes.ts';
import { lanesOf, wordsOf } from '../types.ts';
import { operandsOf, routinesIn, statementsIn } from '../walk.ts';

/**
 * Whether a kernel is a map: values with no branch, and then one element of one output. It has no
 * loop either, so it ends even at an index that it was never meant for.
 */
export function isMap(kernel: Kernel): boolean {
  const { memories, workgroupSize } = kernel;
  const [output, ...others] = memories.filter((m) => !('access' in m && m.access === 'input'));
  if (workgroupSize !== undefined || others.length > 0) return false;
  // Reading the body of a precompiled kernel traces it.
  const { body } = kernel;
  const store = body.at(-1);
  if (store?.kind !== 'store' || !isConstant(store.index) || !('slot' in output)) return false;
  const inRoutines = routinesIn(body).flatMap((routine) => statementsIn(routine.body));
  return (
    output.access === 'output' &&
    output.slot === 1 &&
    store.index.bits[0] === 0 &&
    store.offset === 0 &&
    wordsOf(store.value.type) === output.stride &&
    isStraight(body) &&
    !body.some((statement) => asksLengthOf(output.name, statement)) &&
    inRoutines.every((statement) => !('body' in statement))
  );
}

function asksLengthOf(memory: string, statement: Statement): boolean {
  const expression = statement.kind === 'let' ? statement.expression : undefined;
  return expression?.kind === 'length' && expression.memory === memory;
}

const isStraight = (body: Block): boolean => body.slice(0, -1).every(({ kind }) => kind === 'let');

/** Whether a map's body stays valid with each scalar replaced by a vector. */
export function isWidenable(body: Block): boolean {
  const isScalar = ({ type }: Operand): boolean => lanesOf(type) === 1;
  const isWidenableRoutine = (routine: Routine): boolean =>
    isWidenable(routine.body) &&
    (typeof routine.fast !== 'object' || isWidenableRoutine(routine.fast));
  return (
    isStraight(body) &&
    body.every((statement) => {
      if (!operandsOf(statement).every(isScalar)) return false;
      if (statement.kind !== 'let') return true;
      const { expression, result } = statement;
      if (expression.kind === 'call' && !isWidenableRoutine(expression.routine)) return false;
      return isScalar(result) && expression.kind !== 'shuffle';
    })
  );
}

/** Tells whether an operand in `body` is the invocation's own index. */
export function ownIndexTest(body: Block): (operand: Operand) => boolean {
  const ids = new Set(
    statementsIn(body).flatMap((statement) => {
      if (statement.kind !== 'let' || statement.expression.kind !== 'builtin') return [];
      return statement.expression.builtin === 'index' ? statement.result.id : [];
    }),
  );
  return (operand) => !isConstant(operand) && ids.has(operand.id);
}

/** The inputs of which each invocation reads its own element and no other, outside any loop. */
export function inputsReadInPlace({ body, memories }: Kernel): Set<string> {
  const isOwnIndex = ownIndexTest(body);
  const statements = statementsIn(body);
  const looped = new Set(statements.flatMap((s) => ('body' in s ? statementsIn(s.body) : [])));
  const inputs = new Map(
    memories.flatMap((m) => ('access' in m && m.access === 'input' ? [[m.name, m.stride]] : [])),
  );
  for (const statement of statements) {
    if (statement.kind !== 'let' || statement.expression.kind !== 'load') continue;
    const { memory, index, offset } = statement.expression;
    const staysInside = offset + wordsOf(statement.result.type) <= (inputs.get(memory) ?? 0);
    if (!isOwnIndex(index) || !staysInside || looped.has(statement)) inputs.delete(memory);
  }
  return new Set(inputs.keys());
}
