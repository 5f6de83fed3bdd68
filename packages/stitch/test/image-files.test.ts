import { InputError } from '@isobit/ir';
import { encode } from 'fast-png';
import jpeg from 'jpeg-js';
import { crc32, deflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { fuzz } from '../../../test/damage.ts';
import { blendMosaic, decodeImage, encodeMosaic } from '../src/index.ts';
import { tiffOf } from './write-tiff.ts';

const imageOf = (Samples, channels = 1) => ({
  width: 21,
  height: 9,
  channels,
  data: Samples.from({ length: 21 * 9 * channels }, (_, at) => at * at * 37),
});
const IMAGES = [
  ['8-bit grey', imageOf(Uint8Array)],
  ['16-bit grey', imageOf(Uint16Array)],
  ['8-bit RGB', imageOf(Uint8Array, 3)],
  ['16-bit RGB', imageOf(Uint16Array, 3)],
];

async function decoded(bytes) {
  const { data, ...shape } = await decodeImage(bytes);
  return { ...shape, data: data.slice() };
}

describe.each(IMAGES)('%s', (_, image) => {
  const tiffs = ['none', 'packbits', 'deflate', 'lzw'].flatMap((compression) =>
    [false, true].flatMap((bigEndian) =>
      [false, true]
        .filter((predictor) => !predictor || ['deflate', 'lzw'].includes(compression))
        .map((predictor) => ({ compression, bigEndian, predictor })),
    ),
  );

  test.each(tiffs)(
    'TIFF: $compression, big-endian $bigEndian, predictor $predictor',
    async (how) => {
      expect(await decoded(tiffOf(image, how))).toEqual(image);
    },
  );

  test('PNG', async () => {
    const png = encode({ ...image, depth: 8 * image.data.BYTES_PER_ELEMENT });
    expect(await decoded(png)).toEqual(image);
  });

  test.each(['tiff', 'png'])('a mosaic of it alone, as %s, reads back', async (format) => {
    const mosaic = await blendMosaic({ names: [], read: () => image }, [{ name: 'a', x: 0, y: 0 }]);
    const pieces = [];
    for await (const piece of encodeMosaic(mosaic, format)) pieces.push(piece);
    expect(await decoded(Buffer.concat(pieces))).toEqual(image);
  });
});

const smooth = {
  width: 21,
  height: 9,
  channels: 3,
  data: Uint8Array.from(
    { length: 21 * 9 * 3 },
    (_, at) => 40 * (at % 3) + 2 * (Math.floor(at / 3) % 21) + 5 * Math.floor(at / 63),
  ),
};
const withAlpha = Array.from({ length: 21 * 9 }, (_, at) => [
  ...smooth.data.subarray(3 * at, 3 * at + 3),
  255,
]).flat();
const JPEG = jpeg.encode({ ...smooth, data: withAlpha }, 100).data;

/** Rows of blue, green and red, each padded to 64 bytes. */
function bmpOf({ width, height, data }, isTopDown) {
  const file = Buffer.alloc(54 + 64 * height);
  file.write('BM');
  [54, 40, width, isTopDown ? -height : height, (24 << 16) | 1].forEach((word, at) =>
    file.writeInt32LE(word, 10 + 4 * at),
  );
  data.forEach((level, at) => {
    const [y, x] = [Math.floor(at / (3 * width)), Math.floor(at / 3) % width];
    file[54 + 64 * (isTopDown ? y : height - 1 - y) + 3 * x + 2 - (at % 3)] = level;
  });
  return file;
}

test('JPEG, to within its loss', async () => {
  const { data, ...shape } = await decodeImage(JPEG);
  expect(shape).toEqual({ width: 21, height: 9, channels: 3 });
  expect(Math.max(...smooth.data.map((level, at) => Math.abs(level - data[at])))).toBeLessThan(4);
});

test.each([false, true])('BMP, top down %s', async (isTopDown) => {
  expect(await decoded(bmpOf(smooth, isTopDown))).toEqual(smooth);
});

test("a PNG's palette is kept if it is a lookup table, and is otherwise applied", async () => {
  const image = imageOf(Uint8Array);
  const pngOf = (greenOf) =>
    encode({
      ...image,
      depth: 8,
      palette: Array.from({ length: 256 }, (_, at) => [0, greenOf(at), 0]),
    });
  const { data, file } = await decodeImage(pngOf((at) => at));
  expect([data, file.stack.channels[0].palette[256 + 9]]).toEqual([image.data, 9 * 257]);
  const scrambled = await decodeImage(pngOf((at) => (at * 101) % 256));
  expect([...scrambled.data]).toEqual([...image.data].flatMap((at) => [0, (at * 101) % 256, 0]));
});

describe('refusals', () => {
  const image = imageOf(Uint16Array);
  const files = {
    ...Object.fromEntries(
      ['none', 'packbits', 'deflate', 'lzw'].map((compression) => [
        `TIFF (${compression})`,
        tiffOf(image, { compression }),
      ]),
    ),
    PNG: encode({ ...image, depth: 16 }),
    JPEG,
    BMP: bmpOf(smooth),
  };

  test.each(Object.entries(files))('%s, cut short anywhere', async (_, bytes) => {
    for (let length = 0; length < bytes.length - 12; length += 13) {
      const failure = await decodeImage(bytes.subarray(0, length), 'a.img').catch((error) => error);
      expect(failure, `at ${length} of ${bytes.length} bytes`).toBeInstanceOf(InputError);
      expect(failure.message).toContain('a.img');
    }
  });

  test.each(Object.entries(files))('%s, damaged at random', (_, bytes) =>
    fuzz(bytes, decodeImage, { runs: 150 }),
  );

  const zeros = deflateSync(Buffer.alloc(20e6));
  const repeated = (count, ...bytes) => Buffer.alloc(count * bytes.length, Buffer.from(bytes));
  const zstdFrame = (window, blocks) =>
    Buffer.concat([Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, window), blocks]);
  /** Each code after the first is the entry that it defines, so each run is one longer. */
  const lzwCodes = [256, 0, ...Array.from({ length: 250 }, (_, k) => 258 + k)];
  const lzwRuns = lzwCodes.map((code) => code.toString(2).padStart(9, '0')).join('');

  test.each([
    ['deflate', 8, zeros],
    ['deflate, in a few bytes', 8, deflateSync(Buffer.alloc(1e6))],
    ['LZW', 5, Buffer.from(lzwRuns.match(/.{8}/g).map((byte) => parseInt(byte, 2)))],
    ['PackBits', 32773, repeated(1000, 129, 0)],
    ['zstd', 50000, zstdFrame(0x38, repeated(100_000, 2, 0, 0x10, 0))],
    ["zstd's window", 50000, zstdFrame(0xa0, repeated(9, 0x0a, 0, 0, 0))],
    ['JPEG', 7, Buffer.from('ffd8ffc0000b08ffffffff01011100ffda', 'hex')],
  ])('a TIFF bomb: %s', async (_, compression, strip) => {
    const bytes = tiffOf(image, { codec: [compression, () => strip] });
    await expect(decodeImage(bytes)).rejects.toThrow(/unpack to more than the \d+ bytes/);
  });

  function pngWith(type, data) {
    const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    chunk.writeUInt32BE(data.length);
    chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
    return Buffer.concat([files.PNG.subarray(0, 33), chunk, files.PNG.subarray(33)]);
  }

  test('a PNG bomb, unless it is in a colour profile, which is never unpacked', async () => {
    await expect(decodeImage(pngWith('IDAT', zeros))).rejects.toThrow(/unpack to more than/);
    const profile = Buffer.concat([Buffer.from('sRGB\0\0'), zeros.subarray(0, -99)]);
    expect(await decoded(pngWith('iCCP', profile))).toEqual(image);
  });

  test('pixels with no samples', async () => {
    const tiff = Buffer.from(files['TIFF (none)']);
    const samplesPerPixel = 10 + 12 * 6 + 8;
    tiff.writeUInt16LE(0, samplesPerPixel);
    await expect(decodeImage(tiff)).rejects.toThrow(/a pixel has 0 samples/);
  });

  test('a header that claims a vast picture', async () => {
    const png = Buffer.from(files.PNG);
    png.writeUInt32BE(2e9, 16);
    await expect(decodeImage(png)).rejects.toThrow(InputError);
  });
});
