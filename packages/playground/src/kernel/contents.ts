/** What a shader's buffers and textures start as, when no file is given. */
import { seededRandom } from '@isobit/engine';
import { zeroedContents } from '@isobit/io/run/arrays';
import type { Scalar } from '@isobit/io/run/dtypes';
import { fitsScalar, InputError, isCube, isLayered, axesOf } from '@isobit/ir';
import type { NpyArray } from '@isobit/npy';
import type { WgslBinding, WgslTexture } from '@isobit/wgsl';
import { tablesOf, type Table } from './tables.ts';

export const PATTERNS = ['0, 1, 2, …', 'random', 'zeros', 'ones'] as const;

const [TEXTURE_SIDE, SQUARE_SIDE, LAYERS] = [64, 8, 6];

function filled(
  binding: WgslBinding,
  count: readonly number[],
  fill: (table: Table) => void,
): NpyArray {
  const { numbers, toArray } = zeroedContents(binding, count);
  tablesOf(binding.name, binding.shape, numbers).forEach(fill);
  return toArray(numbers);
}

/** Random floats lie from 0 to 1, and random integers can index the array. */
export function patterned(
  binding: WgslBinding,
  count: readonly number[],
  pattern: (typeof PATTERNS)[number],
): NpyArray {
  const random = seededRandom(1 + 64 * (binding.group ?? 0) + (binding.binding ?? 0));
  return filled(binding, count, ({ rows, columns }) => {
    for (let row = 0; row < rows && pattern !== 'zeros'; row++) {
      for (const { scalar, set } of columns) {
        if (pattern !== 'random') set(row, pattern === 'ones' ? 1 : row);
        else set(row, scalar[0] === 'f' ? random() : Math.floor(random() * rows));
      }
    }
  });
}

function numberFor(scalar: Scalar, word: string, label: string): number | bigint {
  const value = /[iu]64/.test(scalar) && /^[+-]?\d+$/.test(word) ? BigInt(word) : Number(word);
  if (Number.isNaN(value) ? word === 'NaN' && scalar[0] === 'f' : fitsScalar(scalar, value))
    return value;
  throw new InputError(`${label}: "${word}" is no ${scalar}`);
}

/** The numbers go to the members and lanes in order, and the padding between those is added. */
export function listed(binding: WgslBinding, text: string, label: string): NpyArray {
  const words = text.split(/[\s,;()[\]]+/).filter(Boolean);
  const [fixed, withOne] = [0, 1].map((elements) =>
    tablesOf('', binding.shape, zeroedContents(binding, [elements]).numbers).reduce(
      (cells, { rows, columns }) => cells + rows * columns.length,
      0,
    ),
  );
  const each = withOne - fixed;
  const elements = each ? (words.length - fixed) / each : Number(words.length === fixed);
  if (!Number.isInteger(elements) || elements < 1) {
    const parts = [fixed || [], each ? `${each} for each element` : []].flat();
    throw new InputError(
      `${label}: found ${words.length} numbers, expected ${parts.join(' and then ')}`,
    );
  }
  let next = 0;
  return filled(binding, [elements], ({ rows, columns }) => {
    for (let row = 0; row < rows; row++)
      for (const { scalar, set } of columns) set(row, numberFor(scalar, words[next++], label));
  });
}

/** Red grows to the right and green downwards, over a blue chequerboard. */
export function testCard({ dimension }: WgslTexture, sides: readonly number[] = []): NpyArray {
  const isStack = isLayered(dimension) || isCube(dimension);
  const [width = TEXTURE_SIDE, tall = width, depth = LAYERS] = sides;
  const height = isCube(dimension) ? width : tall;
  const shape = [isCube(dimension) ? LAYERS : depth, height, width].slice(
    isStack ? 0 : -axesOf(dimension),
  );
  const data = new Uint8Array(4 * shape.reduce((a, b) => a * b));
  for (let texel = 0; texel < data.length / 4; texel++) {
    const [x, y] = [texel % width, Math.floor(texel / width) % height];
    const isDark = (Math.floor(x / SQUARE_SIDE) + Math.floor(y / SQUARE_SIDE)) % 2;
    data.set([(256 * x) / width, (256 * y) / height, isDark ? 0 : 255, 255], 4 * texel);
  }
  return { dtype: 'uint8', shape: [...shape, 4], data };
}
