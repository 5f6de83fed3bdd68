/** Between NumPy's arrays and the numbers of a kernel's buffers. */
import {
  bytesOf,
  InputError,
  lanesOf,
  leavesIn,
  scalarsIn,
  withScalar,
  wordsIn,
  type NumericType,
  type Shape,
} from '@isobit/ir';
import { formatShape, NPY_TYPES, type NpyArray } from '@isobit/npy';
import type { Note } from '../host.ts';
import type { NamedArray } from '../named-array.ts';
import { converted, dtypeOf, type Scalar } from './dtypes.ts';
import type { Binding } from './module-kernel.ts';

/** Typed as one kind of array, though the code is the same for all. */
type HostArray = Float32Array;

const WORD_DTYPES = ['float32', 'int32', 'uint32'];

const holderOf = (dtype: NpyArray['dtype']): Float32ArrayConstructor =>
  NPY_TYPES[dtype].Holder as never;

/** What a buffer starts as, and the way back to an array of the same form. */
export interface Contents {
  readonly numbers: HostArray;
  /** What the buffer holds, if not what its array does. */
  readonly type?: NumericType;
  toArray(numbers: ArrayLike<number | bigint>): NpyArray;
}

/** A shape of one kind of number, in which each takes a word. */
function inLanes(shape: Shape, perWord: number): Shape {
  if (typeof shape === 'string') return withScalar(shape, 'u32');
  if ('element' in shape)
    return { ...shape, element: inLanes(shape.element, perWord), stride: shape.stride * perWord };
  const members = shape.members.map(({ name, ...member }) => ({
    name,
    shape: inLanes(member.shape, perWord),
    offset: member.offset * perWord,
  }));
  return { members, words: shape.words * perWord };
}

/** A struct of several types is taken as words, and so has no `scalar`. */
function layoutOf({ shape }: Binding): { shape: Shape; scalar?: Scalar } {
  const [scalar, other] = scalarsIn(shape);
  return other ? { shape } : { shape: inLanes(shape, 4 / bytesOf(scalar)), scalar };
}

/** Where the numbers of an element lie, if padding comes between them. */
interface Padding {
  readonly offsets: readonly number[];
  readonly stride: number;
}

const elementsOf = (shape: Shape): { element: Shape; stride: number } | undefined =>
  typeof shape !== 'string' && 'element' in shape ? shape : undefined;

/** The words before an array of open length, and in one element of it. */
function extentOf(shape: Shape): { head: number; stride: number } {
  if (typeof shape === 'string' || ('element' in shape && shape.length > 0))
    return { head: wordsIn(shape), stride: 0 };
  if ('element' in shape) return { head: 0, stride: shape.stride };
  const last = shape.members.at(-1)!;
  const { stride } = extentOf(last.shape);
  return { head: stride ? last.offset : shape.words, stride };
}

/** How many numbers lie in all the axes, in all but the first, and so on. */
const tailsOf = (axes: readonly number[]): number[] =>
  axes.map((_, at) => axes.slice(at).reduce((a, b) => a * b));

/** Applies where an array's last axes hold exactly one element's numbers, as in (N, 3) for `vec3f`. */
function paddingFor(shape: Shape, axes: readonly number[]): Padding | undefined {
  const array = elementsOf(shape);
  if (!array) return undefined;
  const offsets = leavesIn(array.element, '').flatMap(({ type, offset }) =>
    Array.from({ length: lanesOf(type) }, (_, lane) => offset + lane),
  );
  const isDense = offsets.length < array.stride && tailsOf(axes.slice(1)).includes(offsets.length);
  return isDense ? { offsets, stride: array.stride } : undefined;
}

