import { formatOf, samplesLike } from '../files/samples.ts';
import type { Point, Samples, Size, TileImage } from '../types.ts';

/** Some rows of a mosaic. Where tiles overlap, each counts by its distance from its own edges. */
export class Band {
  readonly height: number;
  readonly #top: number;
  readonly #width: number;
  readonly #channels: number;
  readonly #sums: Float64Array;
  readonly #weights: Float64Array;

  constructor(top: number, { width, height }: Size, channels: number) {
    this.height = height;
    this.#top = top;
    this.#width = width;
    this.#channels = channels;
    this.#sums = new Float64Array(width * height * channels);
    this.#weights = new Float64Array(width * height);
  }

  add({ width, height, data }: TileImage, corner: Point): void {
    const [sums, weights, channels] = [this.#sums, this.#weights, this.#channels];
    const above = this.#top - corner.y;
    for (let y = Math.max(above, 0); y < Math.min(above + this.height, height); y++) {
      const rowWeight = Math.min(y + 1, height - y);
      let target = (y - above) * this.#width + corner.x;
      for (let x = 0, from = y * width * channels; x < width; x++, target++) {
        const weight = rowWeight * Math.min(x + 1, width - x);
        weights[target] += weight;
        for (let channel = 0; channel < channels; channel++)
          sums[target * channels + channel] += weight * data[from++];
      }
    }
  }

  samplesLike(model: Samples): Samples {
    const [sums, weights, channels] = [this.#sums, this.#weights, this.#channels];
    const samples = samplesLike(model, sums.length);
    const isWhole = formatOf(model) !== 'float';
    for (let pixel = 0; pixel < weights.length; pixel++) {
      if (weights[pixel] === 0) continue;
      for (let at = pixel * channels; at < (pixel + 1) * channels; at++) {
        const mean = sums[at] / weights[pixel];
        samples[at] = isWhole ? Math.round(mean) : mean;
      }
    }
    return samples;
  }
}
