import { InputError } from '@isobit/ir';
import type { Mosaic } from '../mosaic.ts';
import { tiffHeader } from './tiff-header.ts';

/** The encoder takes the whole picture at once. */
const MOST_PNG_BYTES = 0x20000000;

/** The bytes of an image file, in pieces. TIFF streams, at any size. */
export function encodeMosaic(mosaic: Mosaic, format: 'tiff' | 'png'): AsyncGenerator<Uint8Array> {
  const { width, height, channels, bits } = mosaic;
  if (format === 'tiff') return tiffPieces(mosaic);
  if (format !== 'png')
    throw new InputError(`a mosaic's format must be tiff or png, not ${format}`);
  if (bits === 32) throw new InputError('PNG cannot hold signed or 32-bit samples; write a TIFF');
  if ((width * height * channels * bits) / 8 > MOST_PNG_BYTES) {
    throw new InputError(
      `the mosaic is ${width} × ${height}, and the limit for PNG is ${MOST_PNG_BYTES} bytes of pixels; write a TIFF`,
    );
  }
  return pngPieces(mosaic, bits);
}

async function* tiffPieces(mosaic: Mosaic): AsyncGenerator<Uint8Array> {
  yield tiffHeader(mosaic);
  for await (const { data } of mosaic.bands()) yield new Uint8Array(data.buffer);
}

async function* pngPieces(
  { width, height, channels, bands }: Mosaic,
  depth: 8 | 16,
): AsyncGenerator<Uint8Array> {
  const data = new (depth === 8 ? Uint8Array : Uint16Array)(width * height * channels);
  let filled = 0;
  for await (const band of bands()) {
    data.set(band.data, filled);
    filled += band.data.length;
  }
  const { encode } = await import('fast-png');
  yield encode({ width, height, channels, depth, data });
}
