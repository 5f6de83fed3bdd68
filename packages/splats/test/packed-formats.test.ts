import { InputError } from '@isobit/ir';
import { openSplats } from '@isobit/splats';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { fuzz } from '../../../test/damage.ts';
import { lookOf, ply, read, splatsOf } from './helpers.ts';

const close = (values) => values.map((value) => expect.closeTo(value, 5));
const bytesOf = (array) => Buffer.from(array.buffer);

async function expectRefusal(source, message) {
  const error = await read(source).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
}

describe('.splat', () => {
  const row = Buffer.concat([
    bytesOf(Float32Array.of(1, 2, 3, 0.5, 4, 0)),
    Buffer.of(255, 0, 51, 204, 255, 0, 255, 0),
  ]);

  test('is decoded', async () => {
    const found = await read(new File(Array(9).fill(row), 'a.SPLAT'));
    expect(found).toHaveLength(9);
    expect(lookOf(found[8])).toMatchObject({
      position: [1, 2, 3],
      size: close([0.5, 4, 0]),
      rgba: close([1, 0, 0.2, 0.8]),
      rotation: [0.5, -0.5, 0.5, -0.5],
    });
    expect(await read(row, { format: 'splat' })).toEqual([found[0]]);
  });

  test('survives damage', () => fuzz(row, (bytes) => read(bytes, { format: 'splat' })));

  test('is refused when cut', () =>
    expectRefusal(new File([row, 'x'], 'a.splat'), /a.splat.*truncated/));
});

describe('compressed PLY', () => {
  const ranges = (names, low, high) =>
    Object.fromEntries(
      names.flatMap((name) => [
        [`min_${name}`, low],
        [`max_${name}`, high],
      ]),
    );
  const group = (low) => ({
    ...ranges(['x', 'y', 'z'], low, low + 2),
    ...ranges(['scale_x', 'scale_y', 'scale_z'], -4, -1),
  });
  const vertex = Array(258).fill({
    packed_position: (2047 << 21) | (341 << 11),
    packed_rotation: (2 << 30) | (1023 << 20) | (682 << 10) | 341,
    packed_scale: 2047,
    packed_color: 0xff0033cc,
  });
  const typeOf = (name) =>
    name.startsWith('packed') ? 'uint' : name.startsWith('f_rest') ? 'uchar' : 'float';
  const chunk = [group(0), group(10)];

  test('is decoded with the ranges of its own group', async () => {
    const found = await read(ply({ chunk, vertex }, { typeOf }));
    expect(found[255].position).toEqual(close([2, 2 / 3, 0]));
    const sixth = Math.SQRT2 / 6;
    expect(found[256]).toMatchObject({
      position: close([12, 10 + 2 / 3, 10]),
      scale: [-4, -4, -1],
      rotation: close([Math.SQRT1_2, sixth, Math.sqrt(0.5 - 2 * sixth * sixth), -sixth]),
    });
    expect(lookOf(found[0]).rgba).toEqual(close([1, 0, 0.2, 0.8]));
  });

  test('may have colour ranges and harmonics', async () => {
    const coloured = chunk.map((row) => ({ ...row, ...ranges(['r', 'g', 'b'], 0.25, 0.75) }));
    const bytes = [0, 255, 128, 1, 1, 1, 2, 2, 192];
    const sh = Array(258).fill(Object.fromEntries(bytes.map((byte, k) => [`f_rest_${k}`, byte])));
    const last = (await read(ply({ chunk: coloured, vertex, sh }, { typeOf }))).at(-1);
    expect(lookOf(last).rgba).toEqual(close([0.75, 0.25, 0.35, 0.8]));
    expect([last.sh[0], last.sh[2][2]]).toEqual([[-4, 4, 1 / 64], 2 + 1 / 64]);
  });

  test('survives damage', () =>
    fuzz(ply({ chunk: [group(0)], vertex: vertex.slice(0, 3) }, { typeOf }), read));

  test('is refused when it does not add up', async () => {
    await expectRefusal(ply({ chunk: [group(0)], vertex }, { typeOf }), /element chunk 2/);
    await expectRefusal(ply({ chunk, vertex }, { typeOf }).subarray(0, -4), /truncated/);
  });
});

