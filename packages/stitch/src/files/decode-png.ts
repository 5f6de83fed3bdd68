import { checkSize } from '../image.ts';
import type { TileImage } from '../types.ts';
import { checkInflation } from './inflation.ts';
import { withoutAlpha } from './samples.ts';

const SIGNATURE_BYTES = 8;
/** A chunk's length, type and checksum. */
const FRAME_BYTES = 12;
/** Colour profiles and animation frames are compressed too, and are of no use here. */
const PIXEL_CHUNKS = ['PLTE', 'IDAT', 'IEND'];
/** Four channels of 16 bits. */
const MOST_PIXEL_BYTES = 8;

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

export async function decodePng(bytes: Uint8Array, name: string): Promise<TileImage> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const [width, height] = [view.getUint32(16), view.getUint32(20)];
  checkSize(name, { width, height });
  const chunks = chunksOf(bytes, view);
  if (chunks[0].type !== 'IHDR') throw new Error('it does not start with its header');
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
