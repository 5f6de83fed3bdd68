import { InputError } from '@isobit/ir';
import { expect, test } from 'vitest';
import { seededRandom } from '@isobit/engine';
import { readNpy, writeNpy } from '../src/index.ts';

function file(header, hex, version = 1) {
  const size = Buffer.alloc(version === 1 ? 2 : 4);
  size.writeUInt16LE(header.length);
  const magic = Buffer.from([0x93, ...Buffer.from('NUMPY'), version, 0]);
  return Buffer.concat([magic, size, Buffer.from(header), Buffer.from(hex, 'hex')]);
}
const header = (descr, shape, fortran = 'False') =>
  `{'descr': '${descr}', 'fortran_order': ${fortran}, 'shape': ${shape}, }\n`;

test.each([
  ['<f4', '(2,)', '0000803f000000c0', 'float32', [1, -2]],
  ['>f4', '(2L,)', '3f800000c0000000', 'float32', [1, -2]],
  ['>f8', '()', '3ff8000000000000', 'float64', [1.5]],
  ['>c8', '(1,)', '3f800000c0000000', 'complex64', [1, -2]],
  ['<c16', '(1,)', '000000000000f03f00000000000000c0', 'complex128', [1, -2]],
  ['>i2', '(2,)', 'fffe0100', 'int16', [-2, 256]],
  ['<i8', '(1,)', 'fdffffffffffffff', 'int64', [-3n]],
  ['|b1', '(2,)', '0100', 'bool', [1, 0]],
  ['<f2', '(4,)', '003c00c10100007c', 'float16', [1, -2.5, 2 ** -24, Infinity]],
  ['<u4', '(0, 3)', '', 'uint32', []],
])('reads %s of shape %s', (descr, shape, hex, dtype, numbers) => {
  for (const version of [1, 2, 3]) {
    const array = readNpy(file(header(descr, shape), hex, version));
    expect([array.dtype, [...array.data]]).toEqual([dtype, numbers]);
  }
});

test('turns Fortran order into row-major', () => {
  const { shape, data } = readNpy(
    file(header('|u1', '(2, 3, 2)', 'True'), '000102030405060708090a0b'),
  );
  expect(shape).toEqual([2, 3, 2]);
  expect([...data]).toEqual([0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11]);
});

test('writes what NumPy writes', () => {
  const text = `${header('<c8', '(1,)').trimEnd().padEnd(117)}\n`;
  const bytes = writeNpy({ dtype: 'complex64', shape: [1], data: Float32Array.of(1, -2) });
  expect(Buffer.from(bytes)).toEqual(file(text, '0000803f000000c0'));
  expect(() => writeNpy({ dtype: 'float32', shape: [3], data: Int32Array.of(1, 2, 3) })).toThrow(
    InputError,
  );
});

test('every half is written as it was read, and no other number is taken for one', () => {
  const halves = Uint16Array.from({ length: 0x10000 }, (_, bits) =>
    (bits & 0x7fff) > 0x7c00 ? 0x7e00 : bits,
  );
  const array = readNpy(
    file(header('<f2', '(65536,)'), Buffer.from(halves.buffer).toString('hex')),
  );
  expect(Buffer.from(writeNpy(array).subarray(128)).equals(Buffer.from(halves.buffer))).toBe(true);
  for (const value of [0.1, 65520, 2 ** -25])
    expect(() => writeNpy({ dtype: 'float16', shape: [], data: Float32Array.of(value) })).toThrow(
      /cannot hold/,
    );
});

test.each([
  [Buffer.alloc(0), /a\.npy: the file is empty/],
  [Buffer.from('1,2,3\n'), /expected a \.npy file/],
  [Buffer.from('PK\x03\x04'), /\.npz/],
  [file(header('<f4', '(2,)'), '').subarray(0, 30), /inside its header/],
  [file(header('<f4', '(99999999999, 99999)'), '00'), /cut short/],
  [file(header('|u1', '(1,)'), '0000'), /more follows/],
  [file(header('|O', '(1,)'), '00'), /not "\|O"/],
  [file(header('<f4', '(-1,)'), ''), /whole numbers/],
  [file("{'descr': [('x', '<f4')], 'fortran_order': False, 'shape': (0,)}", ''), /named fields/],
])('names the cause of bad file %#', (bytes, message) => {
  expect(() => readNpy(bytes, 'a.npy')).toThrow(message);
});

test('a damaged file is read or refused, and nothing else', () => {
  const random = seededRandom(1);
  for (let round = 0; round < 3000; round++) {
    const bytes = file(header('>i2', '(2, 3)', 'True'), '00'.repeat(12));
    bytes[Math.floor(random() * bytes.length)] =
      random() < 0.5 ? 48 + random() * 10 : random() * 256;
    try {
      expect(readNpy(bytes).data.byteLength).toBe(12);
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
    }
  }
});
