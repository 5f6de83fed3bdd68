/** One page of a TIFF file, through geotiff. */
import type { GeoTIFFImage, Pool } from 'geotiff';
import { least, most, sum } from '../lists.ts';
import type { Samples } from '../types.ts';
import { viewOf, type FileBytes } from './file-bytes.ts';
import { overflow } from './inflation.ts';
import { tameBlock, UNCOMPRESSED } from './tiff-codecs.ts';

const NO_PREDICTOR = 1;
const DIFFERENCES = 2;
const MOST_PIXEL_BYTES = 64;
/** A block may reach past a small picture, up to this many pixels. */
const SMALL_BLOCK_PIXELS = 1 << 20;
const BIG_TIFF = 43;
const DESCRIPTION = 270;

/** Where a page's blocks lie, and the bytes that they take. */
interface Extent {
  readonly start: number;
  readonly end: number;
  readonly total: number;
}

export interface Page {
  readonly image: GeoTIFFImage;
  /** Of its own directory, and of the next, which is 0 after the last. */
  readonly offset: number;
  readonly next: number;
  /** The first. Micro-Manager follows its OME-XML with one for ImageJ, which geotiff would give. */
  description(): Promise<string>;
  /** Side by side, and as they are stored unless `asRgb`. */
  pixels(asRgb: boolean): Promise<Samples>;
}

/** With no offset, the first page. */
export async function pageAt(file: FileBytes, at?: number): Promise<Page> {
  const { GeoTIFF } = await import('geotiff');
  const head = viewOf(await file.read(0, 16));
  const isLittle = head.getUint8(0) === 0x49;
  const isBig = head.getUint16(2, isLittle) === BIG_TIFF;
  const offset =
    at ?? (isBig ? Number(head.getBigUint64(8, isLittle)) : head.getUint32(4, isLittle));
  let held: { start: number; bytes: Uint8Array } = { start: 0, bytes: new Uint8Array(0) };
  const slice = async (start: number, length: number): Promise<ArrayBuffer> => {
    const from = start - held.start;
    const isHeld = from >= 0 && from + length <= held.bytes.length;
    const bytes = isHeld
      ? held.bytes.subarray(from, from + length)
      : await file.read(start, length);
    return new Uint8Array(bytes).buffer;
  };
  const source = {
    fetch: (slices: { offset: number; length: number }[]) =>
      Promise.all(slices.map((each) => slice(each.offset, each.length))),
  };
  const tiff = new GeoTIFF(
    source as ConstructorParameters<typeof GeoTIFF>[0],
    isLittle,
    isBig,
    offset,
  );
  const image = await tiff.getImage();
  return {
    image,
    offset,
    next: image.fileDirectory.nextIFDByteOffset,
    description: () => firstText(file, offset, isLittle, isBig ? 8 : 4),
    async pixels(asRgb) {
      const { start, end, total } = await extentOf(image, file.size);
      // Strips may be of one row each, and are far quicker read together.
      if (end - start <= 2 * total) held = { start, bytes: await file.read(start, end - start) };
      return asRgb
        ? Uint8Array.from(await image.readRGB({ interleave: true, pool: decoderFor(image) }))
        : samplesOf(image);
    },
  };
}

/** `word` is the bytes of an offset. A text that is shorter lies in its entry, and describes nothing. */
async function firstText(
  file: FileBytes,
  directory: number,
  isLittle: boolean,
  word: number,
): Promise<string> {
  const wordAt = (view: DataView, at: number): number =>
    word === 8 ? Number(view.getBigUint64(at, isLittle)) : view.getUint32(at, isLittle);
  const [head, entryBytes] = [viewOf(await file.read(directory, 8)), 4 + 2 * word];
  const [count, countBytes] = word === 8 ? [wordAt(head, 0), 8] : [head.getUint16(0, isLittle), 2];
  const entries = viewOf(await file.read(directory + countBytes, count * entryBytes));
  for (let at = 0; at < entries.byteLength; at += entryBytes) {
    if (entries.getUint16(at, isLittle) !== DESCRIPTION) continue;
    const length = wordAt(entries, at + 4);
    if (length <= word) break;
    const text = await file.read(wordAt(entries, at + 4 + word), length);
    return new TextDecoder().decode(text).replace(/\0[^]*/, '');
  }
  return '';
}

/** geotiff believes any size, and would take pixels that are missing from the file for black. */
async function extentOf(page: GeoTIFFImage, length: number): Promise<Extent> {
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
  return { start: least(Array.from(starts!, Number)), end, total };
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
async function samplesOf(page: GeoTIFFImage): Promise<Samples> {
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
