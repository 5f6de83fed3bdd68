import { C0, type RowLayout } from '../files/splat-file.ts';
import { BLOB, EVENNESS } from './moments.ts';

export const NEIGHBOURS = 8;
/** A blob is on an outline once its neighbours' mean offset, squared, is this share of their spread. */
const OUTLINE = 0.15;
/** The squared difference from its neighbours' colours that halves a blob's evenness. */
const CONTRAST = 0.03;

export function storeEvenness(
  m: Float64Array,
  neighbours: Int32Array,
  rows: Float32Array,
  { stride, colour }: RowLayout,
): void {
  for (let blob = 0; blob < neighbours.length / NEIGHBOURS; blob++) {
    let lopsided = 0;
    let spread = 0;
    let contrast = 0;
    for (let k = 0; k < 3; k++) {
      let offset = 0;
      for (let at = NEIGHBOURS * blob; at < NEIGHBOURS * (blob + 1) && neighbours[at] >= 0; at++) {
        const apart = m[BLOB * neighbours[at] + k] - m[BLOB * blob + k];
        const tint = rows[stride * neighbours[at] + colour + k] - rows[stride * blob + colour + k];
        offset += apart;
        spread += apart * apart;
        contrast += (C0 * C0 * tint * tint) / NEIGHBOURS;
      }
      lopsided += (offset * offset) / NEIGHBOURS;
    }
    const inside = lopsided < OUTLINE * spread ? 1 - lopsided / (OUTLINE * spread) : 0;
    m[BLOB * blob + EVENNESS] = inside / (1 + contrast / CONTRAST);
  }
}
