/** From coordinates as people keep them to a list of points. */
import { InputError } from '@isobit/ir';
import type { HostCoordinates, Units } from '@isobit/nufft';
import {
  BART_SPACE,
  countOf,
  describe,
  finiteFloats,
  isComplex,
  leadingAxes,
  padded,
  withoutOnes,
  type InputArray,
} from './arrays.ts';

export interface PointList {
  /** For messages. */
  readonly name: string;
  /** Each point's coordinates on one axis, for one to three axes. */
  readonly axes: readonly HostCoordinates[];
  /** Of the array that counts the points. */
  readonly shape: readonly number[];
  readonly isBart: boolean;
}

const isDimension = (side: number): boolean => side >= 1 && side <= 3;
const isZero = (axis: HostCoordinates): boolean => axis.every((value) => value === 0);

function columnsOf(numbers: HostCoordinates, columns: number): HostCoordinates[] {
  return Array.from({ length: columns }, (_, column) => {
    const axis = numbers.slice(0, numbers.length / columns);
    for (let point = 0; point < axis.length; point++)
      axis[point] = numbers[point * columns + column];
    return axis;
  });
}

/** The real and the imaginary parts, or for an array that is only stored as complex, the real. */
function partsOf(array: InputArray): HostCoordinates[] {
  const numbers = finiteFloats(array);
  if (!isComplex(array)) return [numbers];
  const parts = columnsOf(numbers, 2);
  return isZero(parts[1]) ? [parts[0]] : parts;
}

function ofOneArray(array: InputArray): Pick<PointList, 'axes' | 'shape'> {
  const { shape, bartSizes } = array;
  if (bartSizes && countOf(bartSizes.slice(BART_SPACE)) > 1)
    throw new InputError(
      `${describe(array)}, a trajectory for each frame: take one with bart slice`,
    );
  const parts = partsOf(array);
  const [numbers] = parts;
  if (parts.length === 2) return { axes: parts, shape: shape.length > 0 ? shape : [1] };
  if (bartSizes && isDimension(bartSizes[0])) {
    const counting = withoutOnes(bartSizes.slice(1)).toReversed();
    return { axes: columnsOf(numbers, bartSizes[0]), shape: counting.length > 0 ? counting : [1] };
  }
  if (shape.length < 2) return { axes: parts, shape: [numbers.length] };
  const [rows, columns] = [shape[0], shape.at(-1)!];
  if (isDimension(columns)) return { axes: columnsOf(numbers, columns), shape: shape.slice(0, -1) };
  if (!isDimension(rows))
    throw new InputError(`${describe(array)}: expected (M,), or (M, D) with D from 1 to 3`);
  const count = numbers.length / rows;
  const axes = Array.from({ length: rows }, (_, row) =>
    numbers.subarray(row * count, (row + 1) * count),
  );
  return { axes, shape: shape.slice(1) };
}

function ofSeparateAxes(arrays: readonly InputArray[]): Pick<PointList, 'axes' | 'shape'> {
  if (arrays.length > 3) throw new InputError(`expected at most 3 axes, not ${arrays.length}`);
  const shape = withoutOnes(arrays[0].shape);
  const axes = arrays.map((array) => {
    if (String(withoutOnes(array.shape)) !== String(shape))
      throw new InputError(
        `${describe(arrays[0])} but ${describe(array)}: expected axes of one shape`,
      );
    const parts = partsOf(array);
    if (parts.length > 1) throw new InputError(`${array.name} is complex: expected one real axis`);
    return parts[0];
  });
  return { axes, shape: shape.length > 0 ? shape : [1] };
}

export function pointList(arrays: readonly InputArray[]): PointList {
  return {
    name: arrays.map(({ name }) => name).join(','),
    isBart: arrays.every(({ bartSizes }) => bartSizes),
    ...(arrays.length > 1 ? ofSeparateAxes(arrays) : ofOneArray(arrays[0])),
  };
}

/** How many axes there are, leaving out the last ones where they are all zero, as BART's third is in 2D. */
export const axesInUse = ({ axes }: PointList): number =>
  Math.max(axes.findLastIndex((axis) => !isZero(axis)) + 1, 1);

export interface Sampling {
  readonly points: readonly HostCoordinates[];
  readonly modes: readonly number[];
}

/** An axis with one mode is left out, since that mode is the same at every point. */
export function samplingOf(list: PointList, modes: readonly number[]): Sampling {
  const { axes, name } = list;
  if (modes.length > axes.length || modes.length < axesInUse(list))
    throw new InputError(
      `the points of ${name} are ${axes.length}D, but --modes ${modes} is ${modes.length}D`,
    );
  const sides = padded(modes, axes.length);
  const isKept = (_: unknown, axis: number): boolean =>
    sides[axis] > 1 || (axis === 0 && countOf(sides) === 1);
  return { points: axes.filter(isKept), modes: sides.filter(isKept) };
}

/** From text such as `256,256`, `256 x 256` or `(256, 256)`, if it has one to three whole numbers. */
export function modesIn(text: string): number[] | undefined {
  const sides = text
    .replace(/^\s*[([]|,?\s*[)\]]\s*$/g, '')
    .trim()
    .split(/\s*[,:x×\s]\s*/i);
  const fits = sides.length <= 3 && sides.every((side) => /^0*[1-9]\d{0,14}$/.test(side));
  return fits ? sides.map(Number) : undefined;
}

export function boundsOf(axis: HostCoordinates): [low: number, high: number] {
  let [low, high] = [Infinity, -Infinity];
  for (const value of axis) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return [low, high];
}

/** The units in which the points span about one period, as a scan's do. */
export function likelyUnits({ points, modes }: Sampling): Units | undefined {
  const spans = points.map(boundsOf).map(([low, high]) => high - low);
  const periods: [Units, readonly number[]][] = [
    ['radians', modes.map(() => 2 * Math.PI)],
    ['cycles', modes.map(() => 1)],
    ['pixels', modes],
  ];
  return periods.find(([, period]) => {
    const share = Math.max(...spans.map((span, axis) => span / period[axis]));
    return share >= 0.6 && share <= 1.1;
  })?.[0];
}

/** The axes of `array` before those that count the points, if it has a number for each. */
export function batchOver(array: InputArray, { shape }: PointList): readonly number[] | undefined {
  const count = countOf(shape);
  const isAlike = String(withoutOnes(array.shape)) === String(withoutOnes(shape));
  return (
    leadingAxes(array.shape, shape) ??
    leadingAxes(array.shape, [count]) ??
    (isAlike ? [] : undefined)
  );
}
