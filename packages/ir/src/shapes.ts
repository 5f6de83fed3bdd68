/** Structs, arrays and matrices as the host sees them. Offsets and sizes are in words. */
import { lanesOf, type NumericType } from './types.ts';

/** A matrix is an array of its columns. */
export interface ArrayShape {
  readonly element: Shape;
  /** Zero if the buffer's size decides it. */
  readonly length: number;
  readonly stride: number;
}

export interface StructShape {
  readonly members: readonly {
    readonly name: string;
    readonly shape: Shape;
    readonly offset: number;
  }[];
  readonly words: number;
}

export type Shape = NumericType | ArrayShape | StructShape;

/** A scalar or vector within a shape. */
export interface Leaf {
  /** Such as `lights.2.colour`, after the name of the whole. */
  readonly path: string;
  readonly type: NumericType;
  readonly offset: number;
}

export function roundUp(size: number, multiple: number): number {
  return Math.ceil(size / multiple) * multiple;
}

export function wordsIn(shape: Shape): number {
  if (typeof shape === 'string') return lanesOf(shape);
  return 'members' in shape ? shape.words : shape.length * shape.stride;
}

export function leavesIn(shape: Shape, path: string, offset = 0): Leaf[] {
  if (typeof shape === 'string') return [{ path, type: shape, offset }];
  if ('members' in shape) {
    return shape.members.flatMap((member) =>
      leavesIn(member.shape, `${path}.${member.name}`, offset + member.offset),
    );
  }
  return Array.from({ length: shape.length }, (_, k) =>
    leavesIn(shape.element, `${path}.${k}`, offset + k * shape.stride),
  ).flat();
}
