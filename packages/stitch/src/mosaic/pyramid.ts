/** Cuts rows into the square blocks of a pyramid as they come, with one row of blocks a level in memory. */
import { formatOf, samplesLike } from '../files/samples.ts';
import type { Samples, Size, TileImage } from '../types.ts';

export const BLOCK = 256;
const MOST_TOP_SIDE = 2 * BLOCK;

/** Each is half the one before, rounded up. */
export function levelsOf({ width, height }: Size): Size[] {
  if (Math.max(width, height) <= MOST_TOP_SIDE) return [{ width, height }];
  return [
    { width, height },
    ...levelsOf({ width: Math.ceil(width / 2), height: Math.ceil(height / 2) }),
  ];
}

/** The level of each row of blocks, in the order in which `pyramidRows` gives them. */
export function* rowOrder(levels: readonly Size[]): Generator<number> {
  const rows = Math.ceil(levels[0].height / BLOCK);
  for (let done = 1; done <= rows; done++)
    for (
      let level = 0;
      level < levels.length && (done === rows || done % (1 << level) === 0);
      level++
    )
      yield level;
}

export async function* pyramidRows(
  bands: AsyncIterable<TileImage>,
  levels: readonly Size[],
): AsyncGenerator<Samples> {
  const held: Samples[] = [];
  const rowsDone = levels.map(() => 0);

  function* add(
    level: number,
    { width, height, channels = 1, data }: TileImage,
  ): Generator<Samples> {
    const rowLength = width * channels;
    const rows = (held[level] ??= samplesLike(
      data,
      Math.min(BLOCK, levels[level].height) * rowLength,
    ));
    for (let y = 0; y < height; y++) {
      const filled = (rowsDone[level]++ % BLOCK) + 1;
      rows.set(data.subarray(y * rowLength, (y + 1) * rowLength), (filled - 1) * rowLength);
      if (filled < BLOCK && rowsDone[level] < levels[level].height) continue;
      const whole = { width, height: filled, channels, data: rows };
      yield blocksOf(whole);
      if (level + 1 < levels.length) yield* add(level + 1, halved(whole));
    }
  }
  for await (const band of bands) yield* add(0, band);
}

function blocksOf({ width, height, channels = 1, data }: TileImage): Samples {
  const blocks = samplesLike(data, Math.ceil(width / BLOCK) * BLOCK * BLOCK * channels);
  for (let left = 0; left < width; left += BLOCK) {
    for (let y = 0; y < height; y++) {
      const [start, end] = [y * width + left, y * width + Math.min(left + BLOCK, width)];
      blocks.set(data.subarray(start * channels, end * channels), (left + y) * BLOCK * channels);
    }
  }
  return blocks;
}

function halved({ width, height, channels = 1, data }: TileImage): TileImage {
  const size = { width: Math.ceil(width / 2), height: Math.ceil(height / 2) };
  const half = samplesLike(data, size.width * size.height * channels);
  const isWhole = formatOf(data) !== 'float';
  for (let y = 0, filled = 0; y < height; y += 2) {
    const below = y + 1 < height ? width * channels : 0;
    for (let x = 0; x < width; x += 2) {
      const beside = x + 1 < width ? channels : 0;
      for (let at = (y * width + x) * channels, end = at + channels; at < end; at++) {
        const mean =
          (data[at] + data[at + beside] + data[at + below] + data[at + below + beside]) / 4;
        half[filled++] = isWhole ? Math.round(mean) : mean;
      }
    }
  }
  return { ...size, channels, data: half };
}
