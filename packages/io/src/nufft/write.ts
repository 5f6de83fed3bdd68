/** A complex result, as NumPy's array, BART's files or a picture. */
import { transposeComplex, writeCfl, type NpyArray } from '@isobit/npy';
import { encode } from 'fast-png';
import { BART_SPACE, countOf, padded, withoutOnes } from './arrays.ts';
import { magnitudesOf } from './magnitudes.ts';

export interface ResultShape {
  readonly batchShape: readonly number[];
  /** Of one result in the batch. */
  readonly shape: readonly number[];
  /** Or else it is samples at points. */
  readonly isImage: boolean;
  /** Those of the values' `.cfl` file, whose batch keeps its axes. */
  readonly bartSizes?: readonly number[];
}

export type Result = Float32Array | Float64Array;

export const dtypeOf = (result: Result): 'complex64' | 'complex128' =>
  result instanceof Float64Array ? 'complex128' : 'complex64';

export const arrayOf = (result: Result, { batchShape, shape }: ResultShape): NpyArray => ({
  dtype: dtypeOf(result),
  shape: [...batchShape, ...shape],
  data: result,
});

export interface Greys {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8ClampedArray;
}

/** The squares of doubles could overflow. */
function levelled(result: Float64Array): Float64Array {
  const peak = result.reduce((most, part) => Math.max(most, Math.abs(part)), Number.MIN_VALUE);
  return result.map((part) => part / peak);
}

/** Grey, from zero up to the largest magnitude, with the first axis running down. In 3D, the middle slice across the shortest axis. */
export function greysOf(result: Result, shape: readonly number[]): Greys {
  const sides = padded(shape, 3);
  const across = sides.lastIndexOf(Math.min(...sides));
  const [inner, depth] = [countOf(sides.slice(across + 1)), sides[across]];
  const slice = magnitudesOf(
    result instanceof Float64Array ? levelled(result) : result,
    countOf(sides),
  ).filter((_, at) => Math.floor(at / inner) % depth === depth >> 1);
  const [height, width] = sides.toSpliced(across, 1);
  const peak = slice.reduce((a, b) => Math.max(a, b));
  const data = new Uint8ClampedArray(slice.map((magnitude) => (255 * magnitude) / peak));
  return { width, height, data };
}

export const pngOf = (result: Result, shape: readonly number[]): Uint8Array =>
  encode({ ...greysOf(result, shape), channels: 1 });

/** BART keeps an image's axes in order, and samples as 1 × readout × shots. */
export function cflOf(
  result: Float32Array,
  { batchShape, shape, isImage, bartSizes = [] }: ResultShape,
): ReturnType<typeof writeCfl> {
  const given = bartSizes.slice(BART_SPACE);
  const batch =
    countOf(given) === countOf(batchShape) ? given : withoutOnes(batchShape).toReversed();
  const space = isImage
    ? padded(shape, BART_SPACE)
    : [1, shape.at(-1)!, countOf(shape.slice(0, -1))];
  return writeCfl({
    sizes: [...space, ...batch],
    data: isImage ? transposeComplex(result, shape.toReversed()) : result,
  });
}
