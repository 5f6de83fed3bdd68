import { InputError } from '@isobit/ir';
import { planeCountOf } from '../files/samples.ts';
import type { Mosaic } from './blend.ts';
import { omeTiff, plainTiff } from './write-tiff.ts';

/**
 * - `ome-tiff`: uncompressed, in blocks of 256 pixels, with a pyramid. It keeps the stored values,
 *   lookup tables, channel names and pixel size, and streams at any size.
 * - `tiff`: the same for several planes, a pixel size, a named channel or a side over 16,384.
 *   Otherwise a plain TIFF, with its lookup table.
 * - `png`: one plane of up to 512 MiB, of 8 or 16 bits.
 */
export type MosaicFormat = 'tiff' | 'ome-tiff' | 'png';

/** The encoder takes the whole picture at once. */
const MOST_PNG_BYTES = 0x20000000;
/** Viewers need a pyramid for a picture that is longer. */
const MOST_PLAIN_SIDE = 16384;

/** The bytes of an image file, in pieces. */
export function encodeMosaic(mosaic: Mosaic, format: MosaicFormat): AsyncGenerator<Uint8Array> {
  const { width, height, channels, bits, sampleFormat, stack } = mosaic;
  const planes = planeCountOf(stack);
  if (format === 'ome-tiff') return omeTiff(mosaic);
  if (format === 'tiff') {
    const [{ name, colour }] = stack.channels;
    const isPlain = planes === 1 && (stack.pixelSize ?? name ?? colour) === undefined;
    return (isPlain && Math.max(width, height) <= MOST_PLAIN_SIDE ? plainTiff : omeTiff)(mosaic);
  }
  if (format !== 'png')
    throw new InputError(`a mosaic's format must be tiff, ome-tiff or png, not ${format}`);
  if (planes > 1) throw new InputError(`PNG cannot hold the tiles' ${planes} planes; write a TIFF`);
  if (sampleFormat !== 'uint' || (bits !== 8 && bits !== 16))
    throw new InputError('PNG cannot hold signed or 32-bit samples; write a TIFF');
  if ((width * height * channels * bits) / 8 > MOST_PNG_BYTES) {
    throw new InputError(
      `the mosaic is ${width} × ${height}, and the limit for PNG is ${MOST_PNG_BYTES} bytes of pixels; write a TIFF`,
    );
  }
  return pngPieces(mosaic, bits);
}

async function* pngPieces(
  { width, height, channels, stack, bands }: Mosaic,
  depth: 8 | 16,
): AsyncGenerator<Uint8Array> {
  const data = new (depth === 8 ? Uint8Array : Uint16Array)(width * height * channels);
  let filled = 0;
  for await (const band of bands()) {
    data.set(band.data, filled);
    filled += band.data.length;
  }
  const [{ palette: table, whiteIsZero }] = stack.channels;
  // PNG has no tag for this.
  if (whiteIsZero) for (let at = 0; at < data.length; at++) data[at] = ~data[at];
  const palette =
    depth === 8 && table?.length === 3 * 256
      ? Array.from({ length: 256 }, (_, level) => [0, 256, 512].map((at) => table[at + level] >> 8))
      : undefined;
  const { encode } = await import('fast-png');
  yield encode({ width, height, channels, depth, data, palette });
}
