/** What the microscope adds to every tile, found as the median of some of them: shading and dust. */
import { pause } from '@isobit/engine';
import type { Grey } from '../image.ts';
import { median, sampleOf, sum } from '../lists.ts';
import type { TileSet } from './tile-set.ts';

export const LEAST_FLAT_TILES = 6;
const MOST_TILES = 25;
const MOST_SAMPLE_PIXELS = 0x4000000;
/** Of the mean. Dividing by less would make noise into features. */
const DARKEST = 0.1;
const TESTED_PIXELS = 0x8000;
const SHADING_DEGREE = 4;
/** A median's standard error is about the interquartile range over the root of the count. */
const STANDARD_ERRORS = 3;

/** Some whole tiles, each divided in place by its own level, so that exposure does not count. */
export async function sampleForFlat(
  { sizes, size }: TileSet,
  read: (tile: number) => Promise<Grey | undefined>,
  signal?: AbortSignal,
): Promise<Grey[]> {
  const whole = [...sizes.keys()].filter(
    (tile) => sizes[tile].width === size.width && sizes[tile].height === size.height,
  );
  const fitting = Math.floor(MOST_SAMPLE_PIXELS / (size.width * size.height));
  const sample: Grey[] = [];
  for (const tile of sampleOf(whole, Math.min(Math.max(fitting, LEAST_FLAT_TILES), MOST_TILES))) {
    await pause(signal);
    const grey = await read(tile);
    if (!grey) continue;
    const { data } = grey;
    const level = median(
      Array.from({ length: 499 }, (_, at) => data[Math.floor((at * data.length) / 499)] || 0),
    );
    if (!(level > 0 && level < Infinity)) continue;
    for (let at = 0; at < data.length; at++)
      data[at] = Number.isFinite(data[at]) ? data[at] / level : 1;
    sample.push(grey);
  }
  return sample;
}

/** Pixel by pixel. `ranges` gets the range of the middle half of the values. */
function mediansOf(
  sample: readonly Grey[],
  start: number,
  length: number,
  ranges?: Float32Array,
): Float32Array {
  const medians = new Float32Array(length);
  const layers = sample.map(({ data }) => data);
  const sorted = new Float32Array(layers.length);
  const quarter = (layers.length - 1) >> 2;
  for (let at = 0; at < length; at++) {
    for (let count = 0; count < layers.length; count++) {
      const value = layers[count][start + at];
      let slot = count;
      for (; slot > 0 && sorted[slot - 1] > value; slot--) sorted[slot] = sorted[slot - 1];
      sorted[slot] = value;
    }
    medians[at] = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
    if (ranges) ranges[at] = sorted[sorted.length - 1 - quarter] - sorted[quarter];
  }
  return medians;
}

/**
 * Whether the median's fine detail is more the microscope's than the specimen's. Then the medians
 * of two halves of the sample agree on it, with a correlation above a third.
 */
export function hasFixedDetail(sample: readonly Grey[]): boolean {
  if (sample.length < LEAST_FLAT_TILES) return false;
  const [{ width, height }] = sample;
  const halves = [0, 1].map((half) => sample.filter((_, at) => at % 2 === half));
  const rows = sampleOf(
    Array.from({ length: height }, (_, y) => y),
    Math.ceil(TESTED_PIXELS / width),
  );
  const lag = Math.max(Math.round(width / 80), 2);
  let [cross, energy] = [0, 0];
  for (const y of rows) {
    const [one, other] = halves.map((half) => mediansOf(half, y * width, width));
    for (let x = lag; x < width - lag; x++) {
      const a = 2 * one[x] - one[x - lag] - one[x + lag];
      const b = 2 * other[x] - other[x - lag] - other[x + lag];
      cross += a * b;
      energy += (a * a + b * b) / 2;
    }
  }
  return cross > energy / 3;
}

/** With a mean of one. It is the smooth shading, except where the tiles agree on something else. */
export function flatFieldOf(sample: readonly Grey[]): Grey {
  const [{ width, height }] = sample;
  const ranges = new Float32Array(width * height);
  const medians = mediansOf(sample, 0, ranges.length, ranges);
  const { data } = shadingOf({ width, height, data: medians });
  if (hasFixedDetail(sample)) {
    const chance = STANDARD_ERRORS / Math.sqrt(sample.length);
    for (let at = 0; at < data.length; at++)
      if (Math.abs(medians[at] - data[at]) > chance * ranges[at]) data[at] = medians[at];
  }
  let total = 0;
  for (let at = 0; at < data.length; at++) total += data[at];
  for (let at = 0; at < data.length; at++)
    data[at] = Math.max((data[at] * data.length) / total, DARKEST);
  return { width, height, data };
}

/** Polynomials of rising degree, orthonormal over `length` points. */
function polynomialsOver(length: number): number[][] {
  const basis: number[][] = [];
  while (basis.length <= Math.min(SHADING_DEGREE, length - 1)) {
    let next =
      basis.at(-1)?.map((value, at) => value * (at / length - 0.5)) ??
      Array<number>(length).fill(1);
    for (const earlier of basis) {
      const shared = sum(next.map((value, at) => value * earlier[at]));
      next = next.map((value, at) => value - shared * earlier[at]);
    }
    const norm = Math.sqrt(sum(next.map((value) => value * value)));
    basis.push(next.map((value) => value / norm));
  }
  return basis;
}

/** The polynomial surface that fits best. */
function shadingOf({ width, height, data }: Grey): Grey {
  const fitted = new Float32Array(data.length);
  const vertical = polynomialsOver(height);
  polynomialsOver(width).forEach((across, degree) => {
    const rows = Array<number>(height).fill(0);
    for (let y = 0; y < height; y++)
      for (let x = 0; x < width; x++) rows[y] += data[y * width + x] * across[x];
    const profile = Array<number>(height).fill(0);
    for (const down of vertical.slice(0, SHADING_DEGREE + 1 - degree)) {
      const weight = sum(rows.map((value, y) => value * down[y]));
      down.forEach((value, y) => (profile[y] += weight * value));
    }
    for (let y = 0; y < height; y++)
      for (let x = 0; x < width; x++) fitted[y * width + x] += profile[y] * across[x];
  });
  return { width, height, data: fitted };
}

/** In place. A cropped tile is taken to have kept its top left corner. */
export function divideBy(flat: Grey, { width, height, data }: Grey): void {
  for (let y = 0; y < Math.min(height, flat.height); y++)
    for (let x = 0; x < Math.min(width, flat.width); x++)
      data[y * width + x] /= flat.data[y * flat.width + x];
}
