/** What can be known of the positions that a kernel reads and writes, before it runs. */
import type { Access, Kernel } from '../nodes.ts';
import { wordsOf } from '../types.ts';
import { accessedType, accessOf, definitionsIn, statementsIn } from '../walk.ts';
import { alignmentOf, IndexAnalysis, type AffineBound } from './indices.ts';

export interface Position {
  /** 1, 2 or 4: what the number of its first word is a multiple of. */
  readonly alignment: number;
  /** Of the number of its last word. */
  readonly bound?: AffineBound;
  /** It is in range whatever the lengths, as in a loop up to its own buffer's length. */
  readonly isInside: boolean;
}

/** A smaller dispatch does not repay the compiling of a shader for its own sizes. */
export const LEAST_TO_SPECIALISE = 4096;

/** For each load, store and atomic. In a slot, positions count from the slot's start. */
export function positionsOf(kernel: Kernel): Map<Access, Position> {
  const positions = new Map<Access, Position>();
  const strides = new Map(kernel.memories.map(({ name, stride }) => [name, stride]));
  const indices = new IndexAnalysis(definitionsIn(kernel.body));
  for (const statement of statementsIn(kernel.body)) {
    const access = accessOf(statement);
    if (!access) continue;
    const { memory, index, offset } = access;
    const stride = strides.get(memory)!;
    const last = offset + wordsOf(accessedType(statement)) - 1;
    const bound = indices.affineBoundOf(index);
    const loop = indices.definitionOf(index);
    const end = loop?.kind === 'for' ? indices.expressionOf(loop.to) : undefined;
    positions.set(access, {
      alignment: alignmentOf((indices.alignmentOf(index) * stride) | offset),
      bound: bound && { slope: bound.slope * stride, base: bound.base * stride + last },
      isInside: end?.kind === 'length' && end.memory === memory && last < stride,
    });
  }
  return positions;
}

/** Gives a test of whether this many invocations keep every access with a bound within `words`. */
export function fitTest(
  positions: ReadonlyMap<Access, Position>,
  memory: string,
): (invocations: number, words: number) => boolean {
  const bounds = [...positions].flatMap(([access, { bound }]) =>
    access.memory === memory && bound ? bound : [],
  );
  return (invocations, words) =>
    bounds.length > 0 &&
    bounds.every(({ slope, base }) => slope * (invocations - 1) + base < words);
}
