/** Blends placed tiles into one picture, a band of rows at a time. */
import { InputError } from '@isobit/ir';
import { samplesLike } from './files/samples.ts';
import { checkedReader } from './image.ts';
import { least, most } from './lists.ts';
import { pause } from './register/tile-stream.ts';
import type { PlacedTile, Size, StitchControls, TileImage, TileSource } from './types.ts';

export interface Mosaic extends Size {
  readonly channels: 1 | 3;
  /** Of a sample, as in the tiles. 32 is floating point. */
  readonly bits: 8 | 16 | 32;
  /** Whole rows, from the top down. Only the tiles that cross a band are in memory. */
  bands(): AsyncGenerator<TileImage>;
}

type Corner = Pick<PlacedTile, 'name' | 'x' | 'y'>;

const BAND_SAMPLES = 0x100000;
const MOST_SIDE = 0x400000;
/** A mosaic that is emptier than this comes of shifts in the wrong unit. */
const MOST_AREA_PER_TILE = 1000;

const kindOf = ({ channels = 1, data }: TileImage): string =>
  `${8 * data.BYTES_PER_ELEMENT}-bit ${channels === 1 ? 'grey' : 'RGB'}`;

/** Where tiles overlap, each counts by its distance from its own edges. Empty parts are black. */
export async function blendMosaic(
  source: TileSource,
  tiles: readonly Corner[],
  { signal, onProgress }: StitchControls = {},
): Promise<Mosaic> {
  if (tiles.length === 0) throw new InputError('a mosaic needs at least one tile');
  const [left, top] = [least(tiles.map(({ x }) => x)), least(tiles.map(({ y }) => y))];
  const corners = tiles
    .map(({ name, x, y }) => ({ name, x: Math.round(x - left), y: Math.round(y - top) }))
    .sort((a, b) => a.y - b.y);
  const read = checkedReader(source);
  const first = await read(corners[0].name);
  const { channels = 1 } = first;
  const width = most(corners.map(({ x }) => x)) + first.width;
  const height = corners.at(-1)!.y + first.height;
  const mostPixels = MOST_AREA_PER_TILE * tiles.length * first.width * first.height;
  if (!(Math.max(width, height) <= MOST_SIDE && width * height <= mostPixels)) {
    throw new InputError(
      `the mosaic would be ${width} × ${height}; the limit is ${MOST_SIDE} pixels a side, and ${MOST_AREA_PER_TILE} times the area of its tiles`,
    );
  }

  async function* bands(): AsyncGenerator<TileImage> {
    const rowsPerBand = Math.ceil(BAND_SAMPLES / (width * channels));
    let open: (Corner & { image: TileImage })[] = [];
    for (let y = 0, next = 0; y < height; y += rowsPerBand) {
      await pause(signal);
      const band = new Band(y, { width, height: Math.min(rowsPerBand, height - y) }, channels);
      open = open.filter((tile) => tile.y + first.height > y);
      for (; next < corners.length && corners[next].y < y + band.height; next++) {
        const { name } = corners[next];
        const image = await read(name);
        if (kindOf(image) !== kindOf(first)) {
          throw new InputError(
            `${name} is ${kindOf(image)}, but ${corners[0].name} is ${kindOf(first)}; a mosaic needs tiles of one kind`,
          );
        }
        open.push({ ...corners[next], image });
      }
      for (const tile of open) band.add(tile.image, tile);
      yield { width, height: band.height, channels, data: band.samplesLike(first.data) };
      onProgress?.({ phase: 'mosaic', done: y + band.height, total: height });
    }
  }
  return {
    width,
    height,
    channels,
    bits: (8 * first.data.BYTES_PER_ELEMENT) as Mosaic['bits'],
    bands,
  };
}

class Band {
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

  add({ width, height, data }: TileImage, corner: Corner): void {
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

  samplesLike(model: TileImage['data']): TileImage['data'] {
    const [sums, weights, channels] = [this.#sums, this.#weights, this.#channels];
    const samples = samplesLike(model, sums.length);
    const rounding = model instanceof Float32Array ? 0 : 0.5;
    for (let pixel = 0; pixel < weights.length; pixel++) {
      if (weights[pixel] === 0) continue;
      for (let at = pixel * channels; at < (pixel + 1) * channels; at++)
        samples[at] = sums[at] / weights[pixel] + rounding;
    }
    return samples;
  }
}
