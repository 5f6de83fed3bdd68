/** What can be known of the positions that a kernel reads and writes, before it runs. */
import {
  isConstant,
  type Access,
  type Expression,
  type ExpressionOf,
  type Kernel,
  type Operand,
} from '../nodes.ts';
import { lanesOf, type Type } from '../types.ts';
import { statementsIn } from '../walk.ts';

/** A value is at most `slope * index + base`. Wrapping only lowers it, so that still holds. */
export interface Ceiling {
  readonly slope: number;
  readonly base: number;
}

export interface Position {
  /** 1, 2 or 4: what the number of its first word is a multiple of. */
  readonly alignment: number;
  /** Of the number of its last word. */
  readonly ceiling?: Ceiling;
  /** It is in range whatever the lengths, as in a loop up to its own buffer's length. */
  readonly isInside: boolean;
}

interface Facts {
  readonly alignment: number;
  readonly ceiling?: Ceiling;
  /** The memory whose length it is, or is below. */
  readonly lengthOf?: string;
  readonly indexOf?: string;
}

/** A smaller dispatch does not repay the compiling of a shader for its own sizes. */
export const LEAST_TO_SPECIALISE = 4096;

const alignmentOf = (value: number): number => (value | 4) & -(value | 4);

const scaled = (ceiling: Ceiling | undefined, factor: number): Ceiling | undefined =>
  ceiling && { slope: ceiling.slope * factor, base: ceiling.base * factor };

const summed = (a: Ceiling | undefined, b: Ceiling | undefined): Ceiling | undefined =>
  a && b && { slope: a.slope + b.slope, base: a.base + b.base };

function factsOfOp({ op, args }: ExpressionOf<'op'>, [a, b, c]: Facts[]): Facts {
  const [left, right] = args.map((arg) => (isConstant(arg) ? arg.bits[0] : undefined));
  const common = (): number => Math.min(a.alignment, b.alignment);
  switch (op) {
    case 'add':
    case 'or':
      return { alignment: common(), ceiling: summed(a.ceiling, b.ceiling) };
    case 'sub':
    case 'max':
      return { alignment: common() };
    case 'min':
      return { alignment: common(), ceiling: a.ceiling ?? b.ceiling };
    case 'select':
      return { alignment: Math.min(b.alignment, c.alignment) };
    case 'and':
      return { alignment: Math.max(a.alignment, b.alignment), ceiling: a.ceiling ?? b.ceiling };
    case 'mul': {
      const [other, factor] = right === undefined ? [b, left] : [a, right];
      const ceiling = factor === undefined ? undefined : scaled(other.ceiling, factor);
      return { alignment: alignmentOf(a.alignment * b.alignment), ceiling };
    }
    case 'shl': {
      if (right === undefined) return { alignment: a.alignment };
      const factor = (1 << right) >>> 0;
      return { alignment: alignmentOf(a.alignment * factor), ceiling: scaled(a.ceiling, factor) };
    }
    default:
      return { alignment: 1 };
  }
}

/** For each load, store and atomic. In a slot, positions count from the slot's start. */
export function positionsOf(kernel: Kernel): Map<Access, Position> {
  const positions = new Map<Access, Position>();
  const strides = new Map(kernel.memories.map(({ name, stride }) => [name, stride]));
  const known = new Map<number, Facts>();
  const factsOf = (operand: Operand): Facts =>
    isConstant(operand)
      ? { alignment: alignmentOf(operand.bits[0]), ceiling: { slope: 0, base: operand.bits[0] } }
      : (known.get(operand.id) ?? { alignment: 1 });
  const derive = (expression: Expression): Facts => {
    if (expression.kind === 'op') return factsOfOp(expression, expression.args.map(factsOf));
    if (expression.kind === 'length') return { alignment: 1, lengthOf: expression.memory };
    const isIndex = expression.kind === 'builtin' && expression.builtin === 'index';
    return { alignment: 1, ceiling: isIndex ? { slope: 1, base: 0 } : undefined };
  };
  const note = (access: Access, type: Type): void => {
    const [index, stride] = [factsOf(access.index), strides.get(access.memory)!];
    const last = access.offset + lanesOf(type) - 1;
    positions.set(access, {
      alignment: alignmentOf((index.alignment * stride) | access.offset),
      ceiling: summed(scaled(index.ceiling, stride), { slope: 0, base: last }),
      isInside: index.indexOf === access.memory && last < stride,
    });
  };
  for (const statement of statementsIn(kernel.body)) {
    if (statement.kind === 'store') note(statement, statement.value.type);
    if (statement.kind === 'for') {
      const [from, to] = [factsOf(statement.from), factsOf(statement.to)];
      known.set(statement.counter.id, {
        alignment: alignmentOf(from.alignment | statement.step),
        ceiling: summed(to.ceiling, { slope: 0, base: -1 }),
        indexOf: to.lengthOf,
      });
    }
    if (statement.kind !== 'let') continue;
    const { expression, result } = statement;
    if ('offset' in expression) note(expression, result.type);
    if (result.type === 'u32') known.set(result.id, derive(expression));
  }
  return positions;
}

/** Gives a test of whether this many invocations keep every access with a ceiling within `words`. */
export function fitTest(
  positions: ReadonlyMap<Access, Position>,
  memory: string,
): (invocations: number, words: number) => boolean {
  const ceilings = [...positions].flatMap(([access, { ceiling }]) =>
    access.memory === memory && ceiling ? ceiling : [],
  );
  return (invocations, words) =>
    ceilings.length > 0 &&
    ceilings.every(({ slope, base }) => slope * (invocations - 1) + base < words);
}
