/** Sizes and places in a texture, which a program gives as lists or as objects. */
import { listOf, size32 } from '../base/webidl.ts';

export type Extent = Iterable<number> | GPUExtent3DDict;
export type Triple = readonly [number, number, number];

function tripleOf(
  what: string,
  given: object,
  names: string[],
  spare: (number | undefined)[],
): Triple {
  const numbers =
    Symbol.iterator in Object(given)
      ? listOf(what, given as Iterable<number>)
      : names.map((name) => (given as Record<string, number>)[name]);
  if (numbers.length > 3) throw new TypeError(`${what} has three numbers at most`);
  const [x, y, z] = names.map((name, axis) => size32(name, numbers[axis] ?? spare[axis]));
  return [x, y, z];
}

export const extentOf = (given: Extent): Triple =>
  tripleOf('a size', given, ['width', 'height', 'depthOrArrayLayers'], [undefined, 1, 1]);

export const originOf = (given: GPUOrigin3D = {}): Triple =>
  tripleOf('an origin', given, ['x', 'y', 'z'], [0, 0, 0]);

/** A run of mip levels or of layers. */
export interface Run {
  readonly first: number;
  readonly count: number;
}

export const meet = (a: Run, b: Run): boolean =>
  a.first < b.first + b.count && b.first < a.first + a.count;
