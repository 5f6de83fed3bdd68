/** TIFF's compressions, each stopped at a block's size. geotiff's own unpack whatever they are given. */
import { checkInflation, overflow } from './inflation.ts';

export const UNCOMPRESSED = 1;
const LZW = 5;
const JPEG = 7;
const DEFLATE = [8, 32946];
const PACKBITS = 32773;
const ZSTD = 50000;

const [CLEAR, END, FIRST_FREE, MOST_CODES] = [256, 257, 258, 4096];
/** What zstd's own decoder allows. */
const MOST_ZSTD_WINDOW = 1 << 27;

/** Every entry of the table is a run of the output so far. */
function unpackLzw(packed: Uint8Array, most: number): Uint8Array {
  const out = new Uint8Array(most);
  const [starts, lengths] = [new Uint32Array(MOST_CODES), new Uint32Array(MOST_CODES)];
  let [size, free, width, lastLength] = [0, FIRST_FREE, 9, 0];
  for (let bit = 0; bit + width <= 8 * packed.length;) {
    const at = Math.floor(bit / 8);
    const window = (packed[at] << 16) | (packed[at + 1] << 8) | packed[at + 2];
    const code = (window >> (24 - width - (bit % 8))) & ((1 << width) - 1);
    bit += width;
    if (code === END) break;
    if (code === CLEAR) {
      [free, width, lastLength] = [FIRST_FREE, 9, 0];
      continue;
    }
    if (lastLength > 0 && free < MOST_CODES) {
      starts[free] = size - lastLength;
      lengths[free++] = lastLength + 1;
      if (free + 1 === 1 << width && width < 12) width++;
    }
    if (code >= free) throw new Error(`the LZW code ${code} comes before its definition`);
    lastLength = code < CLEAR ? 1 : lengths[code];
    if (size + lastLength > most) throw overflow(most);
    if (code < CLEAR) out[size++] = code;
    else for (let k = 0; k < lastLength; k++) out[size++] = out[starts[code] + k];
  }
  return out.slice(0, size);
}

function unpackBits(packed: Uint8Array, most: number): Uint8Array {
  const out = new Uint8Array(most);
  let size = 0;
  for (let at = 0; at + 1 < packed.length;) {
    const head = packed[at++];
    if (head === 128) continue;
    const length = head < 128 ? Math.min(head + 1, packed.length - at) : 257 - head;
    if (size + length > most) throw overflow(most);
    if (head < 128) out.set(packed.subarray(at, (at += length)), size);
    else out.fill(packed[at++], size, size + length);
    size += length;
  }
  return out.slice(0, size);
}

async function unpackZstd(packed: Uint8Array, most: number): Promise<Uint8Array> {
  const { Decompress } = await import('fzstd');
  const out = new Uint8Array(most);
  let size = 0;
  const stream = new Decompress((piece) => {
    // The frame's window is not touched until this returns.
    const window = (stream as unknown as { s?: { e?: number } }).s?.e ?? 0;
    if (size + piece.length > most || window > MOST_ZSTD_WINDOW) throw overflow(most);
    out.set(piece, size);
    size += piece.length;
  });
  stream.push(packed, true);
  return out.slice(0, size);
}

/** The decoder sets aside what a JPEG frame's own header claims. */
function checkJpegFrame(packed: Uint8Array, most: number): void {
  const view = new DataView(packed.buffer, packed.byteOffset, packed.length);
  for (
    let at = 2;
    packed[at] === 0xff && packed[at + 1] !== 0xda;
    at += 2 + view.getUint16(at + 2)
  ) {
    const isFrame = packed[at + 1] >= 0xc0 && packed[at + 1] <= 0xc2;
    if (isFrame && view.getUint16(at + 5) * view.getUint16(at + 7) * packed[at + 9] > most)
      throw overflow(most);
  }
}

/** Unpacks a block or checks its size, and gives it with the compression that is left to undo. */
export async function tameBlock(
  block: Uint8Array,
  compression: number,
  most: number,
): Promise<[block: Uint8Array, compression: number]> {
  if (compression === LZW) return [unpackLzw(block, most), UNCOMPRESSED];
  if (compression === PACKBITS) return [unpackBits(block, most), UNCOMPRESSED];
  if (compression === ZSTD) return [await unpackZstd(block, most), UNCOMPRESSED];
  if (DEFLATE.includes(compression)) await checkInflation([block], most);
  else if (compression === JPEG) checkJpegFrame(block, most);
  else if (compression !== UNCOMPRESSED)
    throw new Error(`compression ${compression}; expected LZW, deflate, PackBits, zstd or JPEG`);
  return [block, compression];
}
