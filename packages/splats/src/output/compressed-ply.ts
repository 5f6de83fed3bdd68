import { GROUP, PACKED, RANGED } from '../files/compressed-ply.ts';
import { plyElement, plyPreamble } from '../files/ply-tags.ts';
import { smallestThree } from '../files/quaternions.ts';
import { C0, packedLayout, packedNames, type RowLayout } from '../files/splat-file.ts';
import { alphaOf, clamp } from '../maths/elementary.ts';
import { sortedRows } from '../space/blocks.ts';
import { moveCounter, type MoveCounter } from './displacement.ts';
import { isBeyond, isSizeBeyond, type Clamped } from './losses.ts';
import type { FileWriter } from './one-file.ts';
import { textBytes } from './scene-files.ts';

const MOST_LOG_SCALE = 20;
const MOST_HARMONIC = 4;
/** Readers go by the order: the least of three values, then their greatest, and so on. */
const RANGE_NAMES = /* @__PURE__ */ [0, 3, 6].flatMap((first) =>
  ['min', 'max'].flatMap((end) => RANGED.slice(first, first + 3).map((name) => `${end}_${name}`)),
);

/** Encodes one group of rows, which it changes. */
function encodeGroup(
  rows: Float32Array,
  { stride, position, scale, colour, opacity, rotation, sh }: RowLayout,
  [ranges, words, harmonics]: readonly [Float32Array, Uint32Array, Uint8Array],
  clamped: Clamped,
  countMove: MoveCounter,
): void {
  for (let row = 0; row < rows.length; row += stride) {
    if (isSizeBeyond(rows, row + scale, -MOST_LOG_SCALE, MOST_LOG_SCALE)) clamped.size++;
    if (isBeyond(rows, row + sh, row + opacity, MOST_HARMONIC)) clamped.sh++;
    for (let k = 0; k < 3; k++) {
      rows[row + scale + k] = clamp(rows[row + scale + k], -MOST_LOG_SCALE, MOST_LOG_SCALE);
      rows[row + colour + k] = 0.5 + C0 * rows[row + colour + k];
    }
  }
  const fields = [
    { column: position, range: 0, word: 0, most: [2047, 1023, 2047], shifts: [21, 11, 0] },
    { column: scale, range: 6, word: 2, most: [2047, 1023, 2047], shifts: [21, 11, 0] },
    { column: colour, range: 12, word: 3, most: [255, 255, 255], shifts: [24, 16, 8] },
  ];
  const moves = new Float64Array(rows.length / stride);
  for (const { column, range, word, most, shifts } of fields) {
    for (let k = 0; k < 3; k++) {
      let [low, high] = [Infinity, -Infinity];
      for (let at = column + k; at < rows.length; at += stride) {
        low = Math.min(low, rows[at]);
        high = Math.max(high, rows[at]);
      }
      [ranges[range + k], ranges[range + 3 + k]] = [low, high];
      const factor = high > low ? most[k] / (high - low) : 0;
      for (let at = column + k, to = word; at < rows.length; at += stride, to += 4) {
        const code = Math.round((rows[at] - low) * factor);
        words[to] |= code << shifts[k];
        if (column !== position || factor === 0) continue;
        const move = low + code / factor - rows[at];
        moves[to >> 2] += move * move;
      }
    }
  }
  moves.forEach((square, splat) => countMove(square, rows, stride * splat + scale));
  const three = new Float64Array(3);
  for (let row = 0, to = 0, byte = 0; row < rows.length; row += stride, to += 4) {
    let word = smallestThree(rows, row + rotation, 0, three);
    for (let k = 0; k < 3; k++) word = (word << 10) | Math.round(511.5 * (three[k] + 1));
    words[to + 1] = word;
    words[to + 3] |= Math.round(255 * alphaOf(rows[row + opacity]));
    for (let at = row + sh; at < row + opacity; at++)
      harmonics[byte++] = clamp(Math.floor(32 * rows[at] + 128), 0, 255);
  }
}

/** Neighbours share a group, so that its ranges are narrow. */
export const writeCompressedPly: FileWriter = async ({ files, name, survey, degree, pass }) => {
  const { kept, file } = survey;
  const layout = packedLayout(degree);
  const shNames = packedNames(degree).slice(layout.sh, layout.opacity);
  const typed = (type: string, names: readonly string[]): string[] =>
    names.map((each) => `${type} ${each}`);
  const header = textBytes(
    plyPreamble(file) +
      plyElement('chunk', Math.ceil(kept / GROUP), typed('float', RANGE_NAMES)) +
      plyElement('vertex', kept, typed('uint', PACKED)) +
      (degree > 0 ? plyElement('sh', kept, typed('uchar', shNames)) : '') +
      'end_header\n',
  );
  const wordsAt = header.length + 4 * RANGE_NAMES.length * Math.ceil(kept / GROUP);
  const positions = [header.length, wordsAt, wordsAt + 16 * kept];
  await files.add(name, header, positions[2] + shNames.length * kept - header.length);
  files.noteOffset(file, 'in a comment');

  const countMove = moveCounter(files.losses, survey.sample);
  const writing = pass('write');
  for await (const rows of sortedRows(pass('sort'), survey, degree, GROUP)) {
    const count = rows.length / layout.stride;
    const ranges = new Float32Array(RANGE_NAMES.length * Math.ceil(count / GROUP));
    const [words, harmonics] = [new Uint32Array(4 * count), new Uint8Array(shNames.length * count)];
    for (let first = 0; first < count; first += GROUP) {
      const group = rows.subarray(first * layout.stride, (first + GROUP) * layout.stride);
      const parts = [
        ranges.subarray((RANGE_NAMES.length * first) / GROUP),
        words.subarray(4 * first),
        harmonics.subarray(shNames.length * first),
      ] as const;
      encodeGroup(group, layout, parts, files.losses.clamped, countMove);
    }
    for (const [k, part] of [new Uint32Array(ranges.buffer), words, harmonics].entries()) {
      await files.draft.write(name, positions[k], [part]);
      positions[k] += part.byteLength;
    }
    await writing.advance(count);
  }
};
