/** The numbers and shapes of arrays from files. */
import { InputError } from '@isobit/ir';
import { formatShape, transposeComplex, type NpyArray } from '@isobit/npy';
import type { NamedArray } from '../named-array.ts';

export interface InputArray extends NamedArray {
  /** The files that it was read from. */
  readonly paths: readonly string[];
  /** Those of a `.cfl` file. Its `shape` is these reversed, without the ones. */
  readonly bartSizes?: readonly number[];
}

/** 2^-126. */
const LEAST_NORMAL = 1.1754943508222875e-38;
/** BART's first axes are of space, and any others count coils, frames and so on. */
export const BART_SPACE = 3;

export const countOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);
export const withoutOnes = (shape: readonly number[]): number[] =>
  shape.filter((side) => side !== 1);
export const padded = (shape: readonly number[], length: number): number[] =>
  Array.from({ length }, (_, axis) => shape[axis] ?? 1);
export const isComplex = ({ dtype }: NpyArray): boolean => dtype.startsWith('complex');
export const describe = ({ name, shape, bartSizes }: InputArray): string =>
  bartSizes ? `${name} is ${bartSizes.join(' × ')}` : `${name} has shape ${formatShape(shape)}`;

/** The index as NumPy would write it, of the number at `at` in the data. */
function placeOf(array: InputArray, at: number): string {
  const element = isComplex(array) ? at >> 1 : at;
  const index = array.shape.map(
    (side, axis) => Math.floor(element / countOf(array.shape.slice(axis + 1))) % side,
  );
  return `${array.name}: element [${index.join(', ')}]`;
}

export function finiteFloats(array: InputArray): Float32Array | Float64Array {
  const { data } = array;
  if (!(data instanceof Float32Array || data instanceof Float64Array))
    return new Float64Array(data.length).map((_, at) => Number(data[at]));
  for (let at = 0; at < data.length; at++) {
    if (!Number.isFinite(data[at]))
      throw new InputError(`${placeOf(array, at)} is ${data[at]}: expected a finite number`);
  }
  return data;
}

export function complexSingles(array: InputArray): Float32Array {
  const numbers = finiteFloats(array);
  const stride = isComplex(array) ? 1 : 2;
  const values = new Float32Array(stride * numbers.length);
  let peak = 0;
  for (let at = 0; at < numbers.length; at++) {
    values[stride * at] = numbers[at];
    peak = Math.max(peak, Math.abs(numbers[at]));
    if (!Number.isFinite(values[stride * at]))
      throw new InputError(
        `${placeOf(array, at)} is ${numbers[at]}, too large for single precision`,
      );
  }
  if (peak > 0 && peak < LEAST_NORMAL)
    throw new InputError(
      `${array.name}: its largest number, ${peak}, is too small for single precision`,
    );
  return values;
}

export function complexDoubles(array: InputArray): Float64Array {
  const numbers = finiteFloats(array);
  if (isComplex(array) && numbers instanceof Float64Array) return numbers;
  const stride = isComplex(array) ? 1 : 2;
  const values = new Float64Array(stride * numbers.length);
  numbers.forEach((value, at) => (values[stride * at] = value));
  return values;
}

/** The complex array that a real one is, if its last axis may hold real and imaginary parts. */
export function asPairs(array: InputArray): InputArray | undefined {
  if (isComplex(array) || array.shape.at(-1) !== 2) return undefined;
  return { ...array, dtype: 'complex128', shape: array.shape.slice(0, -1) };
}

/** The axes before `tail`, if `shape` ends with it. */
export function leadingAxes(
  shape: readonly number[],
  tail: readonly number[],
): number[] | undefined {
  const lead = shape.length - tail.length;
  const fits = lead >= 0 && tail.every((side, axis) => shape[lead + axis] === side);
  return fits ? shape.slice(0, lead) : undefined;
}

/** Images with `axes` axes each, as NumPy keeps them: any batch first, and each image row-major. */
export function asImages(array: InputArray, axes: number): InputArray {
  const { bartSizes, data } = array;
  if (!bartSizes) return array;
  const space = padded(bartSizes, BART_SPACE);
  if (countOf(space.slice(axes)) > 1)
    throw new InputError(
      `${describe(array)}: expected images of ${axes} axes, and any coils on the fourth`,
    );
  const batch = withoutOnes(bartSizes.slice(BART_SPACE)).toReversed();
  return {
    ...array,
    shape: [...batch, ...space.slice(0, axes)],
    data: transposeComplex(data as Float32Array, space),
  };
}
