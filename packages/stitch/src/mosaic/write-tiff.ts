/** Uncompressed TIFF, whose offsets are all known beforehand, so that it streams even into a pipe. */
import { omeXml } from '../files/ome.ts';
import { planeCountOf } from '../files/samples.ts';
import type { Channel, Size } from '../types.ts';
import type { Mosaic } from './blend.ts';
import { BLOCK, levelsOf, pyramidRows, rowOrder } from './pyramid.ts';
import { tiffHeader, type Directory, type Field } from './tiff-header.ts';

const TAGS = {
  subfileType: 254,
  width: 256,
  height: 257,
  bitsPerSample: 258,
  compression: 259,
  photometric: 262,
  description: 270,
  stripOffsets: 273,
  samplesPerPixel: 277,
  rowsPerStrip: 278,
  stripBytes: 279,
  xResolution: 282,
  yResolution: 283,
  planarConfiguration: 284,
  resolutionUnit: 296,
  palette: 320,
  blockWidth: 322,
  blockHeight: 323,
  blockOffsets: 324,
  blockBytes: 325,
  sampleFormat: 339,
};
const SAMPLE_FORMATS = { uint: 1, int: 2, float: 3 };
const CENTIMETRE = 3;
const STRIP_BYTES = 0x100000;

function pictureFields(
  { channels, bits, sampleFormat }: Mosaic,
  { width, height }: Size,
  { palette, whiteIsZero }: Channel,
): Field[] {
  const perSample = (value: number): number[] => Array<number>(channels).fill(value);
  // ImageJ keeps a table of 256 colours beside deeper samples, which other readers then take for grey.
  const isIndexed = bits <= 16 && palette?.length === 3 << bits;
  const fields: Field[] = [
    [TAGS.width, 'long', [width]],
    [TAGS.height, 'long', [height]],
    [TAGS.bitsPerSample, 'short', perSample(bits)],
    [TAGS.compression, 'short', [1]],
    [TAGS.photometric, 'short', [channels === 3 ? 2 : whiteIsZero ? 0 : isIndexed ? 3 : 1]],
    [TAGS.samplesPerPixel, 'short', [channels]],
    [TAGS.planarConfiguration, 'short', [1]],
    [TAGS.sampleFormat, 'short', perSample(SAMPLE_FORMATS[sampleFormat])],
  ];
  return palette && channels === 1 ? [...fields, [TAGS.palette, 'short', palette]] : fields;
}

function resolutionFields({ stack: { pixelSize } }: Mosaic, level: number): Field[] {
  if (!pixelSize) return [];
  const ratioOf = (micrometres: number): number[] => {
    const perCentimetre = 1e4 / (micrometres * (1 << level));
    const denominator = Math.max(Math.floor(0xffffffff / Math.max(perCentimetre + 1, 1)), 1);
    return [Math.round(perCentimetre * denominator), denominator];
  };
  return [
    [TAGS.xResolution, 'ratio', ratioOf(pixelSize.x)],
    [TAGS.yResolution, 'ratio', ratioOf(pixelSize.y)],
    [TAGS.resolutionUnit, 'short', [CENTIMETRE]],
  ];
}

/** One plane, in strips, which every program opens. */
export async function* plainTiff(mosaic: Mosaic): AsyncGenerator<Uint8Array> {
  const { width, height, channels, bits, stack } = mosaic;
  const rowBytes = (width * channels * bits) / 8;
  const rowsPerStrip = Math.min(Math.ceil(STRIP_BYTES / rowBytes), height);
  const tops = Array.from(
    { length: Math.ceil(height / rowsPerStrip) },
    (_, strip) => strip * rowsPerStrip,
  );
  const fields: Field[] = [
    ...pictureFields(mosaic, mosaic, stack.channels[0]),
    [TAGS.stripOffsets, 'offset', tops.map((top) => top * rowBytes)],
    [TAGS.rowsPerStrip, 'long', [rowsPerStrip]],
    [TAGS.stripBytes, 'long', tops.map((top) => Math.min(rowsPerStrip, height - top) * rowBytes)],
  ];
  yield tiffHeader([{ fields }], rowBytes * height);
  for await (const { data } of mosaic.bands()) yield new Uint8Array(data.buffer);
}

/** A page for each plane, in blocks, with its smaller levels as sub-directories. */
export async function* omeTiff(mosaic: Mosaic): AsyncGenerator<Uint8Array> {
  const { channels, bits, stack } = mosaic;
  const levels = levelsOf(mosaic);
  const blockBytes = (BLOCK * BLOCK * channels * bits) / 8;
  let pixelBytes = 0;
  const pages = Array.from({ length: planeCountOf(stack) }, (_, plane): Directory => {
    const offsets = levels.map((): number[] => []);
    for (const level of rowOrder(levels))
      for (let left = 0; left < levels[level].width; left += BLOCK, pixelBytes += blockBytes)
        offsets[level].push(pixelBytes);
    const [fields, ...smaller] = levels.map((size, level): Field[] => [
      [TAGS.subfileType, 'long', [Math.sign(level)]],
      ...pictureFields(mosaic, size, stack.channels[plane % stack.channels.length]),
      ...resolutionFields(mosaic, level),
      [TAGS.blockWidth, 'long', [BLOCK]],
      [TAGS.blockHeight, 'long', [BLOCK]],
      [TAGS.blockOffsets, 'offset', offsets[level]],
      [TAGS.blockBytes, 'long', new Uint32Array(offsets[level].length).fill(blockBytes)],
    ]);
    if (plane === 0)
      fields.push([TAGS.description, 'text', new TextEncoder().encode(`${omeXml(mosaic)}\0`)]);
    return { fields, children: smaller.map((own) => ({ fields: own })) };
  });
  yield tiffHeader(pages, pixelBytes);
  for (const plane of pages.keys())
    for await (const row of pyramidRows(mosaic.bands(plane), levels))
      yield new Uint8Array(row.buffer);
}
