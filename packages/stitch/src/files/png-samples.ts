/** A PNG's stored samples, with one element for each, whatever their depth and interlacing. */
import type { Size } from '../types.ts';
import { viewOf } from './file-bytes.ts';
import { checkInflation } from './inflation.ts';

export interface PngHeader extends Size {
  /** Bits in a sample. */
  readonly depth: number;
  readonly hasColour: boolean;
  /** Red, green and blue for each index, if the samples are indices. */
  readonly palette?: Uint8Array;
  /** An alpha for each index, or else the one colour that is clear, in 16-bit numbers. */
  readonly transparency?: Uint8Array;
}

export interface PngSamples extends PngHeader {
  readonly data: Uint8Array | Uint16Array;
}

interface Chunk {
  readonly type: string;
  readonly whole: Uint8Array;
}

const SIGNATURE_BYTES = 8;
/** A chunk's length, type and checksum. */
const FRAME_BYTES = 12;
/** Places in the file. */
const [WIDTH_AT, HEIGHT_AT, DEPTH_AT, COLOUR_AT, INTERLACE_AT, HEADER_END] = [
  16, 20, 24, 25, 28, 33,
];
/** Colour profiles and animation frames are compressed too, and are of no use here. */
const PIXEL_CHUNKS = ['IHDR', 'PLTE', 'IDAT', 'IEND'];
/** Four channels of 16 bits. */
const MOST_PIXEL_BYTES = 8;
const [HAS_COLOUR, INDEXED] = [2, 3];
/** Each interlaced pass's first column and row, and its steps. */
const PASSES = ['0088', '4088', '0448', '2044', '0224', '1022', '0112'];

const contentOf = ({ whole }: Chunk): Uint8Array => whole.subarray(8, -4);
const blobOf = (parts: readonly Uint8Array[]): Blob => new Blob(parts as Uint8Array<ArrayBuffer>[]);

/** Stops at the last chunk, since some programs append data of their own. */
function chunksOf(bytes: Uint8Array): Chunk[] {
  const view = viewOf(bytes);
  const chunks: Chunk[] = [];
  for (let at = SIGNATURE_BYTES; chunks.at(-1)?.type !== 'IEND';) {
    if (at + FRAME_BYTES > bytes.length) throw new Error('it is cut short');
    const type = String.fromCharCode(...bytes.subarray(at + 4, at + 8));
    chunks.push({ type, whole: bytes.subarray(at, (at += FRAME_BYTES + view.getUint32(at))) });
  }
  if (chunks[0].type !== 'IHDR') throw new Error('it does not start with its header');
  return chunks;
}

export function readPngHeader(bytes: Uint8Array): PngHeader {
  const [view, chunks] = [viewOf(bytes), chunksOf(bytes)];
  const [palette, transparency] = ['PLTE', 'tRNS'].map((name) =>
    chunks
      .filter(({ type }) => type === name)
      .map(contentOf)
      .at(0),
  );
  const isIndexed = bytes[COLOUR_AT] === INDEXED;
  if (isIndexed && !palette) throw new Error('it has no palette');
  return {
    width: view.getUint32(WIDTH_AT),
    height: view.getUint32(HEIGHT_AT),
    depth: bytes[DEPTH_AT],
    hasColour: (bytes[COLOUR_AT] & HAS_COLOUR) !== 0,
    palette: isIndexed ? palette : undefined,
    transparency,
  };
}

async function decoded(
  parts: readonly Uint8Array[],
  checkCrc: boolean,
): Promise<PngSamples['data']> {
  const { decode } = await import('fast-png');
  const { width, height, depth, data } = decode(await blobOf(parts).arrayBuffer(), { checkCrc });
  if (depth >= 8) return data instanceof Uint16Array ? data : new Uint8Array(data);
  const rowBytes = Math.ceil((width * depth) / 8);
  return new Uint8Array(width * height).map((_, at) => {
    const bit = (at % width) * depth;
    const byte = data[Math.floor(at / width) * rowBytes + (bit >> 3)];
    return (byte >> (8 - depth - (bit & 7))) & ((1 << depth) - 1);
  });
}

