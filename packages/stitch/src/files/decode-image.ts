import { InputError, IsobitError } from '@isobit/ir';
import type { TileImage } from '../types.ts';
import { decodePng } from './decode-png.ts';
import { decodeTiff } from './decode-tiff.ts';

/** A TIFF file's first page or a PNG file, as grey or RGB. `name` is for messages. */
export async function decodeImage(bytes: Uint8Array, name = 'the image'): Promise<TileImage> {
  const magic = String.fromCharCode(...bytes.subarray(0, 4));
  const format = magic === '\x89PNG' ? 'PNG' : /^(II|MM)/.test(magic) ? 'TIFF' : undefined;
  if (!format) throw new InputError(`${name}: expected a TIFF or PNG image`);
  try {
    return await (format === 'PNG' ? decodePng : decodeTiff)(bytes, name);
  } catch (cause) {
    if (cause instanceof IsobitError) throw cause;
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new InputError(
      `${name}: this ${format} file is damaged, cut short or of a rare kind (${reason})`,
      { cause },
    );
  }
}
