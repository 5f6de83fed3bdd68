import { InputError } from '@isobit/ir';
import { coloursOf, decodePngSamples, type PngSamples } from '@isobit/stitch/png';
import { encode } from 'fast-png';

/** Rows from the top, as a PNG has them. */
export interface Image {
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  readonly data: Uint8Array | Uint16Array;
}

export const isPng = (path: string): boolean => /\.png$/i.test(path);

/** The alpha of each pixel of a file that has no channel for it. */
function alphaOf({ depth, palette, transparency, data }: PngSamples): (pixel: number) => number {
  const opaque = depth === 16 ? 0xffff : 0xff;
  if (!transparency) return () => opaque;
  if (palette) return (pixel) => transparency[data[pixel]] ?? opaque;
  const clear = Array.from(
    { length: transparency.length >> 1 },
    (_, k) => 256 * transparency[2 * k] + transparency[2 * k + 1],
  );
  return (pixel) =>
    clear.every((sample, k) => data[pixel * clear.length + k] === sample) ? 0 : opaque;
}

function rgbaOf(png: PngSamples): Image {
  const { width, height, depth, hasColour } = png;
  const colours = coloursOf(png);
  const given = colours.length / (width * height);
  if (given === 4) return { width, height, channels: 4, data: colours };
  const alphaAt = given === 2 ? (pixel: number) => colours[2 * pixel + 1] : alphaOf(png);
  const data = new (depth === 16 ? Uint16Array : Uint8Array)(4 * width * height);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let k = 0; k < 3; k++) data[4 * pixel + k] = colours[given * pixel + (hasColour ? k : 0)];
    data[4 * pixel + 3] = alphaAt(pixel);
  }
  return { width, height, channels: 4, data };
}

/** Any PNG, as RGBA of 8 bits or 16. Its samples are as stored: no gamma or profile is applied. */
export async function readPng(bytes: Uint8Array, path: string): Promise<Image> {
  if (String.fromCharCode(...bytes.subarray(0, 4)) !== '\x89PNG')
    throw new InputError(`${path} is not a PNG file`);
  try {
    return rgbaOf(await decodePngSamples(bytes));
  } catch (cause) {
    throw new InputError(`${path} is damaged: ${(cause as Error).message}`, { cause });
  }
}

export const pngOf = (image: Image): Uint8Array =>
  encode({ ...image, depth: image.data instanceof Uint16Array ? 16 : 8 });
