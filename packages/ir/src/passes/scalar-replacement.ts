import { Ids, zeroConstant } from '../ids.ts';
import {
  isConstant,
  type Access,
  type Block,
  type Kernel,
  type Reference,
  type Statement,
} from '../nodes.ts';
import { accessedType, accessOf, mapBlocks, statementsIn } from '../walk.ts';

const MOST_VARIABLES = 64;

/** Turns each short local array that is only used by whole, constant elements into variables. */
export function replaceArraysWithScalars(kernel: Kernel): Kernel {
  const candidates = kernel.memories.flatMap((memory) =>
    memory.space === 'local' && memory.length <= MOST_VARIABLES ? memory : [],
  );
  if (candidates.length === 0) return kernel;
  const ids = Ids.beside(kernel.body);
  const elements = new Map<string, Reference[]>(
    candidates.map(({ name, type, length }) => [
      name,
      Array.from({ length }, () => ids.fresh(type)),
    ]),
  );
  const variableAt = ({ memory, index }: Access): Reference | undefined =>
    isConstant(index) ? elements.get(memory)?.[index.bits[0]] : undefined;

  // A `clear` opens the life of a local array, so the variables are declared there.
  const cleared = new Set<string>();
  for (const statement of statementsIn(kernel.body)) {
    const access = accessOf(statement);
    if (access && (access.offset > 0 || variableAt(access)?.type !== accessedType(statement)))
      elements.delete(access.memory);
    if (statement.kind !== 'clear') continue;
    if (cleared.has(statement.memory)) elements.delete(statement.memory);
    cleared.add(statement.memory);
  }
  if (elements.size === 0) return kernel;

  const declare = (memory: string): Block =>
    elements
      .get(memory)!
      .map((variable) => ({ kind: 'var', variable, value: zeroConstant(variable.type) }));
  function replace(statement: Statement): Statement | Block {
    if (statement.kind === 'clear' && elements.has(statement.memory))
      return declare(statement.memory);
    const access = accessOf(statement);
    const variable = access && variableAt(access);
    if (variable && statement.kind === 'let')
      return { ...statement, expression: { kind: 'get', variable } };
    if (variable && statement.kind === 'store')
      return { kind: 'set', variable, value: statement.value };
    return mapBlocks(statement, (nested) => nested.flatMap(replace));
  }
  const opening = [...elements.keys()].filter((name) => !cleared.has(name)).flatMap(declare);
  return {
    ...kernel,
    memories: kernel.memories.filter(({ name }) => !elements.has(name)),
    body: [...opening, ...kernel.body.flatMap(replace)],
  };
}
