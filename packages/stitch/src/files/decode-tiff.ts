import type { GeoTIFFImage, Pool } from 'geotiff';
import { checkSize } from '../image.ts';
import { most, sum } from '../lists.ts';
import type { TileImage } from '../types.ts';
import { overflow } from './inflation.ts';
import { withoutAlpha } from './samples.ts';
import { tameBlock, UNCOMPRESSED } from './tiff-codecs.ts';

const WHITE_IS_ZERO = 0;
const BLACK_IS_ZERO = 1;
const RGB = 2;
const PALETTE = 3;
const NO_PREDICTOR = 1;
const DIFFERENCES = 2;
const MOST_PIXEL_BYTES = 64;
/** A block may reach past a small picture, up to this many pixels. */
const SMALL_BLOCK_PIXELS = 1 << 20;

type Raster = Awaited<ReturnType<GeoTIFFImage['readRGB']>>[number];

export async function decodeTiff(bytes: Uint8Array, name: string): Promise<TileImage> {
  const { fromArrayBuffer } = await import('geotiff');
  const page = await (await fromArrayBuffer(new Uint8Array(bytes).buffer)).getImage();
  const size = { width: page.getWidth(), height: page.getHeight() };
  checkSize(name, size);
  await checkWhole(page, bytes.length);
  const colours = page.fileDirectory.getValue('PhotometricInterpretation') ?? BLACK_IS_ZERO;
  // A palette of more than 8 bits is only a viewer's colouring of grey levels.
  const isDirect = colours <= RGB || (colours === PALETTE && page.getBitsPerSample() > 8);
  const raster = isDirect
    ? await samplesOf(page)
    : Uint8Array.from(await page.readRGB({ interleave: true, pool: decoderFor(page) }));
  if (!(raster instanceof Uint8Array || raster instanceof Uint16Array))
    return withoutAlpha(size, new Float32Array(raster));
  if (colours === WHITE_IS_ZERO) {
    const white = (1 << page.getBitsPerSample()) - 1;
    for (let at = 0; at < raster.length; at++) raster[at] = white - raster[at];
  }
  return withoutAlpha(size, raster);
}

/** geotiff believes any size, and would take pixels that are missing from the file for black. */
async function checkWhole(page: GeoTIFFImage, length: number): Promise<void> {
  const { fileDirectory, isTiled } = page;
  const [width, height, pixelBytes] = [page.getWidth(), page.getHeight(), page.getBytesPerPixel()];
  const [across, down] = [page.getTileWidth(), page.getTileHeight()];
  const samples = page.getSamplesPerPixel();
  if (!(samples >= 1 && samples <= pixelBytes && pixelBytes <= MOST_PIXEL_BYTES))
    throw new Error(`a pixel has ${samples} samples in ${pixelBytes} bytes`);
  const blocks = Math.ceil(width / across) * Math.ceil(height / down);
  if (!(blocks * across * down <= 4 * width * height + blocks * SMALL_BLOCK_PIXELS))
    throw new Error(`its blocks of ${across} × ${down} pixels do not suit its size`);
  const starts = await fileDirectory.loadValue(isTiled ? 'TileOffsets' : 'StripOffsets');
  const sizes = await fileDirectory.loadValue(isTiled ? 'TileByteCounts' : 'StripByteCounts');
  const end = most(Array.from(starts ?? [], (start, at) => Number(start) + Number(sizes?.[at])));
  const total = sum(Array.from(sizes ?? [], Number));
  if (!(end > 0 && end <= length && total <= length && blocks <= starts!.length))
    throw new Error(`its pixels do not end within its ${length} bytes`);
}

/** Decodes blocks one after another, so that the first which is too large stops the rest. */
function decoderFor(page: GeoTIFFImage, overrides?: { predictor: number }): Pool {
  // Some writers pad a block.
  const mostBytes = 2 * page.getTileWidth() * page.getTileHeight() * page.getBytesPerPixel() + 4096;
  const bindParameters: Pool['bindParameters'] = (compression, parameters) => {
    async function decode(packed: ArrayBufferLike): Promise<ArrayBufferLike> {
      const [block, left] = await tameBlock(new Uint8Array(packed), compression, mostBytes);
      const { getDecoder } = await import('geotiff');
      const pixels = await (
        await getDecoder(left, { ...parameters, ...overrides })
      ).decode(block.buffer);
      if (left !== UNCOMPRESSED && pixels.byteLength > mostBytes) throw overflow(mostBytes);
      return pixels;
    }
    let turn: Promise<ArrayBufferLike> = Promise.resolve(new ArrayBuffer(0));
    return { decode: (packed) => (turn = turn.then(() => decode(packed))) };
  };
  return { bindParameters } as Pool;
}

/** geotiff undoes differences before it swaps bytes, which garbles a big-endian file. So that is done here. */
async function samplesOf(page: GeoTIFFImage): Promise<Raster> {
  const predictor = await page.fileDirectory.loadValue('Predictor');
  if (page.littleEndian || predictor === undefined || predictor === NO_PREDICTOR)
    return page.readRasters({ interleave: true, pool: decoderFor(page) });
  if (predictor !== DIFFERENCES || page.getSampleFormat() === 3)
    throw new Error('big-endian floats with a predictor');

  const pool = decoderFor(page, { predictor: NO_PREDICTOR });
  const raster = await page.readRasters({ interleave: true, pool });
  const [width, blockWidth, channels] = [
    page.getWidth(),
    page.getTileWidth(),
    page.getSamplesPerPixel(),
  ];
  for (let at = channels; at < raster.length; at++)
    if ((Math.floor(at / channels) % width) % blockWidth > 0) raster[at] += raster[at - channels];
  return raster;
}
