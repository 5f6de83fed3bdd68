import { InputError } from '@isobit/ir';
import type { Size, TileImage, TileSource } from './types.ts';

const MOST_SIDE = 16384;
const MOST_PIXELS = 0x4000000;
/** Registration sees every tile stretched over this range, whatever its depth. */
const GREY_RANGE = 0x40000;

export function checkSize(name: string, { width, height }: Size): void {
  if (![width, height].every((side) => Number.isInteger(side) && side > 0))
    throw new InputError(`${name}: expected a width and a height, found ${width} × ${height}`);
  if (Math.max(width, height) > MOST_SIDE || width * height > MOST_PIXELS) {
    throw new InputError(
      `${name} is ${width} × ${height}; a tile's limit is ${MOST_SIDE} pixels a side and ${MOST_PIXELS} in all`,
    );
  }
}

/** Reads tiles, and checks that each is well formed and as large as the first. */
export function checkedReader(source: TileSource): (name: string) => Promise<TileImage> {
  let first: (Size & { name: string }) | undefined;
  return async (name) => {
    const image = await source.read(name);
    const { width, height, channels = 1, data } = image;
    checkSize(name, image);
    if ((channels !== 1 && channels !== 3) || data?.length !== width * height * channels) {
      throw new InputError(
        `${name}: expected ${width} × ${height} pixels of 1 or 3 channels, found ${data?.length} values and channels: ${channels}`,
      );
    }
    first ??= { name, width, height };
    if (width !== first.width || height !== first.height) {
      throw new InputError(
        `${name} is ${width} × ${height}, but ${first.name} is ${first.width} × ${first.height}; tiles must be of one size (--pattern picks the files to use)`,
      );
    }
    return image;
  };
}

/** The sum of the channels, in whole numbers. A pixel that is not finite counts as the darkest. */
export function greyOf({ width, height, channels, data }: TileImage): Float32Array {
  const grey = new Float32Array(width * height);
  if (channels === 3) {
    for (let at = 0; at < grey.length; at++)
      grey[at] = data[3 * at] + data[3 * at + 1] + data[3 * at + 2];
  } else grey.set(data);

  let low = Infinity;
  let high = -Infinity;
  for (let at = 0; at < grey.length; at++) {
    const value = grey[at];
    if (value < low && value > -Infinity) low = value;
    if (value > high && value < Infinity) high = value;
  }
  const gain = high > low ? GREY_RANGE / (high - low) : 0;
  // The bitwise operation also turns NaN and the infinities into zero.
  for (let at = 0; at < grey.length; at++) grey[at] = ((grey[at] - low) * gain) | 0;
  return grey;
}
