/** SPZ of version 3, which most viewers read. It is in PLY's axes, and has the extension that says so. */
import { pause } from '@isobit/engine';
import { Gzip } from 'fflate';
import { bytesOf } from '../files/bytes.ts';
import { smallestThree } from '../files/quaternions.ts';
import { coefficientsOf, fileError, packedLayout, type ShDegree } from '../files/splat-file.ts';
import {
  ANTIALIASED,
  arrayWidths,
  AXES_EXTENSION,
  EXTENDED,
  RIGHT_DOWN_FRONT,
  SPZ_COLOUR_STEP,
  SPZ_MAGIC,
  type SpzHeader,
} from '../files/spz-decode.ts';
import { alphaOf, clamp, exponential } from '../maths/elementary.ts';
import { keptRows } from '../space/blocks.ts';
import { LONGEST } from '../space/sample.ts';
import { Shelves } from '../space/shelves.ts';
import { isBeyond, isSizeBeyond, type Clamped } from './losses.ts';
import type { FileJob, FileWriter } from './one-file.ts';

const MOST_CODE = 0x7fffff;
const [USUAL_BITS, MOST_BITS] = [12, 24];
const [LEAST_LOG_SCALE, MOST_LOG_SCALE] = [-10, 255 / 16 - 10];
const BLOCK_BYTES = 1 << 20;

/** Steps small beside a usual splat. Far outliers make them larger only while that does not show. */
function fractionalBitsFor({ survey: { sample }, ranges, files }: FileJob): number {
  const size = exponential(sample.quantiles(LONGEST, 0.5)[0]);
  const firstBits = (holds: (unit: number) => boolean): number => {
    let bits = 0;
    while (bits < MOST_BITS && !holds(1 / (1 << bits))) bits++;
    return bits;
  };
  const reaching = (ends: readonly number[]): number =>
    firstBits((unit) => ends.some((end) => Math.abs(end) > (MOST_CODE * unit) / 2));
  const [fine, passable] = [32, 8].map((steps) => firstBits((unit) => steps * unit <= size));
  const all = reaching([...ranges.position.min, ...ranges.position.max]);
  const bulk = reaching([0, 1, 2].flatMap((axis) => sample.quantiles(axis, 0.02, 0.98)));
  const bits = Math.max(Math.min(Math.max(fine, USUAL_BITS), all), Math.min(passable, bulk));
  if (bits < Math.min(passable, USUAL_BITS))
    files.losses.note(
      `the scene reaches so far that SPZ holds positions in steps of 1/${1 << bits}`,
    );
  return bits;
}

function encode(rows: Float32Array, header: SpzHeader, clamped: Clamped): Uint8Array[] {
  const { stride, colour, sh, opacity, scale, rotation } = packedLayout(header.degree as ShDegree);
  const arrays = arrayWidths(header).map((width) => new Uint8Array((width * rows.length) / stride));
  const [positions, alphas, colours, scales, rotations, harmonics] = arrays;
  const [steps, each] = [1 << header.fractionalBits, coefficientsOf(header.degree)];
  const byteOf = (value: number): number => clamp(Math.round(value), 0, 255);
  const three = new Float64Array(3);
  for (let row = 0, splat = 0; row < rows.length; row += stride, splat++) {
    if (isBeyond(rows, row, row + 3, MOST_CODE / steps)) clamped.position++;
    if (isBeyond(rows, row + colour, row + colour + 3, 0.502 / SPZ_COLOUR_STEP)) clamped.colour++;
    if (isBeyond(rows, row + sh, row + opacity, 127.5 / 128, -128.5 / 128)) clamped.sh++;
    if (isSizeBeyond(rows, row + scale, LEAST_LOG_SCALE, MOST_LOG_SCALE)) clamped.size++;
    alphas[splat] = byteOf(255 * alphaOf(rows[row + opacity]));
    let word = smallestThree(rows, row + rotation, 3, three);
    for (let k = 0, at = 3 * splat; k < 3; k++, at++) {
      const code = clamp(Math.round(rows[row + k] * steps), -MOST_CODE, MOST_CODE);
      for (let byte = 0; byte < 3; byte++) positions[3 * at + byte] = code >> (8 * byte);
      colours[at] = byteOf(255 * (0.5 + SPZ_COLOUR_STEP * rows[row + colour + k]));
      scales[at] = byteOf(16 * (rows[row + scale + k] - LEAST_LOG_SCALE));
      word = (word << 10) | (three[k] < 0 ? 512 : 0) | Math.round(511 * Math.abs(three[k]));
      for (let j = 0; j < each; j++)
        harmonics[3 * (splat * each + j) + k] = byteOf(128 + 128 * rows[row + sh + k * each + j]);
    }
    for (let byte = 0; byte < 4; byte++) rotations[4 * splat + byte] = word >> (8 * byte);
  }
  return arrays;
}

export const writeSpz: FileWriter = async (job) => {
  const { files, name, survey, degree } = job;
  const { file, kept: count } = survey;
  const flags = EXTENDED | (file.model === 'antialiased' ? ANTIALIASED : 0);
  const header = { version: 3, count, degree, fractionalBits: fractionalBitsFor(job), flags };
  if (file.model === '2dgs')
    files.losses.note('SPZ has no tag for 2DGS, so the splats are just thin');
  if (file.epsg) files.losses.note(`SPZ cannot hold the code EPSG ${file.epsg}`);
  files.noteOffset(file, 'nowhere');

  const widths = arrayWidths(header);
  const [pass, PACKED] = [job.pass('write'), widths.length];
  // Room for the arrays, and for what they are packed to even if that is a little more.
  const shelves = new Shelves(3 * count * widths.reduce((a, b) => a + b) + 1024);
  try {
    for await (const rows of keptRows(pass, file, degree))
      encode(rows, header, files.losses.clamped).forEach((array, k) => shelves.add(k, array));
    if (shelves.size(1) !== count)
      throw fileError(file, 'its splats changed while it was being read');

    const gzip = new Gzip({ level: 4, mtime: 0 }, (piece) => shelves.add(PACKED, piece));
    const fields = degree | (header.fractionalBits << 8) | (flags << 16);
    gzip.push(bytesOf(Uint32Array.of(SPZ_MAGIC, header.version, count, fields)));
    const buffer = new Uint8Array(BLOCK_BYTES);
    for (const k of widths.keys()) {
      for await (const block of shelves.read(k, buffer)) {
        gzip.push(block);
        await pause(pass.signal);
      }
    }
    gzip.push(bytesOf(Uint32Array.of(AXES_EXTENSION, 4, RIGHT_DOWN_FRONT)), true);

    await files.add(name, undefined, shelves.size(PACKED));
    let position = 0;
    for await (const block of shelves.read(PACKED, buffer)) {
      await files.draft.write(name, position, [block]);
      position += block.length;
    }
  } finally {
    shelves.close();
  }
};
