/** The sizes of a texture's levels, and the regions and views that lie within them. */
import { axesOf, InputError, isCube, isLayered, type TextureDimension } from '@isobit/ir';
import type { Triple } from './boxes.ts';

/** `[width, height, depth or layers]`. Sides that are left out are 1. */
export type TextureExtent = readonly number[];

/** By default, the whole of the first level. */
export interface TextureRegion {
  readonly mipLevel?: number;
  /** Its first texel. The third number is a depth or a layer. */
  readonly origin?: readonly number[];
  /** The default is the rest of the level. */
  readonly size?: TextureExtent;
}

export interface Geometry {
  readonly dimension: TextureDimension;
  /** Of the first level. */
  readonly size: Triple;
  /** The texel at which each level starts. */
  readonly starts: readonly number[];
}

export interface CheckedRegion {
  readonly mipLevel: number;
  readonly origin: Triple;
  readonly size: Triple;
}

/** Sampling works out places in floats, which beyond this have no bits left for the weights. */
export const MOST_SIDE = 1 << 20;
export const DIMENSIONS: readonly string[] = ['1d', '2d', '2d-array', '3d', 'cube', 'cube-array'];

export const volumeOf = ([x, y, z]: Triple): number => x * y * z;
export const formatSize = (size: readonly number[]): string => size.join(' × ');

export function wholeIn(what: string, given: number, least: number, most: number): number {
  if (Number.isInteger(given) && given >= least && given <= most) return given;
  throw new InputError(`${what} must be a whole number from ${least} to ${most}, not ${given}`);
}

export function tripleOf(what: string, given: unknown, spare: number, least = 0): Triple {
  if (!Array.isArray(given) || given.length < 1 || given.length > 3)
    throw new InputError(`${what} must be a list of one to three numbers, not ${given}`);
  const [x, y = spare, z = spare] = given.map((side) =>
    wholeIn(`each number in ${what}`, side, least, MOST_SIDE),
  );
  return [x, y, z];
}

export function sizeAt({ dimension, size }: Omit<Geometry, 'starts'>, level: number): Triple {
  const axes = axesOf(dimension);
  return size.map((side, axis) => (axis < axes ? Math.max(side >> level, 1) : side)) as never;
}

export function mostLevelsOf(dimension: TextureDimension, size: Triple): number {
  return 32 - Math.clz32(Math.max(...size.slice(0, axesOf(dimension))));
}

/** Why texels of this size cannot be seen as `dimension`, if they cannot. */
export function shapeProblem(dimension: TextureDimension, size: Triple): string | undefined {
  const [width, height, layers] = size;
  const needs = (what: string): string =>
    `a ${dimension} texture has ${what}, and this is ${formatSize(size)}`;
  if (dimension === '1d') return height * layers === 1 ? undefined : needs('one row');
  if (dimension === '2d') return layers === 1 ? undefined : needs('one layer');
  if (!isCube(dimension)) return undefined;
  if (isLayered(dimension))
    return width === height && layers % 6 === 0 ? undefined : needs('square layers in sixes');
  return width === height && layers === 6 ? undefined : needs('six square layers');
}

/** The same for a texture that exists: only 2D layers can be regrouped. */
export function viewProblem(
  dimension: TextureDimension,
  texture: Omit<Geometry, 'starts'>,
): string | undefined {
  if (axesOf(dimension) === axesOf(texture.dimension)) return shapeProblem(dimension, texture.size);
  return `a ${texture.dimension} texture cannot be seen as ${dimension}`;
}

export function regionIn(geometry: Geometry, region: TextureRegion): CheckedRegion {
  const mipLevel = wholeIn('mipLevel', region.mipLevel ?? 0, 0, geometry.starts.length - 1);
  const whole = sizeAt(geometry, mipLevel);
  const origin = tripleOf('the origin', region.origin ?? [0], 0);
  const rest = whole.map((side, axis) => Math.max(side - origin[axis], 0));
  const size = tripleOf('the size', region.size ?? rest, 1);
  if (size.every((side, axis) => origin[axis] + side <= whole[axis]))
    return { mipLevel, origin, size };
  throw new InputError(
    `${formatSize(size)} texels from (${origin.join(', ')}) do not lie in level ${mipLevel}, which is ${formatSize(whole)}`,
  );
}
