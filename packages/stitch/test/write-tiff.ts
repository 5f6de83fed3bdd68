/** A TIFF writer that shares nothing with the reader. Its directory comes before the pixels. */
import { deflateSync } from 'node:zlib';

const STRIP_ROWS = 4;
const [CLEAR, END] = [256, 257];

const chunksOf = (bytes, size) =>
  Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
    bytes.subarray(at * size, (at + 1) * size),
  );

/** Clears the table often enough that every code has nine bits. */
function lzw(bytes) {
  const codes = [...chunksOf(bytes, 200).flatMap((chunk) => [CLEAR, ...chunk]), END];
  const bits = codes.map((code) => code.toString(2).padStart(9, '0')).join('');
  return Buffer.from(bits.match(/.{1,8}/g).map((byte) => parseInt(byte.padEnd(8, '0'), 2)));
}

const packbits = (bytes) =>
  Buffer.from(chunksOf(bytes, 128).flatMap((chunk) => [chunk.length - 1, ...chunk]));

const CODECS = {
  none: [1, (bytes) => bytes],
  lzw: [5, lzw],
  deflate: [8, deflateSync],
  packbits: [32773, packbits],
};

/** `codec` is a compression's number and its function. */
export function tiffOf(
  image,
  { compression = 'none', codec = CODECS[compression], bigEndian = false, predictor = false } = {},
) {
  const { width, height, channels = 1, data } = image;
  const rowLength = width * channels;
  const samples = data.map((value, at) =>
    predictor && at % rowLength >= channels ? value - data[at - channels] : value,
  );
  const size = data.BYTES_PER_ELEMENT;
  const pixels = Buffer.from(samples.buffer);
  if (bigEndian && size === 2) pixels.swap16();
  const [code, compress] = codec;
  const strips = chunksOf(pixels, STRIP_ROWS * rowLength * size).map((strip) => compress(strip));

  const head = Buffer.alloc(256 + 8 * strips.length);
  const put = (value, at, bytes) => head[`writeUInt${bigEndian ? 'BE' : 'LE'}`](value, at, bytes);
  const lengths = strips.map(({ length }) => length);
  const starts = lengths.map((_, at) => lengths.slice(0, at).reduce((a, b) => a + b, head.length));
  const fields = [
    [256, 4, [width]],
    [257, 4, [height]],
    [258, 2, new Array(channels).fill(8 * size)],
    [259, 2, [code]],
    [262, 2, [channels === 3 ? 2 : 1]],
    [273, 4, starts],
    [277, 2, [channels]],
    [278, 4, [STRIP_ROWS]],
    [279, 4, lengths],
    [317, 2, [predictor ? 2 : 1]],
  ];
  head.write(bigEndian ? 'MM' : 'II');
  put(42, 2, 2);
  put(8, 4, 4);
  put(fields.length, 8, 2);
  let spare = 14 + 12 * fields.length;
  fields.forEach(([tag, bytes, values], index) => {
    const entry = 10 + 12 * index;
    put(tag, entry, 2);
    put(bytes === 2 ? 3 : 4, entry + 2, 2);
    put(values.length, entry + 4, 4);
    let at = entry + 8;
    if (bytes * values.length > 4) {
      put(spare, at, 4);
      [at, spare] = [spare, spare + bytes * values.length];
    }
    values.forEach((value, k) => put(value, at + k * bytes, bytes));
  });
  return Buffer.concat([head, ...strips]);
}
