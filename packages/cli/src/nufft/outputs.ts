/** A complex result, in the format that its file's name asks for. */
import { InputError } from '@isobit/ir';
import { formatShape, transposeComplex, writeCfl, writeNpy, writeNpz } from '@isobit/npy';
import { encode } from 'fast-png';
import { extname, resolve } from 'node:path';
import { checkOutput, writeOutput } from '../output-file.ts';
import { BART_SPACE, countOf, padded, withoutOnes, type InputArray } from './arrays.ts';
import { bartPaths, bartStem } from './load-arrays.ts';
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

export interface OutputFlags {
  readonly out?: string;
  readonly png?: string;
}

/** Any other extension, but not the end of a name such as `image.v2` or `eps0.01`. */
const OTHER_FORMATS = /^\.(?!(np[yz]|cfl|hdr|png)$)([a-z]{2}\w*|h5)$/;

type Result = Float32Array | Float64Array;

export const dtypeOf = (result: Result): 'complex64' | 'complex128' =>
  result instanceof Float64Array ? 'complex128' : 'complex64';

const extensionOf = (path: string): string => extname(path).toLowerCase();
const filesOf = (path: string): string[] =>
  bartStem(path) === undefined ? [path] : bartPaths(path);

/** Refuses, before any work is done, what cannot be written or would replace an input. */
export async function checkOutputs(
  { out, png }: OutputFlags,
  { shape, isImage }: ResultShape,
  inputs: readonly (InputArray | undefined)[],
): Promise<void> {
  if (out !== undefined && OTHER_FORMATS.test(extensionOf(out)))
    throw new InputError(`cannot write ${out}: the formats are .npy, .npz, .cfl and .png`);
  const paths = [...(out === undefined ? [] : filesOf(out)), png].filter(
    (path) => path !== undefined,
  );
  if (new Set(paths.map((path) => resolve(path))).size < paths.length)
    throw new InputError('--out and --png name the same file');
  const isDrawn = png !== undefined || extensionOf(out ?? '') === '.png';
  if (isDrawn && (shape.includes(0) || !(shape.length === 2 || (isImage && shape.length === 3))))
    throw new InputError(
      `a PNG needs a 2D result or a 3D image, not one of shape ${formatShape(shape)}`,
    );
  const sources = inputs.flatMap((input) => input?.paths ?? []);
  for (const path of paths) await checkOutput(path, ...sources);
}

/** The squares of doubles could overflow. */
function levelled(result: Float64Array): Float64Array {
  const peak = result.reduce((most, part) => Math.max(most, Math.abs(part)), Number.MIN_VALUE);
  return result.map((part) => part / peak);
}

/** Grey, from zero up to the largest magnitude, with the first axis running down. In 3D, the middle slice across the shortest axis. */
function pngOf(result: Result, shape: readonly number[]): Uint8Array {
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
  return encode({ width, height, channels: 1, data });
}

/** BART keeps an image's axes in order, and samples as 1 × readout × shots. */
function cflOf(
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

export async function writeOutputs(
  { out, png }: OutputFlags,
  layout: ResultShape,
  result: Result,
): Promise<void> {
  const array = {
    dtype: dtypeOf(result),
    shape: [...layout.batchShape, ...layout.shape],
    data: result,
  } as const;
  if (out !== undefined && bartStem(out) !== undefined) {
    const [{ header, bytes }, paths] = [cflOf(result as Float32Array, layout), bartPaths(out)];
    await writeOutput(paths[1], bytes);
    await writeOutput(paths[0], header);
  } else if (out !== undefined) {
    const writers: Partial<Record<string, () => Uint8Array>> = {
      '.npz': () => writeNpz({ arr_0: array }),
      '.png': () => pngOf(result, layout.shape),
    };
    await writeOutput(out, writers[extensionOf(out)]?.() ?? writeNpy(array));
  }
  if (png !== undefined) await writeOutput(png, pngOf(result, layout.shape));
}
