/** From opened files to tiles, chosen as the command chooses among a folder's. */
import type { Note } from '@isobit/io/host';
import { openTile, wholeTile } from '@isobit/io/stitch/open-tile';
import {
  IMAGE_NAME,
  namesBeside,
  SERIES,
  seriesNames,
  spellingsOf,
  tileNames,
  type ImageLister,
} from '@isobit/io/stitch/tile-names';
import { InputError } from '@isobit/ir';
import { microscopeTiles } from '@isobit/samples';
import {
  readPositions,
  withOtherPlanes,
  type ImageFile,
  type StitchOptions,
  type TilePosition,
  type TileSource,
} from '@isobit/stitch';
import { bytesIn } from '../state/input.ts';
import { namesOf } from '../state/phrases.ts';
import type { Request } from '../worker/job.ts';
import type { StitchSettings } from './fields.ts';

async function positionsIn(
  { positions: [list], decimal, pattern }: StitchSettings,
  images: ReadonlyMap<string, File>,
  imagesIn: ImageLister,
): Promise<TilePosition[]> {
  const listed = readPositions(await bytesIn(list), { name: list.name, decimal }).map(
    (position) => {
      const name = [...spellingsOf(position.name)].find((each) =>
        images.has(each.replace(SERIES, '')),
      );
      if (name !== undefined) return { ...position, name };
      throw new InputError(`${list.name} lists ${position.name}, which is not among the files`);
    },
  );
  const beside = await namesBeside(
    imagesIn,
    listed.map(({ name }) => name),
  );
  return withOtherPlanes(listed, beside, pattern);
}

export async function tilesOf(
  { files, settings }: Request<StitchSettings>,
  note: Note,
): Promise<{ source: TileSource; options: StitchOptions }> {
  if (files.length === 0) {
    const { source, ...options } = microscopeTiles();
    return { source, options };
  }
  const images = new Map(
    files.filter(({ name }) => IMAGE_NAME.test(name)).map((file) => [file.name, file]),
  );
  const imagesIn: ImageLister = async (depth) =>
    [...images.keys()].filter((name) => name.split('/').length <= depth + 1);
  const open = (name: string): Promise<ImageFile> =>
    openTile(images.get(name.replace(SERIES, ''))!, name, name);
  const sourceOf = (names: string[]): TileSource => ({
    names,
    open,
    read: (name) => open(name).then(wholeTile),
  });
  const { flatField: _shading, decimal: _mark, positions: lists, ...options } = settings;
  if (lists.length > 0) {
    const positions = await positionsIn(settings, images, imagesIn);
    const { refine, channel } = options;
    return { source: sourceOf([]), options: { positions, refine, channel } };
  }

  const names = await tileNames(imagesIn, options.pattern, note);
  if (names.length === 0)
    throw new InputError(`expected .tif, .png, .jpg or .bmp tiles, found only ${namesOf(files)}`);
  const used = new Set(names);
  const unused = [...images.values()].filter(({ name }) => name.includes('/') && !used.has(name));
  if (unused.length > 0) note(`left out, from inner folders: ${namesOf(unused)}`);
  if (names.length > 1) return { source: sourceOf(names), options };
  const { series = 1 } = await open(names[0]);
  if (series > 1) return { source: sourceOf(seriesNames(names[0], series)), options };
  throw new InputError(`${names[0]} is the only image: open all the tiles, or their folder`);
}
