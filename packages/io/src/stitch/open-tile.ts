import { openImage, type FileBytes, type ImageFile, type TileImage } from '@isobit/stitch';
import { SERIES } from './tile-names.ts';

/** The image that `name` stands for, in its file's `contents`. Messages call that file `path`. */
export async function openTile(
  contents: Blob | FileBytes,
  name: string,
  path: string,
): Promise<ImageFile> {
  const number = SERIES.exec(name)?.[1];
  const file = await openImage(contents, path, Number(number ?? 1) - 1);
  return number ? { ...file, series: undefined } : file;
}

export async function wholeTile(file: ImageFile): Promise<TileImage> {
  const { width, height, channels } = file;
  return { width, height, channels, data: await file.read(0), file };
}
