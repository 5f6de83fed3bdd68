import { InputError } from '@isobit/ir';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { openNpz, readCfl, transposeComplex, writeCfl, writeNpy, writeNpz } from '../src/index.ts';

describe('.npz', () => {
  const array = { dtype: 'int16', shape: [3], data: Int16Array.of(1, -2, 300) };
  /** `numpy.savez_compressed(file, k=numpy.int16([1, -2, 300]), about=None)`, which uses zip64. */
  const fromNumpy = Buffer.from(
    'UEsDBC0AAAAIAAAAIQBpFzOG//////////8FABQAay5ucHkBABAAhgAAAAAAAABKAAAAAAAAAJvsF+obEMnIUMZQrZ6SWpxcpG6loG6TaaSuo6Cell9UUpSYF59flJIKEndLzClOBYoXZyQWpAL5GsY6mjoKtQoUAC5Ghn//dRgBUEsDBC0AAAAIAAAAIQDgZHie//////////8JABQAYWJvdXQubnB5AQAQABIBAAAAAAAAvQAAAAAAAACb7BfqGxDJyFDGUK2eklqcXKRupaBe46+uo6Cell9UUpSYF59flJIKEnZLzClOBYoXZyQWpAL5Gpo6CrUKlAGuBpap7QwQ0COWV5pbUKkXn5xflKqXW5pTkplYVJRYOaWHJ74oNTk/r7ikqDS5ZMrkKT2sYJVTetjzUiBKJk/xZmid4syYNKV9StAUDW9GzQzmHtaUksqCVJB6Jn+LKZ0dECnmHsaaKX5+fl7/gQBMeNuXTEnqjJ3ilwik9QBQSwECLQMtAAAACAAAACEAaRczhkoAAACGAAAABQAAAAAAAAAAAAAAgAEAAAAAay5ucHlQSwECLQMtAAAACAAAACEA4GR4nr0AAAASAQAACQAAAAAAAAAAAAAAgAGBAAAAYWJvdXQubnB5UEsFBgAAAAACAAIAagAAAHkBAAAAAA==',
    'base64',
  );

  test("reads NumPy's, and leaves alone an object that it is not asked for", () => {
    const archive = openNpz(fromNumpy, 'a.npz');
    expect([archive.names, archive.read('k')]).toEqual([['k', 'about'], array]);
    expect(() => archive.read('about')).toThrow(/a.npz:about: expected integers/);
    expect(() => archive.read('K')).toThrow('a.npz has no array "K": it holds k, about');
  });

  test('reads its own, and one that macOS has zipped', () => {
    expect(openNpz(writeNpz({ k: array })).read('k')).toEqual(array);
    const files = { 'k.npy': writeNpy(array), '__MACOSX/._k.npy': Uint8Array.of(0) };
    expect(openNpz(zipSync(files)).names).toEqual(['k']);
  });

  test('one that is cut short, or has no array, is refused', () => {
    for (let length = 2; length < fromNumpy.length - 2; length++)
      expect(() => openNpz(fromNumpy.subarray(0, length)).read('k')).toThrow(InputError);
    expect(() => openNpz(zipSync({ 'a.txt': Uint8Array.of(1) }))).toThrow(/no .npy array/);
  });
});

describe('.cfl', () => {
  const data = Float32Array.from(Array(12).keys());
  const bytes = new Uint8Array(data.buffer);

  test.each([
    '# Dimensions\n1 3 2 1 1 1 1 1 1 1 1 1 1 1 1 1 \n# Command\nones 3 1 3 2 a \n# Creator\nBART v0.8.00\n',
    '# Dimensions\r\n1 3 2\r\n',
    '# Creator\nsomeone\n\n#dimensions\n\n 1\t3  2 1',
  ])('reads the header %j', (header) => {
    expect(readCfl(header, bytes, 'a')).toEqual({ sizes: [1, 3, 2], data });
  });

  test.each([
    ['1 3 2\n', /a.hdr: expected the line "# Dimensions"/],
    ['# Dimensions\n', /a.hdr, line 2: expected the sizes/],
    ['# Dimensions\n1,3,2\n', /line 2: expected the sizes/],
    ['# Dimensions\n3 3\n', /a.cfl has 48 bytes, but the sizes in a.hdr, 3 × 3, take 72/],
  ])('refuses the header %j', (header, message) => {
    expect(() => readCfl(header, bytes, 'a')).toThrow(message);
  });

  test('writes all sixteen sizes', () => {
    expect(writeCfl({ sizes: [3, 2], data })).toEqual({
      header: `# Dimensions\n3 2${' 1'.repeat(14)}\n`,
      bytes,
    });
  });
});

test('each array of a batch is transposed by itself', () => {
  const values = Float32Array.from({ length: 24 }, (_, at) => at >> 1);
  const order = [0, 2, 4, 1, 3, 5, 6, 8, 10, 7, 9, 11];
  expect([...transposeComplex(values, [2, 3])]).toEqual(order.flatMap((each) => [each, each]));
});
