/** Uncompressed bitmaps of 8, 24 or 32 bits, as cameras' own programs save them. */
import { checkSize } from '../image.ts';
import type { ImageFile, Samples } from '../types.ts';
import { viewOf, type FileBytes } from './file-bytes.ts';
import { PLAIN } from './samples.ts';

const FILE_HEADER_BYTES = 14;
const BIT_FIELDS = 3;

export async function openBmp(file: FileBytes, name: string): Promise<ImageFile> {
  const head = viewOf(await file.read(0, 66));
  const word = (at: number): number => head.getInt32(at, true);
  const [start, headerBytes, width, signedHeight, compression] = [10, 14, 18, 22, 30].map(word);
  const [height, bits] = [Math.abs(signedHeight), head.getUint16(28, true)];
  const isBgr =
    compression === 0 || (compression === BIT_FIELDS && word(54) === 0xff0000 && word(62) === 0xff);
  if (headerBytes < 40 || !isBgr || ![8, 24, 32].includes(bits))
    throw new Error('expected uncompressed pixels of 8, 24 or 32 bits');
  checkSize(name, { width, height });
  const rowBytes = 4 * Math.ceil((width * bits) / 32);
  if (start < 0 || start + rowBytes * height > file.size)
    throw new Error(`its pixels do not end within its ${file.size} bytes`);
  const palette = new Uint8Array(4 * 256);
  if (bits === 8)
    palette.set(await file.read(FILE_HEADER_BYTES + headerBytes, 4 * (word(46) & 0xff || 256)));
  const isGrey =
    bits === 8 && palette.every((level, at) => at % 4 === 3 || level === palette[at & ~3]);
  const channels = isGrey ? 1 : 3;

  async function read(): Promise<Samples> {
    const rows = await file.read(start, rowBytes * height);
    const data = new Uint8Array(width * height * channels);
    const colours = bits === 8 ? palette : rows;
    for (let y = 0, filled = 0; y < height; y++) {
      const row = (signedHeight > 0 ? height - 1 - y : y) * rowBytes;
      for (let x = 0; x < width; x++) {
        const blue = bits === 8 ? 4 * rows[row + x] : row + (x * bits) / 8;
        for (let channel = 0; channel < channels; channel++)
          data[filled++] = colours[blue + 2 - channel];
      }
    }
    return data;
  }
  return { width, height, channels, stack: PLAIN, read };
}
