import { checkSize } from '../image.ts';
import type { ImageFile, Samples, TileImage } from '../types.ts';
import { viewOf, type FileBytes } from './file-bytes.ts';
import { checkInflation } from './inflation.ts';
import { isLookupTable, PLAIN, withoutAlpha } from './samples.ts';

const SIGNATURE_BYTES = 8;
/** A chunk's length, type and checksum. */
const FRAME_BYTES = 12;
/** Colour profiles and animation frames are compressed too, and are of no use here. */
const PIXEL_CHUNKS = ['PLTE', 'IDAT', 'IEND'];
/** Four channels of 16 bits. */
const MOST_PIXEL_BYTES = 8;
const [HAS_COLOUR, INDEXED] = [2, 3];

interface Chunk {
  readonly type: string;
  readonly whole: Uint8Array;
}

function chunksOf(bytes: Uint8Array, view: DataView): Chunk[] {
  const chunks: Chunk[] = [];
  for (let at = SIGNATURE_BYTES; chunks.at(-1)?.type !== 'IEND';) {
    const type = String.fromCharCode(...bytes.subarray(at + 4, at + 8));
    const whole = bytes.subarray(at, (at += FRAME_BYTES + view.getUint32(at)));
    if (chunks.length === 0 || PIXEL_CHUNKS.includes(type)) chunks.push({ type, whole });
  }
  return chunks;
}

function lookupTableIn(chunks: readonly Chunk[]): Uint16Array | undefined {
  const colours = chunks.find(({ type }) => type === 'PLTE')?.whole.subarray(8, -4);
  if (colours?.length !== 3 * 256) return undefined;
  const table = new Uint16Array(3 * 256).map((_, at) => 257 * colours[3 * (at % 256) + (at >> 8)]);
  return isLookupTable(table) ? table : undefined;
}

export async function openPng(file: FileBytes, name: string): Promise<ImageFile> {
  const bytes = await file.read(0, file.size);
  const view = viewOf(bytes);
  const size = { width: view.getUint32(16), height: view.getUint32(20) };
  checkSize(name, size);
  const chunks = chunksOf(bytes, view);
  if (chunks[0].type !== 'IHDR') throw new Error('it does not start with its header');
  const [depth, colourType, , , isInterlaced] = bytes.subarray(24, 29);
  // The decoder would take each pixel for a byte.
  if (isInterlaced && depth < 8)
    throw new Error(`it is interlaced with ${depth}-bit pixels; save it without interlacing`);
  const palette = colourType === INDEXED && depth === 8 ? lookupTableIn(chunks) : undefined;
  return {
    ...size,
    channels: colourType & HAS_COLOUR && !palette ? 3 : 1,
    stack: palette ? { ...PLAIN, channels: [{ palette }] } : PLAIN,
    read: pixelReader(file, palette !== undefined),
  };
}

const pixelReader = (file: FileBytes, keepsIndices: boolean) => async (): Promise<Samples> =>
  (await decodePng(await file.read(0, file.size), keepsIndices)).data;

async function decodePng(bytes: Uint8Array, keepsIndices: boolean): Promise<TileImage> {
  const view = viewOf(bytes);
  const [width, height] = [view.getUint32(16), view.getUint32(20)];
  const chunks = chunksOf(bytes, view);
  const packed = chunks.flatMap(({ type, whole }) =>
    type === 'IDAT' ? whole.subarray(8, -4) : [],
  );
  // One more pixel in each row has room for the filter bytes, even when interlaced.
  await checkInflation(packed, MOST_PIXEL_BYTES * (width + 1) * height);

  const { decode, convertIndexedToRgb } = await import('fast-png');
  const kept = [bytes.subarray(0, SIGNATURE_BYTES), ...chunks.map(({ whole }) => whole)];
  const png = decode(await new Blob(kept as Uint8Array<ArrayBuffer>[]).arrayBuffer(), {
    checkCrc: true,
  });
  const { depth, channels, data, palette } = png;
  if (palette && channels === 1 && !keepsIndices)
    return withoutAlpha(png, convertIndexedToRgb(png));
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
