/** Blends placed tiles into one picture, a plane and a band of rows at a time. */
import { pause } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { formatOf, planeCountOf, type SampleFormat } from '../files/samples.ts';
import { least, most } from '../lists.ts';
import { TileSet } from '../tiles/tile-set.ts';
import type {
  Point,
  Size,
  Stack,
  StitchControls,
  TileImage,
  TilePosition,
  TileSource,
} from '../types.ts';
import { Band } from './band.ts';
import { flattener } from './flatten.ts';

export interface Mosaic extends Size {
  /** The samples of a pixel. A microscope's channels are planes of `stack`. */
  readonly channels: 1 | 3;
  /** Of a sample, as in the tiles. */
  readonly bits: 8 | 16 | 32 | 64;
  readonly sampleFormat: SampleFormat;
  readonly stack: Stack;
  /** Whole rows of a plane, by default the first, from the top down. Only the tiles that cross a band are in memory. */
  bands(plane?: number): AsyncGenerator<TileImage>;
}

export interface MosaicOptions extends StitchControls {
  /**
   * Divides each channel by what up to 25 tiles share, and needs 6. That is a smooth surface fitted
   * to their median, or the median itself where they agree on something else, such as dust.
   */
  readonly flatField?: boolean;
}

const BAND_SAMPLES = 0x100000;
const MOST_SIDE = 0x400000;
/** A mosaic that is emptier than this comes of shifts in the wrong unit. */
const MOST_AREA_PER_TILE = 1000;

const kindOf = ({ channels = 1, data }: TileImage): string =>
  `${8 * data.BYTES_PER_ELEMENT}-bit ${{ uint: '', int: 'signed ', float: 'floating ' }[formatOf(data)]}${channels === 1 ? 'grey' : 'RGB'}`;

/**
 * Every plane of the tiles, with their stored values. Empty parts are zero. Where tiles overlap,
 * each counts by its distance from its own edges.
 */
export async function blendMosaic(
  source: TileSource,
  tiles: readonly TilePosition[],
  { signal, onProgress, flatField }: MosaicOptions = {},
): Promise<Mosaic> {
  if (tiles.length === 0) throw new InputError('a mosaic needs at least one tile');
  const set = await TileSet.survey(source, tiles, signal);
  if (set.clash) throw new InputError(`${set.clash}; a mosaic needs tiles of one kind`);
  const [left, top] = [least(tiles.map(({ x }) => x)), least(tiles.map(({ y }) => y))];
  const corners = tiles
    .map(({ x, y }, tile) => ({
      tile,
      x: Math.round(x - left),
      y: Math.round(y - top),
      ...set.sizes[tile],
    }))
    .sort((a, b) => a.y - b.y);
  const width = most(corners.map((corner) => corner.x + corner.width));
  const height = most(corners.map((corner) => corner.y + corner.height));
  const mostPixels = MOST_AREA_PER_TILE * tiles.length * set.size.width * set.size.height;
  if (!(Math.max(width, height) <= MOST_SIDE && width * height <= mostPixels)) {
    throw new InputError(
      `the mosaic would be ${width} × ${height}; the limit is ${MOST_SIDE} pixels a side, and ${MOST_AREA_PER_TILE} times the area of its tiles`,
    );
  }

  const { stack } = set;
  const planes = planeCountOf(stack);
  const firstPlane = Array.from({ length: planes }, (_, plane) => plane).find((plane) =>
    set.nameOf(0, plane),
  )!;
  const first = (await set.read(0, firstPlane))!;
  const { channels = 1 } = first;
  const flatten = flatField ? await flattener(set, signal) : undefined;

  async function read(tile: number, plane: number): Promise<TileImage | undefined> {
    const image = await set.read(tile, plane);
    if (image && kindOf(image) !== kindOf(first)) {
      throw new InputError(
        `${set.nameOf(tile, plane)} is ${kindOf(image)}, but ${set.nameOf(0, firstPlane)} is ${kindOf(first)}; a mosaic needs tiles of one kind`,
      );
    }
    return image && flatten ? flatten(image, plane % stack.channels.length) : image;
  }

  async function* bands(plane = 0): AsyncGenerator<TileImage> {
    if (!(Number.isInteger(plane) && plane >= 0 && plane < planes))
      throw new InputError(`the mosaic has the planes 0 to ${planes - 1}, and no plane ${plane}`);
    const rowsPerBand = Math.ceil(BAND_SAMPLES / (width * channels));
    let open: (Point & { image: TileImage })[] = [];
    for (let y = 0, next = 0; y < height; y += rowsPerBand) {
      await pause(signal);
      const band = new Band(y, { width, height: Math.min(rowsPerBand, height - y) }, channels);
      open = open.filter((tile) => tile.y + tile.image.height > y);
      for (; next < corners.length && corners[next].y < y + band.height; next++) {
        signal?.throwIfAborted();
        const image = await read(corners[next].tile, plane);
        if (image) open.push({ ...corners[next], image });
      }
      for (const tile of open) band.add(tile.image, tile);
      yield { width, height: band.height, channels, data: band.samplesLike(first.data) };
      onProgress?.({
        phase: 'mosaic',
        done: plane * height + y + band.height,
        total: planes * height,
      });
    }
  }
  const bits = (8 * first.data.BYTES_PER_ELEMENT) as Mosaic['bits'];
  return { width, height, channels, bits, sampleFormat: formatOf(first.data), stack, bands };
}
