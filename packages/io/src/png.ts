import { InputError } from '@isobit/ir';
import { encode } from 'fast-png';

/** Rows from the top, as a PNG has them. */
export interface Image {
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  readonly data: Uint8Array | Uint16Array;
}

/** Where a file's first chunk gives its bits per sample. */
const DEPTH_AT = 24;

export const isPng = (path: string): boolean => /\.png$/i.test(path);

/** Any PNG, as RGBA of 8 bits or 16. Its samples are as stored: no gamma or profile is applied. */
export async function readPng(bytes: Uint8Array, path: string): Promise<Image> {
  // The library that writes our files misreads interlaced ones of under 8 bits.
  const { PNG } = await import('pngjs');
  // It reads only a `Buffer`, and in a browser it brings its own.
  const file = (new PNG({ width: 1, height: 1 }).data.constructor as typeof Buffer).from(bytes);
  if (file.toString('latin1', 0, 4) !== '\x89PNG')
    throw new InputError(`${path} is not a PNG file`);
  // Some programs append data of their own.
  const end = file.lastIndexOf('IEND');
  if (end < 0) throw new InputError(`${path} is cut short`);
  try {
    const options = { skipRescale: file[DEPTH_AT] === 16 };
    const { width, height, data } = PNG.sync.read(file.subarray(0, end + 8), options);
    return { width, height, channels: 4, data };
  } catch (cause) {
    throw new InputError(`${path} is damaged: ${(cause as Error).message}`, { cause });
  }
}

export const pngOf = (image: Image): Uint8Array =>
  encode({ ...image, depth: image.data instanceof Uint16Array ? 16 : 8 });
