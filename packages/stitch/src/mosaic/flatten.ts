/** Takes shading and dust out of the tiles of a mosaic. */
import { InputError } from '@isobit/ir';
import { formatOf, sampleOfEach, samplesLike } from '../files/samples.ts';
import type { Grey } from '../image.ts';
import { flatFieldOf, LEAST_FLAT_TILES, sampleForFlat } from '../tiles/flat-field.ts';
import type { TileSet } from '../tiles/tile-set.ts';
import type { Samples, TileImage } from '../types.ts';

function rangeOf(samples: Samples): [number, number] {
  const format = formatOf(samples);
  if (format === 'float') return [-Infinity, Infinity];
  const highest = 0xffffffff >>> (32 - 8 * samples.BYTES_PER_ELEMENT + Number(format === 'int'));
  return [format === 'int' ? -highest - 1 : 0, highest];
}

/** Each channel, and each colour of it, has a flat field of its own, from the middle slice. */
export async function flattener(
  set: TileSet,
  signal?: AbortSignal,
): Promise<(image: TileImage, channel: number) => TileImage> {
  const { channels, slices } = set.stack;
  const flats: Grey[][] = channels.map(() => []);
  for (const [channel, colours] of flats.entries()) {
    const plane = (slices >> 1) * channels.length + channel;
    for (let colour = 0, count = 1; colour < count; colour++) {
      const read = async (tile: number): Promise<Grey | undefined> => {
        const image = await set.read(tile, plane);
        count = image?.channels ?? count;
        return (
          image && { ...set.size, data: new Float32Array(sampleOfEach(image.data, colour, count)) }
        );
      };
      const sample = await sampleForFlat(set, read, signal);
      if (sample.length < LEAST_FLAT_TILES) {
        throw new InputError(
          `a flat field takes at least ${LEAST_FLAT_TILES} whole tiles whose background is above zero, and there are ${sample.length}`,
        );
      }
      colours.push(flatFieldOf(sample));
    }
  }

  return (image, channel) => {
    const { width, height, channels: count = 1 } = image;
    const data = samplesLike(image.data, image.data.length);
    const [low, high] = rangeOf(data);
    flats[channel].forEach((flat, colour) => {
      for (let y = 0; y < height; y++) {
        const row = Math.min(y, flat.height - 1) * flat.width;
        for (let x = 0, at = y * width * count + colour; x < width; x++, at += count) {
          const value = image.data[at] / flat.data[row + Math.min(x, flat.width - 1)];
          data[at] = high === Infinity ? value : Math.min(Math.max(Math.round(value), low), high);
        }
      }
    });
    return { width, height, channels: count, data };
  };
}