async function piped(
  parts: readonly Uint8Array[],
  through: CompressionStream,
): Promise<Uint8Array> {
  // A `Response` would load Node's HTTP client, which ends a process that is under `ulimit -v`.
  const reader = blobOf(parts).stream().pipeThrough(through).getReader();
  const pieces: Uint8Array[] = [];
  for (let next = await reader.read(); !next.done; next = await reader.read())
    pieces.push(next.value);
  return new Uint8Array(await blobOf(pieces).arrayBuffer());
}

/** With no checksum. */
function chunkOf(type: string, content = new Uint8Array() as Uint8Array): Uint8Array {
  const whole = new Uint8Array(FRAME_BYTES + content.length);
  viewOf(whole).setUint32(0, content.length);
  whole.set(new TextEncoder().encode(type), 4);
  whole.set(content, 8);
  return whole;
}

/** The decoder takes each interlaced pixel for at least a byte, so it gets each pass as a plain file. */
async function byPasses(
  bytes: Uint8Array,
  { width, height, depth }: PngHeader,
  packed: readonly Uint8Array[],
): Promise<Uint8Array> {
  const rows = await piped(packed, new DecompressionStream('deflate'));
  const samples = new Uint8Array(width * height);
  let start = 0;
  for (const pass of PASSES) {
    const [left, top, across, down] = [...pass].map(Number);
    const [columns, lines] = [Math.ceil((width - left) / across), Math.ceil((height - top) / down)];
    if (columns <= 0 || lines <= 0) continue;
    const own = rows.subarray(start, (start += lines * (1 + Math.ceil((columns * depth) / 8))));
    if (start > rows.length) throw new Error('it has too few pixels');
    const head = Uint8Array.from(bytes.subarray(0, HEADER_END));
    viewOf(head).setUint32(WIDTH_AT, columns);
    viewOf(head).setUint32(HEIGHT_AT, lines);
    head[INTERLACE_AT] = 0;
    const pixels = chunkOf('IDAT', await piped([own], new CompressionStream('deflate')));
    (await decoded([head, pixels, chunkOf('IEND')], false)).forEach((sample, at) => {
      samples[(top + down * Math.floor(at / columns)) * width + left + across * (at % columns)] =
        sample;
    });
  }
  return samples;
}

export async function decodePngSamples(bytes: Uint8Array): Promise<PngSamples> {
  const header = readPngHeader(bytes);
  const chunks = chunksOf(bytes).filter(({ type }) => PIXEL_CHUNKS.includes(type));
  const packed = chunks.filter(({ type }) => type === 'IDAT').map(contentOf);
  // One more pixel in each row has room for the filter bytes, even when interlaced.
  await checkInflation(packed, MOST_PIXEL_BYTES * (header.width + 1) * header.height);
  const whole = [bytes.subarray(0, SIGNATURE_BYTES), ...chunks.map((chunk) => chunk.whole)];
  const data = await (bytes[INTERLACE_AT] && header.depth < 8
    ? byPasses(bytes, header, packed)
    : decoded(whole, true));
  const { palette } = header;
  if (palette && data.some((index) => 3 * index >= palette.length))
    throw new Error('a pixel is not in its palette');
  return { ...header, data };
}

/** Red, green and blue for indices. Grey of under 8 bits is stretched to fill a byte. */
export function coloursOf({ depth, palette, data }: PngSamples): PngSamples['data'] {
  if (palette)
    return new Uint8Array(3 * data.length).map(
      (_, at) => palette[3 * data[Math.floor(at / 3)] + (at % 3)],
    );
  return depth >= 8 ? data : data.map((level) => (level * 255) / ((1 << depth) - 1));
}