function contentsOf(numbers: HostArray, form: Omit<NpyArray, 'data'>, padding?: Padding): Contents {
  const Holder = holderOf(form.dtype);
  // Only a `Float16Array` is not what its type is kept in.
  const dataOf = (results: ArrayLike<number | bigint>): HostArray =>
    results instanceof Holder ? results : Holder.from(results as HostArray);
  if (!padding) return { numbers, toArray: (results) => ({ ...form, data: dataOf(results) }) };

  const { offsets, stride } = padding;
  const placeOf = (at: number): number =>
    Math.floor(at / offsets.length) * stride + offsets[at % offsets.length];
  const padded = new Holder((numbers.length / offsets.length) * stride);
  numbers.forEach((value, at) => (padded[placeOf(at)] = value));
  return {
    numbers: padded,
    toArray: (results) => ({
      ...form,
      data: numbers.map((_, at) => (results as HostArray)[placeOf(at)]),
    }),
  };
}

/** Rows of three would run into each other in a buffer of `vec4f`, whatever their total. */
function checkRows(array: NamedArray, axes: readonly number[], binding: Binding): void {
  const elements = elementsOf(layoutOf(binding).shape);
  if (!elements) return;
  const long = axes.filter((axis) => axis > 1);
  if (long.length < 2 || long.at(-1)! % elements.stride === 0) return;
  if (tailsOf(long).includes(elements.stride)) return;
  throw new InputError(
    `${array.name} has shape ${formatShape(array.shape)}, but "${binding.name}" is ${binding.type}: expected rows of ${elements.stride} numbers, or a flat array`,
  );
}

/** Numbers are converted to the binding's type. A struct of several types takes the bits as they are. */
export function contentsFrom(array: NamedArray, binding: Binding, note: Note): Contents {
  const { name, dtype, data } = array;
  const { shape, scalar } = layoutOf(binding);
  if (!scalar && !WORD_DTYPES.includes(dtype)) {
    throw new InputError(
      `${name} is ${dtype}, but ${binding.type} mixes types: expected its words as uint32, int32 or float32`,
    );
  }
  const axes = dtype.startsWith('complex') ? [...array.shape, 2] : array.shape;
  const padding = paddingFor(shape, axes);
  if (!padding) checkRows(array, axes, binding);
  const form = { dtype: scalar ? dtypeOf(scalar) : dtype, shape: axes };
  const numbers = scalar ? converted(name, array, form.dtype, binding.type, note) : data;
  const contents = contentsOf(numbers as HostArray, form, scalar && padding);

  const { head, stride } = extentOf(shape);
  const spare = contents.numbers.length - head;
  if (binding.role === 'uniform' || (stride ? spare >= 0 && spare % stride === 0 : spare >= 0))
    return { ...contents, type: binding.element ?? scalar };
  const expected = [head || [], stride ? `a multiple of ${stride}` : []].flat().join(' and then ');
  throw new InputError(
    `${name} has shape ${formatShape(array.shape)}, but "${binding.name}" is ${binding.type}: expected ${expected} numbers`,
  );
}

/** One zeroed element for each invocation, unless the type has a size of its own. */
export function zeroedContents(binding: Binding, count: readonly number[]): Contents {
  const { shape, scalar = 'u32' } = layoutOf(binding);
  const { slot = 1, element: type = scalar } = binding;
  const [dtype, Holder] = [dtypeOf(scalar), holderOf(dtypeOf(scalar))];
  const { head, stride } = extentOf(shape);
  const array = elementsOf(shape);
  const total = Math.ceil(head + stride * slot * count.reduce((a, b) => a * b));
  if (!array) return { ...contentsOf(new Holder(total), { dtype, shape: [total] }), type };

  const width = typeof array.element === 'string' ? lanesOf(array.element) : array.stride;
  const elements = total / array.stride;
  const axes = [
    ...(stride ? count.toReversed() : [elements]),
    ...[slot, width].filter((side) => side > 1),
  ];
  const padding = width < array.stride ? paddingFor(shape, axes) : undefined;
  return { ...contentsOf(new Holder(elements * width), { dtype, shape: axes }, padding), type };
}
