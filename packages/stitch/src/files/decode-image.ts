import { InputError, IsobitError } from '@isobit/ir';
import { checkSize } from '../image.ts';
import type { TileImage } from '../types.ts';
import { decodeTiff } from './decode-tiff.ts';
import { withoutAlpha } from './samples.ts';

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

async function decodePng(bytes: Uint8Array, name: string): Promise<TileImage> {
  const header = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  checkSize(name, { width: header.getUint32(16), height: header.getUint32(20) });
  const { decode, convertIndexedToRgb } = await import('fast-png');
  const png = decode(bytes, { checkCrc: true });
  const { width, height, depth, channels, data, palette } = png;
  if (palette && channels === 1) return withoutAlpha(png, convertIndexedToRgb(png));
  if (depth >= 8)
    return withoutAlpha(png, data instanceof Uint16Array ? data : new Uint8Array(data));

  const [rowBytes, white] = [Math.ceil((width * depth) / 8), (1 << depth) - 1];
  const grey = new Uint8Array(width * height).map((_, at) => {
    const bit = (at % width) * depth;
    const byte = data[Math.floor(at / width) * rowBytes + (bit >> 3)];
    return (((byte >> (8 - depth - (bit & 7))) & white) * 255) / white;
  });
  return { width, height, channels: 1, data: grey };
}
