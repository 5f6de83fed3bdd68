/** Which of a folder's files are tiles, by their paths within it. */
import { listOf } from '@isobit/stitch';
import type { Note } from '../host.ts';

/** Lists the images in a folder, and in those up to `depth` below it. */
export type ImageLister = (depth: number) => Promise<string[]>;

export const IMAGE_NAME = /\.(tiff?|png|jpe?g|bmp)$/i;
const LOSSLESS_NAME = /\.(tiff?|png)$/i;
/** One of the images of a file that has several is called `scan.ome.tif#3`, counting from 1. */
export const SERIES = /(?<=\.tiff?)#([1-9]\d*)$/i;
const MOST_DEPTH = 3;
/** Scanners leave a label, a preview and the like beside their folders of tiles. */
const MOST_OVERVIEWS = 4;

export const seriesNames = (name: string, count: number): string[] =>
  Array.from({ length: count }, (_, at) => `${name}#${at + 1}`);

/** Subfolders count where the folder has no set of images of its own, or the pattern names them. */
export async function tileNames(
  imagesIn: ImageLister,
  pattern: string | undefined,
  note: Note,
): Promise<string[]> {
  let names = await imagesIn(0);
  const shapes = new Set(names.map((name) => name.replace(/\d+/g, '0')));
  const mayBeOverviews = names.length <= MOST_OVERVIEWS && shapes.size === names.length;
  if (mayBeOverviews || pattern?.includes('/')) {
    const all = await imagesIn(MOST_DEPTH);
    if (names.length < 2 || pattern?.includes('/') || all.length > 2 * names.length) names = all;
  }
  const lossless = names.filter((name) => LOSSLESS_NAME.test(name));
  const hasPreviews =
    !pattern &&
    lossless.length >= 2 &&
    lossless.length < names.length &&
    3 * lossless.length >= names.length;
  if (hasPreviews)
    note(
      `skipped, as neither TIFF nor PNG: ${listOf(names.filter((name) => !LOSSLESS_NAME.test(name)))}`,
    );
  return hasPreviews ? lossless : names;
}

/** The images as deep in the folder as these, and of their formats. */
export async function namesBeside(
  imagesIn: ImageLister,
  listed: readonly string[],
): Promise<string[]> {
  const kindOf = (name: string): string =>
    `${name.split('/').length}${/\.[^./]*$|$/.exec(name)![0].toLowerCase()}`;
  const kinds = new Set(listed.map(kindOf));
  const depth = listed.some((name) => name.includes('/')) ? MOST_DEPTH : 0;
  return (await imagesIn(depth)).filter((name) => kinds.has(kindOf(name)));
}

/** The names that a listed file may have here. A list from another machine has that machine's folders. */
export function spellingsOf(listed: string): Set<string> {
  const portable = listed.replaceAll('\\', '/');
  return new Set([listed, portable, portable.replace(/.*\//s, '')]);
}
