/** A complex result, in the format that its file's name asks for. */
import type { InputArray } from '@isobit/io/nufft/arrays';
import { bartStem } from '@isobit/io/nufft/read';
import { arrayOf, cflOf, pngOf, type Result, type ResultShape } from '@isobit/io/nufft/write';
import { InputError } from '@isobit/ir';
import { formatShape, writeNpy, writeNpz } from '@isobit/npy';
import { extname, resolve } from 'node:path';
import { checkOutput, writeOutput } from '../output-file.ts';
import { bartPaths } from './load-arrays.ts';

export interface OutputFlags {
  readonly out?: string;
  readonly png?: string;
}

/** Any other extension, but not the end of a name such as `image.v2` or `eps0.01`. */
const OTHER_FORMATS = /^\.(?!(np[yz]|cfl|hdr|png)$)([a-z]{2}\w*|h5)$/;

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

export async function writeOutputs(
  { out, png }: OutputFlags,
  layout: ResultShape,
  result: Result,
): Promise<void> {
  const array = arrayOf(result, layout);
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
