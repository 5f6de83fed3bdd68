/** Texels in the host's arrays. */
import { InputError, type FormatInfo } from '@isobit/ir';
import { reachOf, type Triple } from './boxes.ts';
import { formatSize, volumeOf, wholeIn } from './geometry.ts';
import { classOf, type Pixels } from '../host-arrays.ts';

/** Where texels lie among bytes, as in WebGPU's copies. By default they are end to end. */
export interface TexelLayout {
  readonly offset?: number;
  readonly bytesPerRow?: number;
  readonly rowsPerImage?: number;
}

export type TexelData = ArrayBufferView | ArrayBuffer | Pixels<Uint8ClampedArray | Uint8Array>;

/** A format's own bits: an element for each channel, or for each texel if its channels are packed. */
export type TexelArray =
  Uint8Array | Int8Array | Uint16Array | Int16Array | Uint32Array | Int32Array | Float32Array;

export interface ByteLayout {
  readonly start: number;
  readonly row: number;
  readonly image: number;
}

type Holder = { readonly name: string } & (new (buffer: ArrayBuffer) => TexelArray);

const BYTES = /^(Uint8(Clamped)?Array|DataView|(Shared)?ArrayBuffer)$/;

export const isPixels = (data: unknown): data is Pixels<Uint8ClampedArray | Uint8Array> =>
  ArrayBuffer.isView((data as Pixels | undefined)?.data);

export function holderOf({ bits, encoding }: FormatInfo): Holder {
  const isSigned = encoding.startsWith('s');
  if (bits[0] === 8) return isSigned ? Int8Array : Uint8Array;
  if (bits[0] === 16) return isSigned ? Int16Array : Uint16Array;
  return isSigned ? Int32Array : encoding === 'float' ? Float32Array : Uint32Array;
}

/** Checks that `available` bytes hold a box of texels. A stride that the box never takes is made plain. */
export function byteLayoutOf(
  { offset = 0, bytesPerRow, rowsPerImage }: TexelLayout,
  [width, height, depth]: Triple,
  texelBytes: number,
  available: number,
): ByteLayout {
  const [most, tight] = [Number.MAX_SAFE_INTEGER, width * texelBytes];
  const start = wholeIn('offset', offset, 0, most);
  const givenRow = wholeIn('bytesPerRow', bytesPerRow ?? tight, tight, most);
  const rows = wholeIn('rowsPerImage', rowsPerImage ?? height, height, most);
  const row = height * depth > 1 ? givenRow : tight;
  const layout = { start, row, image: row * (depth > 1 ? rows : height) };
  const needed = start + reachOf(layout, [tight, height, depth]);
  if (needed <= available) return layout;
  throw new InputError(
    `${formatSize([width, height, depth])} texels reach to byte ${needed}, and there are only ${available}`,
  );
}

export function checkLength(what: string, length: number, size: Triple, perTexel: number): void {
  if (length === volumeOf(size) * perTexel) return;
  throw new InputError(
    `${formatSize(size)} texels take ${volumeOf(size) * perTexel} ${what}, not ${length}`,
  );
}

function bytesOf(data: TexelData, format: FormatInfo): Uint8Array {
  if (isPixels(data)) {
    if (!/^(rgba|bgra)8u/.test(format.name))
      throw new InputError(
        `an image fills a format of four bytes such as rgba8unorm, not ${format.name}`,
      );
    const bytes = bytesOf(data.data, format);
    return format.isBgra ? bytes.map((_, at) => bytes[at % 2 ? at : at ^ 2]) : bytes;
  }
  const [given, { name }] = [classOf(data), holderOf(format)];
  const isHalves = given === 'Float16Array' && format.name.endsWith('16float');
  if (!BYTES.test(given) && given !== name && !isHalves) {
    const floats = format.scalar === 'f32' && name !== 'Float32Array' ? ', a Float32Array' : '';
    throw new InputError(`${format.name} takes a ${name}${floats} or bytes, not ${given}`);
  }
  return ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
}

/** A box of texels as the device holds them, with no gap between rows. */
export function wordsFrom(
  data: TexelData,
  format: FormatInfo,
  size: Triple,
  given: TexelLayout,
): Uint32Array {
  const bytes = bytesOf(data, format);
  const isPlain = [given.offset, given.bytesPerRow, given.rowsPerImage].every(
    (each) => each === undefined,
  );
  if (isPlain) checkLength(`bytes of ${format.name}`, bytes.length, size, format.bytes);
  const { start, row, image } = byteLayoutOf(given, size, format.bytes, bytes.length);
  const [width, height, depth] = size;
  const rowBytes = width * format.bytes;
  const tight = new Uint8Array(rowBytes * height * depth);
  for (let line = 0; rowBytes > 0 && line < height * depth; line++) {
    const first = start + Math.floor(line / height) * image + (line % height) * row;
    tight.set(bytes.subarray(first, first + rowBytes), line * rowBytes);
  }
  if (format.bytes >= 4) return new Uint32Array(tight.buffer);
  return new Uint32Array(format.bytes === 1 ? tight : new Uint16Array(tight.buffer));
}

export function arrayFrom(words: Uint32Array, format: FormatInfo): TexelArray {
  const Narrowed = format.bytes === 1 ? Uint8Array : format.bytes === 2 ? Uint16Array : Uint32Array;
  return new (holderOf(format))(new Narrowed(words).buffer);
}
