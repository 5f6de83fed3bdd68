/** What the pages and samples of a TIFF file mean. */
import type { GeoTIFFImage } from 'geotiff';
import { checkSize } from '../image.ts';
import type { Channel, ImageFile, Point, Samples, Size, Stack } from '../types.ts';
import type { FileBytes } from './file-bytes.ts';
import { omeStack } from './ome.ts';
import { isLookupTable, sampleOfEach, withoutAlpha } from './samples.ts';
import {
  imageJPalettes,
  imageJStack,
  pixelSizeOf,
  plainStack,
  type PageStack,
} from './tiff-axes.ts';
import { pageAt, type Page } from './tiff-page.ts';

const [WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, PALETTE] = [0, 1, 2, 3];
const [IMAGEJ_LENGTHS, IMAGEJ_METADATA] = [50838, 50839];
const [INCH, CENTIMETRE] = [2, 3];
/** Programs write up to this many dots an inch when they know of no scale. */
const SCREEN_DPI = 96;
const MOST_PAGES = 0x10000;

/** How a page's samples become planes. */
interface Reading {
  /** `converted` is colour that is not stored as RGB. */
  readonly kind: 'grey' | 'rgb' | 'converted';
  /** One for each plane. */
  readonly looks: readonly Channel[];
}

const sizeOf = (image: GeoTIFFImage): Size => ({
  width: image.getWidth(),
  height: image.getHeight(),
});

async function numbersOf(
  image: GeoTIFFImage,
  tag: Parameters<GeoTIFFImage['fileDirectory']['loadValue']>[0],
): Promise<number[]> {
  const value = await image.fileDirectory.loadValue(tag);
  return value === undefined
    ? []
    : typeof value === 'number'
      ? [value]
      : Array.from(value as ArrayLike<number>, Number);
}

async function readingOf(image: GeoTIFFImage): Promise<Reading> {
  const [colours = BLACK_IS_ZERO] = await numbersOf(image, 'PhotometricInterpretation');
  const table = Uint16Array.from(await numbersOf(image, 'ColorMap'));
  const samples = image.getSamplesPerPixel();
  const isIndexed = colours === PALETTE && image.getBitsPerSample() <= 8 && !isLookupTable(table);
  if (colours > PALETTE || isIndexed) return { kind: 'converted', looks: [{}] };
  // tifffile tags any four channels as RGB with alpha. A picture's come side by side, in 8 bits.
  const isPicture =
    samples === 3 ||
    (samples > 3 && image.getBitsPerSample() <= 8 && image.planarConfiguration === 1);
  if (colours === RGB && isPicture) return { kind: 'rgb', looks: [{}] };
  const alphas =
    colours === RGB ? 0 : (await numbersOf(image, 'ExtraSamples')).filter(Boolean).length;
  const look = {
    palette: table.length > 0 ? table : undefined,
    whiteIsZero: colours === WHITE_IS_ZERO || undefined,
  };
  return {
    kind: 'grey',
    looks: Array.from({ length: Math.max(Math.min(samples, 64) - alphas, 1) }, () => look),
  };
}

/** The offset of each page, and whether it is as large as the first. */
async function listPages(file: FileBytes, first: Page): Promise<Map<number, boolean>> {
  const { width, height } = sizeOf(first.image);
  const pages = new Map([[first.offset, true]]);
  for (let page = first; page.next !== 0 && !pages.has(page.next);) {
    if (pages.size === MOST_PAGES)
      throw new Error(`it has more than the limit of ${MOST_PAGES} pages`);
    page = await pageAt(file, page.next);
    pages.set(page.offset, page.image.getWidth() === width && page.image.getHeight() === height);
  }
  return pages;
}

async function resolutionOf(image: GeoTIFFImage): Promise<Point> {
  const [x, y] = [await numbersOf(image, 'XResolution'), await numbersOf(image, 'YResolution')];
  return { x: x[0] / x[1], y: y[0] / y[1] };
}

async function taggedPixelSize(image: GeoTIFFImage): Promise<Stack['pixelSize']> {
  const [unit = INCH] = await numbersOf(image, 'ResolutionUnit');
  const { x, y } = await resolutionOf(image);
  const micrometres = unit === INCH ? 25400 : unit === CENTIMETRE ? 1e4 : NaN;
  return micrometres / x < 25400 / (SCREEN_DPI + 1)
    ? pixelSizeOf(micrometres / x, micrometres / y)
    : undefined;
}

/** The stack, with the offset of each page in place of its number. */
async function describedStack(
  file: FileBytes,
  name: string,
  first: Page,
  series: number,
): Promise<PageStack> {
  const { image } = first;
  const listed = await listPages(file, first);
  const description = await first.description();
  const placed = (stack: PageStack, offsets: number[]): PageStack => ({
    ...stack,
    pages: stack.pages.map((page) => offsets[page]),
  });
  const ome =
    /<(\w+:)?OME[\s>]/.test(description) &&
    (await omeStack(description, name, listed.size, series));
  if (ome) return placed(ome, [...listed.keys()]);

  // Pages of other sizes are thumbnails, or the levels of a pyramid.
  const full = [...listed.keys()].filter((offset) => listed.get(offset));
  if (!description.startsWith('ImageJ=')) return placed(plainStack(description, full.length), full);
  const palettes = imageJPalettes(
    Uint8Array.from(await numbersOf(image, IMAGEJ_METADATA)),
    await numbersOf(image, IMAGEJ_LENGTHS),
  );
  return placed(imageJStack(description, full.length, await resolutionOf(image), palettes), full);
}

export async function openTiff(file: FileBytes, name: string, wanted: number): Promise<ImageFile> {
  const { pages, stagePosition, series, ...described } = await describedStack(
    file,
    name,
    await pageAt(file),
    wanted,
  );
  const { image } = await pageAt(file, pages[0]);
  const size = sizeOf(image);
  checkSize(name, size);
  const reading = await readingOf(image);
  const channels: Channel[] = [];
  for (const [at, { palette, ...stated }] of described.channels.entries()) {
    const { looks } = at === 0 ? reading : await readingOf((await pageAt(file, pages[at])).image);
    for (const look of reading.looks.map((_, sample) => looks[sample]))
      channels.push({ ...stated, ...look, palette: palette ?? look?.palette });
  }
  return {
    ...size,
    channels: reading.kind === 'grey' ? 1 : 3,
    stack: {
      ...described,
      channels,
      pixelSize: described.pixelSize ?? (await taggedPixelSize(image)),
    },
    stagePosition,
    series,
    read: planeReader(file, pages, size, reading),
  };
}

function planeReader(
  file: FileBytes,
  offsets: readonly number[],
  size: Size,
  { kind, looks }: Reading,
): ImageFile['read'] {
  return async (plane): Promise<Samples> => {
    const { image, pixels } = await pageAt(file, offsets[Math.floor(plane / looks.length)]);
    const own = await readingOf(image);
    const { width, height } = sizeOf(image);
    if (
      width !== size.width ||
      height !== size.height ||
      own.kind !== kind ||
      own.looks.length !== looks.length
    )
      throw new Error('its pages differ in size or kind');
    const samples = await pixels(kind === 'converted');
    return kind === 'grey'
      ? sampleOfEach(samples, plane % looks.length, image.getSamplesPerPixel())
      : withoutAlpha(size, samples).data;
  };
}
