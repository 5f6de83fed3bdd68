import type { Size, TileImage } from '../types.ts';

type Samples = TileImage['data'];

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
