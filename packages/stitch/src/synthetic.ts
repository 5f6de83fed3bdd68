/** A made-up specimen and a stage that scans it, for the demo and the determinism suite. */
import { seededRandom } from '@isobit/engine';
import type { Size, TileImage } from './types.ts';

export interface Specimen extends Size {
  /** Brightness from 0 to about 1. */
  readonly light: Float32Array;
}

export interface Exposure {
  /** The standard deviation, where white is 1. */
  readonly noise?: number;
  /** The share of light that is lost in the corners. */
  readonly vignetting?: number;
  readonly seed?: number;
}

const BACKGROUND = 0.25;
const WHITE = 30000;

/** Grainy cells with bright rims and nuclei, one for every `area` pixels. */
export function cellCulture({ width, height }: Size, area: number, seed = 1): Specimen {
  const random = seededRandom(seed);
  const light = new Float32Array(width * height).fill(BACKGROUND);
  for (let cell = 0; cell < (width * height) / area; cell++) {
    const [centreX, centreY] = [width * random(), height * random()];
    const [radius, skew, brightness] = [
      3 + 8 * random() * random(),
      random() - 0.5,
      0.1 + 0.2 * random(),
    ];
    for (
      let y = Math.max(Math.floor(centreY - 2 * radius), 0);
      y < Math.min(centreY + 2 * radius, height);
      y++
    ) {
      for (
        let x = Math.max(Math.floor(centreX - 2 * radius), 0);
        x < Math.min(centreX + 2 * radius, width);
        x++
      ) {
        const [u, v] = [(x - centreX) / radius, (y - centreY) / radius];
        const reach = Math.sqrt(u * u + v * v + 1.4 * skew * u * v);
        const body = Math.min(Math.max((1 - reach) * radius, 0), 1);
        const shade = 0.3 + 0.7 * reach * reach + Math.max(1.4 - 3 * reach, 0) + 0.3 * random();
        light[y * width + x] += brightness * body * shade;
      }
    }
  }
  return { width, height, light };
}

/** A 16-bit picture of the specimen from (left, top), or with no specimen of empty glass. */
export function photograph(
  specimen: Specimen | undefined,
  [left, top]: readonly number[],
  { width, height }: Size,
  { noise = 0, vignetting = 0, seed = 1 }: Exposure = {},
): TileImage {
  const random = seededRandom(seed);
  const data = new Uint16Array(width * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const [u, v] = [(2 * x + 1) / width - 1, (2 * y + 1) / height - 1];
      const falloff = 1 / (1 + ((vignetting / (1 - vignetting)) * (u * u + v * v)) / 2);
      const light = specimen ? specimen.light[(top + y) * specimen.width + left + x] : BACKGROUND;
      const grain = 2 * noise * (random() + random() + random() - 1.5);
      data[y * width + x] = Math.min(
        Math.max(Math.round(WHITE * (light * falloff + grain)), 0),
        0xffff,
      );
    }
  }
  return { width, height, data };
}
