/** The tiles of a job as stacks of planes, whether those are in one file or in several. */
import { pause } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { PLAIN } from '../files/samples.ts';
import { checkSize } from '../image.ts';
import { bestOf, groupBy, most } from '../lists.ts';
import type {
  Channel,
  ImageFile,
  Point,
  Size,
  Stack,
  Tile,
  TileFile,
  TileImage,
  TileSource,
} from '../types.ts';

/** What is kept of a file between readings. */
interface Facts extends Size {
  readonly slices: number;
  readonly frames: number;
  readonly stagePosition?: Point;
}

/** The first file of a channel that the names tell apart. */
interface Exemplar {
  readonly name: string;
  readonly stack: Stack;
}

const FILES_PER_PAUSE = 16;

export const filesOf = ({ name, files }: Tile): readonly TileFile[] =>
  files ?? [{ name, channel: '', slice: 0 }];

export const sizeClash = (name: string, size: Size, other: string, otherSize: Size): string =>
  `${name} is ${size.width} × ${size.height}, but ${other} is ${otherSize.width} × ${otherSize.height}`;

async function open(source: TileSource, name: string): Promise<ImageFile> {
  if (source.open) return source.open(name);
  const { width, height, channels = 1, data, file } = await source.read(name);
  // A caller who has cropped the plane has no use for the file's others.
  const rest =
    file?.width === width && file.height === height && file.channels === channels
      ? file
      : undefined;
  return {
    stack: PLAIN,
    ...rest,
    width,
    height,
    channels,
    read: async (plane) => (plane === 0 ? data : rest!.read(plane)),
  };
}

function differenceOf({ channels, pixelSize }: Stack, other: Stack): string | undefined {
  const isShownAlike = ({ palette, whiteIsZero }: Channel, at: number): boolean => {
    const twin = other.channels[at];
    const hasTable =
      palette?.length === twin.palette?.length &&
      (palette?.every((level, entry) => level === twin.palette![entry]) ?? true);
    return hasTable && !whiteIsZero === !twin.whiteIsZero;
  };
  if (!channels.every(isShownAlike)) return 'lookup tables';
  const scale = pixelSize && other.pixelSize ? pixelSize.x / other.pixelSize.x : 1;
  return Math.abs(scale - 1) > 0.01 ? 'pixel sizes' : undefined;
}

export class TileSet {
  readonly tiles: readonly Tile[];
  readonly sizes: readonly Size[];
  /** The most common one. */
  readonly size: Size;
  readonly stack: Stack;
  /** In micrometres, if every tile has one. */
  readonly stagePositions?: readonly Point[];
  /** Why the tiles' values cannot share a picture, if they cannot. */
  readonly clash?: string;
  readonly #source: TileSource;
  readonly #facts: ReadonlyMap<string, Facts>;
  /** For each channel: what the names call it, and its place among the `count` in its file. */
  readonly #origins: readonly { label: string; inner: number; count: number }[];
  readonly #slicesPerFile: number;

  /** Opens every file once. */
  static async survey(
    source: TileSource,
    tiles: readonly Tile[],
    signal?: AbortSignal,
  ): Promise<TileSet> {
    const facts = new Map<string, Facts>();
    const exemplars = new Map<string, Exemplar>();
    let clash: string | undefined;
    // The fullest tile gives the channels their order.
    const fullest = bestOf(tiles, (tile) => filesOf(tile).length)!;
    for (const { name, channel } of [fullest, ...tiles].flatMap(filesOf)) {
      if (facts.has(name)) continue;
      if (facts.size % FILES_PER_PAUSE === 0) await pause(signal);
      const { width, height, stack, stagePosition, series = 1 } = await open(source, name);
      checkSize(name, { width, height });
      if (series > 1)
        throw new InputError(
          `${name} holds ${series} images; to stitch those, give that file alone as the input`,
        );
      facts.set(name, { width, height, slices: stack.slices, frames: stack.frames, stagePosition });
      const exemplar = exemplars.get(channel) ?? { name, stack };
      exemplars.set(channel, exemplar);
      if (stack.channels.length !== exemplar.stack.channels.length) {
        throw new InputError(
          `${name} has ${stack.channels.length} channels, but ${exemplar.name} has ${exemplar.stack.channels.length} (--pattern picks the files to use)`,
        );
      }
      const difference = differenceOf(stack, exemplar.stack);
      if (difference) clash ??= `${name} and ${exemplar.name} have different ${difference}`;
    }
    return new TileSet(source, tiles, facts, exemplars, clash);
  }

