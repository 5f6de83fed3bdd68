import { BYTE_LOGITS } from '../maths/elementary.ts';
import { storeSmallestThree } from './quaternions.ts';
import { coefficientsOf, packedLayout, type ShDegree } from './splat-file.ts';

export interface SpzHeader {
  readonly version: number;
  readonly count: number;
  readonly degree: number;
  readonly fractionalBits: number;
  readonly flags: number;
}

export const SPZ_MAGIC = 0x5053474e;
export const [ANTIALIASED, EXTENDED] = [1, 2];
/** The extension that names the axes, and its codes for SPZ's usual ones and for those of PLY. */
export const [AXES_EXTENSION, RIGHT_UP_BACK, RIGHT_DOWN_FRONT] = [0xadbe0003, 4, 6];
export const SPZ_COLOUR_STEP = 0.15;

/** Bytes per splat of positions, alphas, colours, scales, rotations and any harmonics. */
export function arrayWidths({ version, degree }: SpzHeader): number[] {
  const widths = [version === 1 ? 6 : 9, 1, 3, 3, version < 3 ? 3 : 4, 3 * coefficientsOf(degree)];
  return widths.filter((width) => width > 0);
}

function halfFloat(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return NaN;
  const units = exponent === 0 ? 2 * fraction : (1024 + fraction) * (1 << exponent);
  return (bits & 0x8000 ? -units : units) / 0x2000000;
}

/** A sign bit above nine bits of magnitude. */
const signedComponent = (word: number): number =>
  ((word & 511) / 511) * (word & 512 ? -Math.SQRT1_2 : Math.SQRT1_2);

export function spzDecoder(
  { version, degree, fractionalBits }: SpzHeader,
  shDegree: ShDegree,
): (arrays: readonly Uint8Array[], rows: Float32Array) => void {
  const { stride, position, colour, sh, opacity, scale, rotation } = packedLayout(shDegree);
  const [stored, kept] = [coefficientsOf(degree), coefficientsOf(shDegree)];
  const unit = 1 / (1 << fractionalBits);

  function storeRotation(bytes: Uint8Array, row: number, rows: Float32Array, to: number): void {
    if (version < 3) {
      const [x, y, z] = [bytes[3 * row], bytes[3 * row + 1], bytes[3 * row + 2]];
      return storeSmallestThree(rows, to, 3, 3, x / 127.5 - 1, y / 127.5 - 1, z / 127.5 - 1);
    }
    const at = 4 * row;
    const word = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
    const [a, b, c] = [
      signedComponent(word >> 20),
      signedComponent(word >> 10),
      signedComponent(word),
    ];
    storeSmallestThree(rows, to, 3, word >>> 30, a, b, c);
  }

  return ([positions, alphas, colours, scales, rotations, harmonics], rows) => {
    for (let row = 0, to = 0; to < rows.length; row++, to += stride) {
      for (let k = 0; k < 3; k++) {
        const index = 3 * row + k;
        const at = index * (version === 1 ? 2 : 3);
        const low = positions[at] | (positions[at + 1] << 8);
        rows[to + position + k] =
          version === 1 ? halfFloat(low) : (low | ((positions[at + 2] << 24) >> 8)) * unit;
        rows[to + colour + k] = (colours[index] / 255 - 0.5) / SPZ_COLOUR_STEP;
        rows[to + scale + k] = scales[index] / 16 - 10;
        for (let j = 0; j < kept; j++)
          rows[to + sh + k * kept + j] = (harmonics[3 * (row * stored + j) + k] - 128) / 128;
      }
      rows[to + opacity] = BYTE_LOGITS[alphas[row]];
      storeRotation(rotations, row, rows, to + rotation);
    }
  };
}