describe('SPZ', () => {
  const COUNT = 20;
  /** A frame with one stored block. */
  const zstd = (bytes) => {
    const block = bytesOf(Uint32Array.of((bytes.length << 3) | 1)).subarray(0, 3);
    return Buffer.concat([Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, 0), block, bytes]);
  };

  function spz(version, claimed = COUNT) {
    const arrays = [
      version === 1 ? [0, 0x3c, 0, 0xc0, 0, 0x38] : [0, 16, 0, 0, 0xe0, 0xff, 0, 8, 0],
      [204],
      [255, 0, 51],
      [160, 144, 8],
      version < 3
        ? [153, 102, 204]
        : bytesOf(Uint32Array.of((2 << 30) | (511 << 20) | ((512 + 146) << 10))),
      [192, 128, 0, 160, 128, 0, 144, 128, 0],
    ].map((row) => Buffer.concat(Array(COUNT).fill(Buffer.from(row))));
    const head = Buffer.concat([
      Buffer.from('NGSP'),
      bytesOf(Uint32Array.of(version, claimed)),
      Buffer.of(1, 12, 0, version < 4 ? 0 : 6),
    ]);
    if (version < 4) return gzipSync(Buffer.concat([head, ...arrays]));
    const sizes = arrays.flatMap((array) => [zstd(array).length, array.length]);
    const table = bytesOf(BigUint64Array.from(sizes, BigInt));
    return Buffer.concat([head, bytesOf(Uint32Array.of(32, 0, 0, 0)), table, ...arrays.map(zstd)]);
  }

  test.each([1, 2, 3, 4])(
    'version %i is decoded, and turned to the axes of PLY',
    async (version) => {
      const y = (-146 / 511) * Math.SQRT1_2;
      const rotation =
        version < 3
          ? [Math.sqrt(0.56), 0.2, -0.2, 0.6]
          : [0, Math.SQRT1_2, y, Math.sqrt(0.5 - y * y)];
      const own = await read(spz(version), { keepAxes: true });
      expect(own).toEqual(
        Array(COUNT).fill({
          position: [1, -2, 0.5],
          opacity: expect.closeTo(Math.log(4), 6),
          colour: close([10 / 3, -10 / 3, -2]),
          scale: [0, -1, -9.5],
          rotation: close(rotation),
          sh: [
            [0.5, 0.25, 0.125],
            [0, 0, 0],
            [-1, -1, -1],
          ],
        }),
      );
      const file = await openSplats(spz(version));
      expect(file.turned).toBe(true);
      expect((await splatsOf(file)).at(-1)).toMatchObject({
        position: [1, 2, -0.5],
        rotation: close(rotation.map((part, k) => (k < 2 ? part : -part))),
        sh: [
          [-0.5, -0.25, 0.125],
          [0, 0, 0],
          [1, 1, -1],
        ],
      });
    },
  );

  test('survives damage, inside its compression and out', async () => {
    await fuzz(
      gunzipSync(spz(3)).subarray(0, 16),
      (head) => read(gzipSync(Buffer.concat([head, Buffer.alloc(999)]))),
      { runs: 60 },
    );
    await fuzz(spz(2), read, { runs: 60 });
    await fuzz(spz(4), read);
  });

  test('is refused when it is a bomb', async () => {
    const padded = (bytes) => gzipSync(Buffer.concat([gunzipSync(bytes), Buffer.alloc(18e6)]));
    await expectRefusal(padded(spz(2, 1e6)), /over 250 times its size/);
    await expectRefusal(padded(spz(2)), /bytes follow the splats/);
    const firstWindow = 32 + 6 * 16 + 5;
    await expectRefusal(spz(4).fill(0xa0, firstWindow, firstWindow + 1), /window of 1073741824/);
  });

  test('is refused when cut, damaged or overstated', async () => {
    for (const version of [2, 4]) {
      await expectRefusal(spz(version).subarray(0, -12), /truncated/);
      await expectRefusal(spz(version, COUNT + 1), /truncated/);
      await expectRefusal(spz(version, 4e9), /cannot hold 4000000000 splats/);
    }
    const damaged = spz(3);
    damaged[damaged.length - 6] ^= 1;
    await expectRefusal(damaged, /damaged/);
    await expectRefusal(spz(5), /version/);
  });
});
