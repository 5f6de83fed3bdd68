/** What precedes the pixels in an uncompressed TIFF. Libraries write it only for a picture in memory. */
import type { Mosaic } from '../mosaic.ts';

const STRIP_BYTES = 0x100000;
const MOST_CLASSIC_BYTES = 0xfff00000;
/** A field's type, by the bytes of one value. */
const TYPES = { 2: 3, 4: 4, 8: 16 } as const;

type Field = readonly [tag: number, bytes: keyof typeof TYPES, values: readonly number[]];

/** Little-endian, and BigTIFF where the file passes 4 GiB. */
export function tiffHeader({ width, height, channels, bits }: Omit<Mosaic, 'bands'>): Uint8Array {
  const rowBytes = (width * channels * bits) / 8;
  const rowsPerStrip = Math.min(Math.ceil(STRIP_BYTES / rowBytes), height);
  const tops = Array.from(
    { length: Math.ceil(height / rowsPerStrip) },
    (_, strip) => strip * rowsPerStrip,
  );
  const isBig = rowBytes * height > MOST_CLASSIC_BYTES;
  const word = isBig ? 8 : 4;
  const headerBytes = 512 + 2 * word * tops.length;
  const perChannel = (value: number): number[] => Array<number>(channels).fill(value);
  const fields: Record<string, Field> = {
    imageWidth: [256, 4, [width]],
    imageLength: [257, 4, [height]],
    bitsPerSample: [258, 2, perChannel(bits)],
    compression: [259, 2, [1]],
    photometricInterpretation: [262, 2, [channels === 1 ? 1 : 2]],
    stripOffsets: [273, word, tops.map((top) => headerBytes + top * rowBytes)],
    samplesPerPixel: [277, 2, [channels]],
    rowsPerStrip: [278, 4, [rowsPerStrip]],
    stripByteCounts: [
      279,
      word,
      tops.map((top) => Math.min(rowsPerStrip, height - top) * rowBytes),
    ],
    planarConfiguration: [284, 2, [1]],
    sampleFormat: [339, 2, perChannel(bits === 32 ? 3 : 1)],
  };

  const header = new Uint8Array(headerBytes);
  const put = (start: number, bytes: number, values: readonly number[]): number => {
    let at = start;
    for (const value of values)
      for (let byte = 0, rest = value; byte < bytes; byte++, rest = Math.floor(rest / 256))
        header[at++] = rest % 256;
    return at;
  };
  const directory = Object.values(fields);
  let at = put(0, 2, isBig ? [0x4949, 43, 8, 0] : [0x4949, 42]);
  at = put(at, word, [2 * word]);
  at = put(at, isBig ? 8 : 2, [directory.length]);
  let spill = at + directory.length * (4 + 2 * word) + word;
  for (const [tag, bytes, values] of directory) {
    at = put(put(at, 2, [tag, TYPES[bytes]]), word, [values.length]);
    if (bytes * values.length <= word) put(at, bytes, values);
    else {
      put(at, word, [spill]);
      spill = put(spill, bytes, values);
    }
    at += word;
  }
  return header;
}
