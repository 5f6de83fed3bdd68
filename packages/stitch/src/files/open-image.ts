import { InputError, IsobitError } from '@isobit/ir';
import type { ImageFile, TileImage } from '../types.ts';
import { fileBytesOf, type FileBytes } from './file-bytes.ts';
import { openBmp } from './open-bmp.ts';
import { openJpeg } from './open-jpeg.ts';
import { openPng } from './open-png.ts';
import { openTiff } from './open-tiff.ts';
import { planeCountOf } from './samples.ts';

const FORMATS = [
  { format: 'TIFF', magic: /^(II|MM)/, open: openTiff },
  { format: 'PNG', magic: /^\x89PNG/, open: openPng },
  { format: 'JPEG', magic: /^\xff\xd8\xff/, open: openJpeg },
  { format: 'BMP', magic: /^BM/, open: openBmp },
];

/**
 * Reads what a TIFF, PNG, JPEG or BMP file says of itself, and leaves the pixels for later. `name`
 * is for messages. A TIFF may be compressed by LZW, deflate, PackBits, zstd or JPEG. Planes are
 * read from OME-TIFF, Micro-Manager's too, from ImageJ's stacks and from a pixel's further samples.
 * A fourth sample after RGB is alpha only if all lie side by side in 8 bits; otherwise all are
 * channels. Pages that nothing describes are slices.
 */
export async function openImage(
  content: Uint8Array | Blob | FileBytes,
  name = 'the image',
  series = 0,
): Promise<ImageFile> {
  const bytes = fileBytesOf(content);
  const start = String.fromCharCode(...(await bytes.read(0, 4)));
  const { format, open } = FORMATS.find(({ magic }) => magic.test(start)) ?? {};
  if (!open) throw new InputError(`${name}: expected a TIFF, PNG, JPEG or BMP image`);
  const explain = (cause: unknown): never => {
    if (cause instanceof IsobitError) throw cause;
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new InputError(
      `${name}: this ${format} file is damaged, cut short or of a rare kind (${reason})`,
      { cause },
    );
  };
  const file = await open(bytes, name, series).catch(explain);
  const planes = planeCountOf(file.stack);
  return {
    ...file,
    async read(plane) {
      if (!(Number.isInteger(plane) && plane >= 0 && plane < planes))
        throw new InputError(`${name} has the planes 0 to ${planes - 1}, and no plane ${plane}`);
      return file.read(plane).catch(explain);
    },
  };
}

/** An image's first plane, with its stored values. `file` has anything else that it holds. */
export async function decodeImage(bytes: Uint8Array, name?: string): Promise<TileImage> {
  const file = await openImage(bytes, name);
  const { width, height, channels, stack, stagePosition, series } = file;
  const facts = [stack.pixelSize, stagePosition, series, ...Object.values(stack.channels[0])];
  const holdsMore = planeCountOf(stack) > 1 || facts.some(Boolean);
  return { width, height, channels, data: await file.read(0), ...(holdsMore && { file }) };
}
