import type { Samples, Size, Stack, TileImage } from '../types.ts';

/** One plane, of which nothing more is known. */
export const PLAIN: Stack = { channels: [{}], slices: 1, frames: 1 };

export const planeCountOf = ({ channels, slices, frames }: Stack): number =>
  channels.length * slices * frames;

export type SampleFormat = 'uint' | 'int' | 'float';

export function formatOf(samples: Samples): SampleFormat {
  if (samples instanceof Float32Array || samples instanceof Float64Array) return 'float';
  return [Int8Array, Int16Array, Int32Array].some((Signed) => samples instanceof Signed)
    ? 'int'
    : 'uint';
}

/**
 * Whether a palette colours measured levels, and so changes gradually. The indices of any other
 * are mere numbers of colours, which can be neither matched nor blended.
 */
export function isLookupTable(palette: Uint16Array): boolean {
  let change = 0;
  for (let at = 1; at < palette.length; at++) change += Math.abs(palette[at] - palette[at - 1]);
  return palette.length >= 3 * 256 && change < 32 * 0xffff;
}

/** One of the `count` samples of each pixel. */
export function sampleOfEach(samples: Samples, sample: number, count: number): Samples {
  if (count === 1) return samples;
  const picked = samplesLike(samples, samples.length / count);
  for (let at = 0; at < picked.length; at++) picked[at] = samples[at * count + sample];
  return picked;
}

export function samplesLike(model: Samples, length: number): Samples {
  return new (model.constructor as new (length: number) => Samples)(length);
}

/** Keeps the first three samples of each pixel, or if it has fewer, the first. */
export function withoutAlpha({ width, height }: Size, samples: Samples): TileImage {
  const given = samples.length / (width * height);
  const channels = given < 3 ? 1 : 3;
  if (given === channels) return { width, height, channels, data: samples };
  const data = samplesLike(samples, width * height * channels);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let channel = 0; channel < channels; channel++)
      data[pixel * channels + channel] = samples[pixel * given + channel];
  }
  return { width, height, channels, data };
}
