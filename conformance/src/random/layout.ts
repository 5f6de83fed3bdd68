import {
  vectorOf,
  wordsOf,
  type BufferMemory,
  type Memory,
  type NumericType,
  type Scalar,
  type Uniform,
} from '@isobit/ir';
import type { Dice } from '../dice.ts';
import { scalarsFor } from './data.ts';
import type { Recipe } from './recipe.ts';

/** What a random kernel declares. */
export interface Layout {
  /** The vector widths that it uses, some more than once to weight them. */
  readonly lanes: readonly number[];
  readonly uniforms: readonly Uniform[];
  readonly memories: readonly Memory[];
  readonly workgroupSize?: number;
}

const NUMERIC = ['f32', 'i32', 'u32'] as const;
const INTEGER = ['i32', 'u32'] as const;

export const TRAIL: BufferMemory = {
  space: 'buffer',
  access: 'output',
  name: 'hash',
  type: 'u32',
  stride: 1,
  slot: 1,
};

export function drawLayout(
  dice: Dice,
  { scheduled, ordered, wide }: Recipe,
  collectives: boolean,
): Layout {
  const lanes = dice.pick([[1], [1, 4], [1, 2], [1, 3], [1, 1, 2, 3, 4, 4]]);
  const drawType = (scalars: readonly Scalar[] = NUMERIC): NumericType =>
    vectorOf(dice.pick(scalarsFor(scalars, wide)), dice.pick(lanes)) as NumericType;
  const drawInteger = (): NumericType => dice.pick(scalarsFor(INTEGER, wide)) as NumericType;
  const packed = (name: string, type: NumericType): Pick<Memory, 'name' | 'type' | 'stride'> => ({
    name,
    type,
    stride: wordsOf(type),
  });
  const padded: typeof packed = (name, type) => ({
    ...packed(name, type),
    stride: wordsOf(type) + dice.pick([0, 0, 0, 1, 2]),
  });
  const space = 'buffer';
  const slot = (): number => dice.pick([1, 1, 1, 2, 3, 4, 5, 7]);

  const memories: Memory[] = [
    { space, access: 'input', ...padded('reals', drawType(['f32'])) },
    { space, access: 'input', ...padded('words', drawType(INTEGER)) },
    { space, access: 'output', ...padded('out', drawType()), slot: slot() },
    { space: 'local', ...padded('scratch', drawType()), length: 1 + dice.below(6) },
  ];
  if (dice.oneIn(2))
    memories.push({ space, access: 'inout', ...padded('state', drawType()), slot: slot() });
  const op = dice.pick(['add', 'add', 'min', 'max', 'and', 'or', 'xor', 'store', 'store'] as const);
  const takesFloats = wide && ['add', 'min', 'max'].includes(op) && dice.oneIn(2);
  const bins = packed(
    'bins',
    op === 'store' ? drawType() : takesFloats ? drawType(['f64']) : drawInteger(),
  );
  const emits = 1 + dice.below(4);
  if (collectives) memories.push({ space, access: 'collective', ...bins, op, emits });
  memories.push(TRAIL);

  const uniforms = Array.from({ length: dice.below(4) }, (_, k) => ({
    name: `u${k}`,
    type: drawType(),
  }));
  if (!scheduled) return { lanes, uniforms, memories };

  const workgroupSize = dice.pick([1, 3, 4, 8, 16, 32, 40, 64]);
  const atomics = (name: string): ReturnType<typeof packed> & { atomic: true } => ({
    ...packed(name, drawInteger()),
    atomic: true,
  });
  memories.push(
    { space, access: 'storage', ...padded('free', drawType()) },
    { space, access: 'storage', ...atomics(dice.pick(['totals', 'cells'])) },
    {
      space: 'workgroup',
      ...padded('tile', drawType()),
      length: workgroupSize + dice.pick([0, 2]),
    },
    { space: 'workgroup', ...atomics('counters'), length: 3 },
  );
  if (ordered)
    memories.push(
      { space, access: 'storage', ...atomics('tickets') },
      { space, access: 'storage', ...atomics('ranks') },
      { space, access: 'storage', ...packed('sums', 'u32'), atomic: true },
      { space, access: 'storage', ...padded('scattered', drawType()) },
      { space, access: 'storage', ...packed('runs', 'u32') },
      { space: 'workgroup', ...atomics('seats'), length: 7 },
    );
  return { lanes, uniforms, memories, workgroupSize };
}
