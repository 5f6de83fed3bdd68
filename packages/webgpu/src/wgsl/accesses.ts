/** Finds how a kernel touches each memory, and from that what WGSL array it is best declared as. */
import {
  isConstant,
  lanesOf,
  scalarOf,
  splatBits,
  statementsIn,
  vectorOf,
  type Access,
  type AtomicOp,
  type ExpressionOf,
  type Kernel,
  type Memory,
  type Operand,
  type Statement,
  type Type,
} from '@isobit/ir';

export interface Use {
  readonly access: Access;
  readonly op: 'get' | 'put' | AtomicOp;
  readonly type: Type;
  /** 1, 2 or 4: what the position of its first word is known to be a multiple of. */
  readonly alignment: number;
}

export function accessOf(statement: Statement): Access | undefined {
  const holder = statement.kind === 'let' ? statement.expression : statement;
  return 'offset' in holder ? holder : undefined;
}

/** The largest of 1, 2 and 4 that divides `value`. */
const alignmentOf = (value: number): number => (value | 4) & -(value | 4);

export function usesOf(kernel: Kernel): Map<string, Use[]> {
  const uses = new Map<string, Use[]>(kernel.memories.map(({ name }) => [name, []]));
  const strides = new Map(kernel.memories.map(({ name, stride }) => [name, stride]));
  const known = new Map<number, number>();
  const aligned = (operand: Operand): number =>
    isConstant(operand) ? alignmentOf(operand.bits[0]) : (known.get(operand.id) ?? 1);
  const note = (access: Access, op: Use['op'], type: Type): void => {
    const element = aligned(access.index) * strides.get(access.memory)!;
    const alignment = alignmentOf(element | access.offset);
    uses.get(access.memory)!.push({ access, op, type, alignment });
  };
  for (const statement of statementsIn(kernel.body)) {
    if (statement.kind === 'store') note(statement, 'put', statement.value.type);
    if (statement.kind === 'for') {
      known.set(statement.counter.id, alignmentOf(aligned(statement.from) | statement.step));
    }
    if (statement.kind !== 'let') continue;
    const { expression, result } = statement;
    if (expression.kind === 'load') note(expression, 'get', result.type);
    if (expression.kind === 'atomic') note(expression, expression.op, result.type);
    if (expression.kind === 'op' && result.type === 'u32') {
      known.set(result.id, resultAlignment(expression, expression.args.map(aligned)));
    }
  }
  return uses;
}

function resultAlignment({ op, args }: ExpressionOf<'op'>, [a, b, c]: number[]): number {
  switch (op) {
    case 'add':
    case 'sub':
    case 'or':
    case 'min':
    case 'max':
      return Math.min(a, b);
    case 'select':
      return Math.min(b, c);
    case 'and':
      return Math.max(a, b);
    case 'mul':
      return alignmentOf(a * b);
    case 'shl':
      return alignmentOf(a << (splatBits(args[1]) ?? 0));
    default:
      return 1;
  }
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
