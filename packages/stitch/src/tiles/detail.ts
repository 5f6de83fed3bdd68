/** How much there is to match in a picture. Shading is no detail, so all is judged by curvature. */
import { blockFor, shrunk, type Grey } from '../image.ts';
import type { Point, Size } from '../types.ts';

const JUDGED_SIDE = 256;
const PATCH = 16;
const LAG = 2;
/** Noise alone seldom gives a patch more. */
const LEAST_COHERENCE = 0.35;

export interface Detail {
  /** The mean square curvature, noise included. */
  readonly sharpness: number;
  /** The share of patches in which successive rows curve alike, as they do not in noise. */
  readonly coverage: number;
}

/** Of a part of the picture, or all of it. */
export function detailOf(whole: Grey, part: Point & Size = { x: 0, y: 0, ...whole }): Detail {
  const block = blockFor(whole, JUDGED_SIDE);
  const { width, height, data } = shrunk(whole, block);
  const span = (start: number, length: number, step: number, limit: number): number[] => [
    Math.max(Math.round(start / step), LAG),
    Math.min(Math.round((start + length) / step), limit - LAG - 1),
  ];
  const [left, right] = span(part.x, part.width, block.width, width);
  const [top, bottom] = span(part.y, part.height, block.height, height);
  const curvature = (at: number, stride: number): number =>
    2 * data[at] - data[at - LAG * stride] - data[at + LAG * stride] || 0;
  let [sharpness, coherent, patches] = [0, 0, 0];
  for (let patchTop = top; patchTop < bottom; patchTop += PATCH) {
    for (let patchLeft = left; patchLeft < right; patchLeft += PATCH) {
      let [cross, energy] = [0, 0];
      for (let y = patchTop; y < Math.min(patchTop + PATCH, bottom); y++) {
        for (let x = patchLeft; x < Math.min(patchLeft + PATCH, right); x++) {
          const at = y * width + x;
          const across = curvature(at, 1);
          const down = curvature(at, width);
          cross += across * curvature(at + width, 1) + down * curvature(at + 1, width);
          energy += across * across + down * down;
        }
      }
      sharpness += energy / data.length;
      coherent += Number(cross > LEAST_COHERENCE * energy);
      patches++;
    }
  }
  return { sharpness, coverage: coherent / Math.max(patches, 1) };
}
