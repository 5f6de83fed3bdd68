import { InputError, LimitError } from '@isobit/ir';
import { encode } from 'fast-png';
import { describe, expect, test } from 'vitest';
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
  };

  test.each(Object.entries(files))('%s, cut short anywhere', async (_, bytes) => {
    for (let length = 0; length < bytes.length - 12; length += 13) {
      const failure = await decodeImage(bytes.subarray(0, length), 'a.img').catch((error) => error);
      expect(failure, `at ${length} of ${bytes.length} bytes`).toBeInstanceOf(InputError);
      expect(failure.message).toContain('a.img');
    }
  });

  test('a header that claims a vast picture', async () => {
    const png = Buffer.from(files.PNG);
    png.writeUInt32BE(2e9, 16);
    await expect(decodeImage(png)).rejects.toThrow(LimitError);
  });
});
