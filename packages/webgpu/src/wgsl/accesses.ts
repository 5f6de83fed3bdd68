/** Finds how a kernel touches each memory, and from that what WGSL array it is best declared as. */
import {
  lanesOf,
  positionsOf,
  scalarOf,
  statementsIn,
  vectorOf,
  type Access,
  type AtomicOp,
  type Kernel,
  type Memory,
  type Position,
  type Type,
} from '@isobit/ir';

export interface Use extends Position {
  readonly access: Access;
  readonly op: 'get' | 'put' | AtomicOp;
  readonly type: Type;
}

export function usesOf(kernel: Kernel): Map<string, Use[]> {
  const uses = new Map<string, Use[]>(kernel.memories.map(({ name }) => [name, []]));
  const positions = positionsOf(kernel);
  const note = (access: Access, op: Use['op'], type: Type): void =>
    void uses.get(access.memory)!.push({ access, op, type, ...positions.get(access)! });
  for (const statement of statementsIn(kernel.body)) {
    if (statement.kind === 'store') note(statement, 'put', statement.value.type);
    if (statement.kind !== 'let') continue;
    const { expression, result } = statement;
    if (expression.kind === 'load') note(expression, 'get', result.type);
    if (expression.kind === 'atomic') note(expression, expression.op, result.type);
  }
  return uses;
}

/** Whether a use covers exactly one cell of `width` words. */
export function isWholeCell({ type, alignment }: Use, width: number): boolean {
  return lanesOf(type) === width && alignment >= width;
}

/**
 * The element type of a memory's WGSL array. It is a vector only if every store fills one: a write
 * to one component may rewrite the others, which another invocation could own.
 */
export function cellTypeOf(memory: Memory, uses: readonly Use[]): Type {
  const scalars = new Set(uses.map(({ type }) => scalarOf(type)));
  const width = [4, 2].find(
    (words) =>
      (memory.space === 'buffer' || (memory.length * memory.stride) % words === 0) &&
      uses.some((use) => isWholeCell(use, words)) &&
      uses.every((use) => use.op !== 'put' || isWholeCell(use, words)),
  );
  return vectorOf(scalars.size === 1 ? [...scalars][0] : 'u32', width ?? 1);
}
