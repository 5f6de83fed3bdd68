/** From arrays as NumPy users keep them to a transform. */
import { InputError } from '@isobit/ir';
import { formatShape, type NpyArray } from '@isobit/npy';
import type { NufftProblem } from '@isobit/nufft';
import type { NamedArray } from '../npy-file.ts';

export interface NufftFiles {
  readonly type: 1 | 2 | 3;
  readonly points: NamedArray;
  readonly values: NamedArray;
  readonly targets?: NamedArray;
  readonly modes?: readonly number[];
}

export interface NufftInput {
  readonly problem: NufftProblem;
  readonly values: Float32Array;
  readonly pointCount: number;
  readonly batchShape: readonly number[];
  /** Of one result in the batch. */
  readonly shape: readonly number[];
}

interface PointList {
  readonly coordinates: Float32Array | Float64Array;
  readonly dimensions: 1 | 2 | 3;
  /** The axes that count the points. */
  readonly shape: readonly number[];
}

/** 2^-126. */
const LEAST_NORMAL = 1.1754943508222875e-38;

export const countOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);
const isDimension = (side: number): side is 1 | 2 | 3 => side >= 1 && side <= 3;
const describe = ({ name, shape }: NamedArray): string => `${name} has shape ${formatShape(shape)}`;
const isComplex = ({ dtype }: NpyArray): boolean => dtype.startsWith('complex');

/** The index as NumPy would write it, of the number at `at` in the data. */
function placeOf(array: NamedArray, at: number): string {
  const element = isComplex(array) ? at >> 1 : at;
  const index = array.shape.map(
    (side, axis) => Math.floor(element / countOf(array.shape.slice(axis + 1))) % side,
  );
  return `${array.name}: element [${index.join(', ')}]`;
}

function finiteFloats(array: NamedArray): Float32Array | Float64Array {
  const { data } = array;
  if (!(data instanceof Float32Array || data instanceof Float64Array))
    return new Float64Array(data.length).map((_, at) => Number(data[at]));
  for (let at = 0; at < data.length; at++) {
    if (!Number.isFinite(data[at]))
      throw new InputError(`${placeOf(array, at)} is ${data[at]}: expected a finite number`);
  }
  return data;
}

function pointList(array: NamedArray): PointList {
  if (isComplex(array))
    throw new InputError(`${array.name} is complex: expected real coordinates, a column per axis`);
  const [coordinates, { shape }] = [finiteFloats(array), array];
  if (shape.length < 2) return { coordinates, dimensions: 1, shape: [coordinates.length] };
  const [rows, columns] = [shape[0], shape.at(-1)!];
  if (isDimension(columns)) return { coordinates, dimensions: columns, shape: shape.slice(0, -1) };
  if (!isDimension(rows))
    throw new InputError(`${describe(array)}: expected (M,), or (M, D) with D from 1 to 3`);
  const count = coordinates.length / rows;
  const byPoint = coordinates.map(
    (_, at) => coordinates[(at % rows) * count + Math.floor(at / rows)],
  );
  return { coordinates: byPoint, dimensions: rows, shape: shape.slice(1) };
}

function complexSingles(array: NamedArray): Float32Array {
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

/** The axes before `tail`, if `shape` ends with it. */
function leadingAxes(shape: readonly number[], tail: readonly number[]): number[] | undefined {
  const lead = shape.length - tail.length;
  const fits = lead >= 0 && tail.every((side, axis) => shape[lead + axis] === side);
  return fits ? shape.slice(0, lead) : undefined;
}

const isColumn = ({ shape }: NpyArray, count: number): boolean =>
  shape.length === 2 && shape[0] === count && shape[1] === 1;

function batchOfStrengths({ points, values }: NufftFiles, list: PointList): readonly number[] {
  const count = countOf(list.shape);
  const batch = leadingAxes(values.shape, list.shape) ?? leadingAxes(values.shape, [count]);
  if (batch) return batch;
  if (isColumn(values, count) || (count === 1 && values.shape.length === 0)) return [];
  throw new InputError(
    `${points.name} has ${count} points but ${describe(values)}: expected (${count},), or (B, ${count}) for a batch`,
  );
}

function modesOfValues(
  { values, modes }: NufftFiles,
  dimensions: number,
): Record<'batchShape' | 'modes', readonly number[]> {
  if (modes) {
    const isVector = dimensions === 1 && isColumn(values, modes[0]);
    const batchShape = leadingAxes(values.shape, modes) ?? (isVector ? [] : undefined);
    if (batchShape) return { batchShape, modes };
    throw new InputError(`${describe(values)}, which does not end with --modes ${modes}`);
  }
  const { shape } = values;
  if (shape.length < dimensions)
    throw new InputError(
      `${describe(values)}: expected an axis of modes for each of the points' ${dimensions} coordinates`,
    );
  if (dimensions === 1 && shape[0] > 1 && isColumn(values, shape[0])) {
    throw new InputError(
      `${describe(values)}: give --modes ${shape[0]} if that is one vector, or --modes 1 for a batch`,
    );
  }
  return { batchShape: shape.slice(0, -dimensions), modes: shape.slice(-dimensions) };
}

/** The flags are known to suit the type. */
export function nufftInput(files: NufftFiles): NufftInput {
  const list = pointList(files.points);
  const { coordinates: points, dimensions } = list;
  const mismatch = (other: string): InputError =>
    new InputError(`the points of ${files.points.name} are ${dimensions}D, but ${other}`);
  if (files.modes && files.modes.length !== dimensions)
    throw mismatch(`--modes ${files.modes} is ${files.modes.length}D`);
  const common = { values: complexSingles(files.values), pointCount: countOf(list.shape) };

  if (files.type === 2) {
    const { batchShape, modes } = modesOfValues(files, dimensions);
    return { ...common, problem: { type: 2, points, modes }, batchShape, shape: list.shape };
  }
  const batchShape = batchOfStrengths(files, list);
  if (files.type === 1) {
    const modes = files.modes!;
    return { ...common, problem: { type: 1, points, modes }, batchShape, shape: modes };
  }
  const targets = pointList(files.targets!);
  if (targets.dimensions !== dimensions)
    throw mismatch(`those of ${files.targets!.name} are ${targets.dimensions}D`);
  const problem = { type: 3, points, targets: targets.coordinates, dimensions } as const;
  return { ...common, problem, batchShape, shape: targets.shape };
}