  private constructor(
    source: TileSource,
    tiles: readonly Tile[],
    facts: ReadonlyMap<string, Facts>,
    exemplars: ReadonlyMap<string, Exemplar>,
    clash?: string,
  ) {
    this.#source = source;
    this.#facts = facts;
    this.tiles = tiles;
    this.clash = clash;
    this.sizes = tiles.map((tile) => {
      const [first, ...others] = filesOf(tile).map(({ name }) => ({ name, ...facts.get(name)! }));
      const odd = others.find(
        ({ width, height }) => width !== first.width || height !== first.height,
      );
      if (odd)
        throw new InputError(
          `${sizeClash(odd.name, odd, first.name, first)}, of the same place (--pattern picks the files to use)`,
        );
      return { width: first.width, height: first.height };
    });
    const largestFirst = this.sizes.toSorted((a, b) => b.width * b.height - a.width * a.height);
    const alike = groupBy(largestFirst, ({ width, height }) => `${width} ${height}`);
    [this.size] = bestOf([...alike.values()], ({ length }) => length)!;
    const stage = tiles.flatMap((tile) => facts.get(filesOf(tile)[0].name)!.stagePosition ?? []);
    this.stagePositions = stage.length === tiles.length ? stage : undefined;

    const channels = [...exemplars].flatMap(([label, { stack }]) =>
      stack.channels.map((channel, inner, { length: count }) => {
        const name =
          channel.name ?? (label && count > 1 ? `${label} ${inner + 1}` : label || undefined);
        return { label, inner, count, channel: { ...channel, name } };
      }),
    );
    this.#origins = channels;
    this.#slicesPerFile = most([...facts.values()].map(({ slices }) => slices));
    this.stack = {
      channels: channels.map(({ channel }) => channel),
      slices: this.#slicesPerFile * (most(tiles.flatMap(filesOf).map(({ slice }) => slice)) + 1),
      frames: most([...facts.values()].map(({ frames }) => frames)),
      pixelSize: [...exemplars.values()].find(({ stack }) => stack.pixelSize)?.stack.pixelSize,
    };
  }

  /** What the names call a channel, or '' if they call it nothing. */
  labelOf(channel: number): string {
    return this.#origins[channel].label;
  }

  /** The file that has this plane of the tile, if any has. */
  nameOf(tile: number, plane: number): string | undefined {
    return this.#locate(tile, plane)?.name;
  }

  async read(tile: number, plane: number): Promise<TileImage | undefined> {
    const place = this.#locate(tile, plane);
    if (!place) return undefined;
    const file = await open(this.#source, place.name);
    const [{ width, height }, { channels }] = [this.sizes[tile], file];
    const data = await file.read(place.plane);
    if ((channels !== 1 && channels !== 3) || data?.length !== width * height * channels) {
      throw new InputError(
        `${place.name}: expected ${width} × ${height} pixels of 1 or 3 channels, found ${data?.length} values and channels: ${channels}`,
      );
    }
    return { width, height, channels, data };
  }

  #locate(tile: number, plane: number): { name: string; plane: number } | undefined {
    const { label, inner, count } = this.#origins[plane % this.#origins.length];
    const layer = Math.floor(plane / this.#origins.length);
    const [depth, frame] = [layer % this.stack.slices, Math.floor(layer / this.stack.slices)];
    const [outer, slice] = [Math.floor(depth / this.#slicesPerFile), depth % this.#slicesPerFile];
    const file = filesOf(this.tiles[tile]).find(
      (each) => each.channel === label && each.slice === outer,
    );
    if (!file) return undefined;
    const { slices, frames } = this.#facts.get(file.name)!;
    if (slice >= slices || frame >= frames) return undefined;
    return { name: file.name, plane: (frame * slices + slice) * count + inner };
  }
}
