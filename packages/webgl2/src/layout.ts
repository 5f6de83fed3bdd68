import type { Limits } from '@isobit/ir';

/**
 * Where a buffer's words lie in an `RGBA32UI` texture: four to a texel, in rows, and in layers if one
 * 2D texture cannot hold them. Both sizes are powers of two, so a shader needs no division.
 */
export interface Layout {
  readonly width: number;
  /** Rows in a full layer. */
  readonly height: number;
  /** The most rows of a 2D texture. */
  readonly flatRows: number;
  /** That driver shifts integers one lane at a time, and needs none of the care that Mesa does. */
  readonly isSwiftShader?: boolean;
}

export type LayerSize = Pick<Layout, 'width' | 'height'>;

/** A rectangle of one layer. Its texels follow each other in the buffer, starting at `first`. */
export interface Patch {
  readonly first: number;
  readonly x: number;
  readonly y: number;
  readonly layer: number;
  readonly width: number;
  readonly height: number;
}

/** No buffer is larger, which leaves shaders room to compute word numbers without wrapping. */
export const MOST_WORDS = 0x10000000;
export const TEXEL_BYTES = 16;

// Fragments are shaded in blocks, so narrow rows waste less on small buffers. With the 256 layers
// that every context has, these sizes still reach MOST_WORDS.
const WIDEST = 256;
const TALLEST = 1024;
/** A float holds the number of each word in these. */
const MOST_FLAT_ROWS = 16384;

export const log2 = (value: number): number => 31 - Math.clz32(value);
export const floorToPowerOfTwo = (value: number): number => 1 << log2(Math.max(value, 1));
export const texelsFor = (words: number): number => Math.ceil(words / 4);

export function layoutFor({
  gridSide = TALLEST,
  bindingBytes = Infinity,
}: Partial<Limits>): Layout {
  const texels = bindingBytes / TEXEL_BYTES;
  const width = floorToPowerOfTwo(Math.min(WIDEST, gridSide, texels));
  const flatRows = floorToPowerOfTwo(Math.min(MOST_FLAT_ROWS, gridSide, texels / width));
  return { width, height: Math.min(TALLEST, flatRows), flatRows };
}

/** For each layer, the smallest rectangle around its share of the texels from `first` to `end`. */
export function patchesAround({ width, height }: LayerSize, first: number, end: number): Patch[] {
  const patches: Patch[] = [];
  for (let start = first; start < end;) {
    const row = Math.floor(start / width);
    const layer = Math.floor(row / height);
    const stop = Math.min(end, (layer + 1) * width * height);
    const rows = Math.ceil(stop / width) - row;
    const x = rows === 1 ? start % width : 0;
    patches.push({
      first: row * width + x,
      x,
      y: row % height,
      layer,
      width: rows === 1 ? stop - start : width,
      height: rows,
    });
    start = stop;
  }
  return patches;
}

/** Rectangles that hold the texels from `first` to `end` and no others. */
export function patchesOf(size: LayerSize, first: number, end: number): Patch[] {
  return splitAtMultiples(first, end, size.width).flatMap(([from, to]) =>
    patchesAround(size, from, to),
  );
}

/** Cuts a range into its ragged start, its whole units and its ragged end, leaving out empty parts. */
export function splitAtMultiples(first: number, end: number, unit: number): [number, number][] {
  const wholeFirst = Math.min(Math.ceil(first / unit) * unit, end);
  const wholeEnd = Math.max(Math.floor(end / unit) * unit, wholeFirst);
  const parts: [number, number][] = [
    [first, wholeFirst],
    [wholeFirst, wholeEnd],
    [wholeEnd, end],
  ];
  return parts.filter(([from, to]) => from < to);
}
