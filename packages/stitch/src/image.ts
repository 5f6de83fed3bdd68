import { InputError } from '@isobit/ir';
import type { Size, TileImage } from './types.ts';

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

/** A picture of one channel. */
export interface Grey extends Size {
  readonly data: Float32Array;
}

/** The sum of the channels. */
export function greyOf({ width, height, channels, data }: TileImage): Grey {
  const grey = new Float32Array(width * height);
  if (channels === 3) {
    for (let at = 0; at < grey.length; at++)
      grey[at] = data[3 * at] + data[3 * at + 1] + data[3 * at + 2];
  } else grey.set(data);
  return { width, height, data: grey };
}

/** In whole numbers over one range. A pixel that is not finite counts as the darkest. */
export function levelled({ width, height, data }: Grey): Grey {
  let low = Infinity;
  let high = -Infinity;
  for (let at = 0; at < data.length; at++) {
    const value = data[at];
    if (value < low && value > -Infinity) low = value;
    if (value > high && value < Infinity) high = value;
  }
  const gain = high > low ? GREY_RANGE / (high - low) : 0;
  const levels = new Float32Array(data.length);
  // The bitwise operation also turns NaN and the infinities into zero.
  for (let at = 0; at < data.length; at++) levels[at] = ((data[at] - low) * gain) | 0;
  return { width, height, data: levels };
}

/** The means of blocks of pixels. What is left over at the right and the bottom is dropped. */
export function shrunk(grey: Grey, block: Size): Grey {
  const [width, height] = [
    Math.floor(grey.width / block.width),
    Math.floor(grey.height / block.height),
  ];
  const data = new Float32Array(width * height);
  const share = 1 / (block.width * block.height);
  for (let y = 0; y < height * block.height; y++) {
    const row = Math.floor(y / block.height) * width;
    for (let x = 0, from = y * grey.width; x < width; x++) {
      let total = 0;
      for (const end = from + block.width; from < end; from++) total += grey.data[from];
      data[row + x] += total * share;
    }
  }
  return { width, height, data };
}

/** The blocks that bring a picture down to at most `side` pixels a side. */
export const blockFor = ({ width, height }: Size, side: number): Size => ({
  width: Math.ceil(width / side),
  height: Math.ceil(height / side),
});
