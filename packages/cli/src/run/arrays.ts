/** Between NumPy's arrays and the words of a shader's buffers. */
import {
  fitsScalar,
  InputError,
  lanesOf,
  leavesIn,
  scalarsIn,
  wordsIn,
  type Shape,
} from '@isobit/ir';
import { formatShape, type NpyArray } from '@isobit/npy';
import type { WgslBinding } from '@isobit/wgsl';
import type { NamedArray } from '../npy-file.ts';

const HOLDERS = {
  f32: { dtype: 'float32', Holder: Float32Array },
  i32: { dtype: 'int32', Holder: Int32Array },
  u32: { dtype: 'uint32', Holder: Uint32Array },
} as const;

type Scalar = keyof typeof HOLDERS;
type HostArray = Float32Array | Int32Array | Uint32Array;

/** What a buffer starts as, and the way back to an array of the same form. */
export interface Contents {
  readonly words: HostArray;
  toArray(words: ArrayBufferView): NpyArray;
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
  const { Holder } = Object.values(HOLDERS).find(({ dtype }) => dtype === form.dtype)!;
  const viewOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): HostArray =>
    new Holder(buffer as ArrayBuffer, byteOffset, byteLength / 4);
  if (!padding) return { words: numbers, toArray: (words) => ({ ...form, data: viewOf(words) }) };

  const { offsets, stride } = padding;
  const placeOf = (at: number): number =>
    Math.floor(at / offsets.length) * stride + offsets[at % offsets.length];
  const padded = new Holder((numbers.length / offsets.length) * stride);
  numbers.forEach((value, at) => (padded[placeOf(at)] = value));
  return {
    words: padded,
    toArray: (words) => ({
      ...form,
      data: numbers.map((_, at) => (words as HostArray)[placeOf(at)]),
    }),
  };
}

function converted({ name, data }: NamedArray, scalar: Scalar, { type }: WgslBinding): HostArray {
  const { Holder } = HOLDERS[scalar];
  if (data instanceof Holder) return data;
  return new Holder(data.length).map((_, at) => {
    const value = Number(data[at]);
    const overflows = Number.isFinite(value) && !Number.isFinite(Math.fround(value));
    if (fitsScalar(scalar, value) && !overflows) return value;
    throw new InputError(`${name}: element ${at} is ${data[at]}, which ${type} cannot hold`);
  });
}

/** Rows of three would run into each other in a buffer of `vec4f`, whatever their total. */
function checkRows(array: NamedArray, axes: readonly number[], binding: WgslBinding): void {
  const elements = elementsOf(binding.shape);
  if (!elements) return;
  const long = axes.filter((axis) => axis > 1);
  if (long.length < 2 || long.at(-1)! % elements.stride === 0) return;
  if (tailsOf(long).includes(elements.stride)) return;
  throw new InputError(
    `${array.name} has shape ${formatShape(array.shape)}, but "${binding.name}" is ${binding.type}: expected rows of ${elements.stride} numbers, or a flat array`,
  );
}

/** Numbers are converted to the binding's type. A struct of several types takes the bits as they are. */
export function contentsFrom(array: NamedArray, binding: WgslBinding): Contents {
  const { name, dtype, data } = array;
  const [scalar, other] = scalarsIn(binding.shape) as Scalar[];
  const isRaw = Object.values(HOLDERS).some((holder) => holder.dtype === dtype);
  if (other && !isRaw) {
    throw new InputError(
      `${name} is ${dtype}, but ${binding.type} mixes types: expected its words as uint32, int32 or float32`,
    );
  }
  const axes = dtype.startsWith('complex') ? [...array.shape, 2] : array.shape;
  const padding = paddingFor(binding.shape, axes);
  if (!padding) checkRows(array, axes, binding);
  const contents = other
    ? contentsOf(data as HostArray, { dtype, shape: axes })
    : contentsOf(
        converted(array, scalar, binding),
        { dtype: HOLDERS[scalar].dtype, shape: axes },
        padding,
      );

  const { head, stride } = extentOf(binding.shape);
  const spare = contents.words.length - head;
  if (binding.role === 'uniform' || (stride ? spare >= 0 && spare % stride === 0 : spare >= 0))
    return contents;
  const expected = [head || [], stride ? `a multiple of ${stride}` : []].flat().join(' and then ');
  throw new InputError(
    `${name} has shape ${formatShape(array.shape)}, but "${binding.name}" is ${binding.type}: expected ${expected} numbers`,
  );
}

/** One zeroed element for each invocation, unless the type has a size of its own. */
export function zeroedContents({ shape }: WgslBinding, count: readonly number[]): Contents {
  const [scalar, other] = scalarsIn(shape) as Scalar[];
  const { dtype, Holder } = HOLDERS[other ? 'u32' : scalar];
  const { head, stride } = extentOf(shape);
  const array = elementsOf(shape);
  const total = head + stride * count.reduce((a, b) => a * b);
  if (!array) return contentsOf(new Holder(total), { dtype, shape: [total] });

  const width = typeof array.element === 'string' ? lanesOf(array.element) : array.stride;
  const elements = total / array.stride;
  const axes = [...(stride ? count.toReversed() : [elements]), ...(width > 1 ? [width] : [])];
  const padding = width < array.stride ? paddingFor(shape, axes) : undefined;
  return contentsOf(new Holder(elements * width), { dtype, shape: axes }, padding);
}
