import { BYTE_LOGITS, naturalLog } from '../maths/elementary.ts';
import { storeSmallestThree, tenBitComponent } from '../files/quaternions.ts';
import { colourCoefficient, packedLayout, type RowLayout } from '../files/splat-file.ts';
import type { Range } from '../grid/survey.ts';
import { MOST_SCALE_CODE, SH_FIELDS } from './encode.ts';

const valueOf = ({ min, max }: Range, k: number, fraction: number): number =>
  min[k] + (max[k] - min[k]) * fraction;

/** Decodes records that lie `step` bytes apart, into all but the harmonics of `rows`. */
export function decodeRecords(
  view: DataView,
  step: number,
  scales: Range,
  { stride, position, colour, opacity, scale, rotation }: RowLayout,
  rows: Float32Array,
): void {
  for (let from = 0, to = 0; to < rows.length; from += step, to += stride) {
    for (let k = 0; k < 3; k++) {
      const size = valueOf(scales, k, view.getUint16(from + 16 + 2 * k, true) / MOST_SCALE_CODE);
      rows[to + position + k] = view.getFloat32(from + 4 * k, true);
      rows[to + colour + k] = colourCoefficient(view.getUint8(from + 12 + k) / 255);
      rows[to + scale + k] = naturalLog(Math.max(size, 0));
    }
    rows[to + opacity] = BYTE_LOGITS[view.getUint8(from + 15)];
    const word = view.getInt32(from + 22, true);
    const [a, b, c] = [
      tenBitComponent(word),
      tenBitComponent(word >> 10),
      tenBitComponent(word >> 20),
    ];
    storeSmallestThree(rows, to + rotation, 3, word >>> 30, a, b, c);
  }
}

/** Decodes harmonics that lie `step` bytes apart, into rows of degree 3. */
export function decodeHarmonics(
  view: DataView,
  step: number,
  range: Range,
  rows: Float32Array,
): void {
  const { stride, sh } = packedLayout(3);
  SH_FIELDS.forEach(({ most, shift }, channel) => {
    for (let from = 0, to = sh + 15 * channel; to < rows.length; from += step, to += stride) {
      for (let j = 0; j < 15; j++) {
        const code = (view.getInt32(from + 4 * j, true) >> shift) & most;
        rows[to + j] = valueOf(range, channel, code / most);
      }
    }
  });
}
