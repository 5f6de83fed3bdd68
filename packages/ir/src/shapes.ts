/** Structs, arrays and matrices as the host sees them. Offsets and sizes are in words. */
import { bytesOf, scalarOf, wordsOf, type NumericType, type ScalarOf } from './types.ts';

/** A matrix is an array of its columns. */
export interface ArrayShape {
  readonly element: Shape;
  /** Zero if the buffer's size decides it. */
  readonly length: number;
  readonly stride: number;
  /** The builder gives it to a kernel as an array, and not as a matrix. */
  readonly isList?: true;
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
  if (typeof shape === 'string') return bytesOf(shape) / 4;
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

/** The kinds of number in a shape. */
export function scalarsIn(shape: Shape): ScalarOf<NumericType>[] {
  if (typeof shape === 'string') return [scalarOf(shape)];
  if ('element' in shape) return scalarsIn(shape.element);
  return [...new Set(shape.members.flatMap((member) => scalarsIn(member.shape)))];
}

/**
 * One element of a shader's open array, unless that is a plain scalar or vector. A `vec3` is padded,
 * and so counts as an array of one.
 */
export function elementShapeOf(shape: Shape): Shape | undefined {
  if (typeof shape === 'string') return undefined;
  if ('members' in shape)
    return shape.members.length === 1 ? elementShapeOf(shape.members[0].shape) : undefined;
  const { element, length, stride } = shape;
  if (length > 0) return undefined;
  if (typeof element !== 'string') return element;
  return stride > wordsOf(element) ? { element, length: 1, stride } : undefined;
}
