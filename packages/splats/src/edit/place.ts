import {
  coefficientsOf,
  ORIGIN,
  packedLayout,
  tagsOf,
  tripleOf,
  type RowLayout,
  type ShDegree,
  type SplatFile,
  type SplatScene,
  type Triple,
} from '../files/splat-file.ts';
import { naturalLog } from '../maths/elementary.ts';
import { harmonicTerms } from '../maths/harmonics.ts';
import { apply, determinant, IDENTITY, storeQuaternion, type Matrix } from '../maths/rotation.ts';
import { rewritten } from './rewrite.ts';

/** Takes a point p to `scale * turn * p + shift`. The turn may mirror. */
export interface Placement {
  readonly turn?: Matrix;
  readonly scale?: number;
  readonly shift?: Triple;
}

/** From here on, a float's steps are a thousandth or more. */
export const FAR = 8192;
const LEAST_NORMAL = 1.1754943508222875e-38;

/** Quaternions under this length stand for the identity. */
export const isZeroQuaternion = (rows: Float32Array, at: number): boolean =>
  Math.max(
    Math.abs(rows[at]),
    Math.abs(rows[at + 1]),
    Math.abs(rows[at + 2]),
    Math.abs(rows[at + 3]),
  ) < LEAST_NORMAL;

type RowEdit = (rows: Float32Array, at: number) => void;

function rotationTurner(turn: Matrix, { rotation }: RowLayout): RowEdit {
  // An ellipsoid is its own mirror image through its centre, so a mirroring turn can be negated.
  const proper = turn.map((entry) => entry * Math.sign(determinant(turn)));
  if (proper.every((entry, k) => k % 4 === 0 || entry === 0)) {
    return (rows, row) => {
      for (let k = 0; k < 3; k++)
        if (proper[4 * k] < 0) rows[row + rotation + 1 + k] = 0 - rows[row + rotation + 1 + k];
    };
  }
  const quaternion = [1, 0, 0, 0];
  storeQuaternion(quaternion, 0, proper);
  const [a, b, c, d] = quaternion;
  return (rows, row) => {
    const at = row + rotation;
    const w = isZeroQuaternion(rows, at) ? 1 : rows[at];
    const x = rows[at + 1];
    const y = rows[at + 2];
    const z = rows[at + 3];
    rows[at] = a * w - b * x - c * y - d * z;
    rows[at + 1] = a * x + b * w + c * z - d * y;
    rows[at + 2] = a * y - b * z + c * w + d * x;
    rows[at + 3] = a * z + b * y - c * x + d * w;
  };
}

function harmonicsTurner(turn: Matrix, degree: ShDegree): RowEdit {
  const [{ sh, opacity }, each] = [packedLayout(degree), coefficientsOf(degree)];
  const terms = harmonicTerms(turn, each);
  const [to, from] = [0, 1].map((k) => Int32Array.from(terms, (term) => term[k]));
  const factors = Float64Array.from(terms, (term) => term[2]);
  const sums = new Float64Array(each);
  return (rows, row) => {
    for (let at = row + sh; at < row + opacity; at += each) {
      for (let k = 0; k < factors.length; k++) sums[to[k]] += factors[k] * rows[at + from[k]];
      for (let j = 0; j < each; j++) {
        rows[at + j] = sums[j];
        sums[j] = 0;
      }
    }
  };
}

/**
 * Moves a file's splats, with their shapes and harmonics. The result has the `offset` given, or else
 * one wherever its own would land far from the origin.
 */
export function placed(
  file: SplatFile,
  { turn = IDENTITY, scale = 1, shift = ORIGIN }: Placement,
  offset?: Triple,
): SplatFile {
  const m = turn.map((entry) => entry * scale);
  const landed = tripleOf((k) => apply(m, file.offset ?? ORIGIN)[k] + shift[k]);
  const origin = offset ?? tripleOf((k) => (Math.abs(landed[k]) < FAR ? 0 : landed[k]));
  const rest = tripleOf((k) => landed[k] - origin[k]);
  const moved = { ...file, offset: tagsOf({ offset: origin }).offset };
  const isTurned = turn.some((entry, k) => entry !== IDENTITY[k]);
  if (!isTurned && scale === 1 && !rest.some(Boolean)) return moved;

  const layout = packedLayout(file.shDegree);
  const [turnRotation, turnHarmonics] = [
    rotationTurner(turn, layout),
    harmonicsTurner(turn, file.shDegree),
  ];
  const growth = naturalLog(scale);
  return rewritten(moved, (rows) => {
    for (let at = 0; at < rows.length; at += layout.stride) {
      const x = rows[at];
      const y = rows[at + 1];
      const z = rows[at + 2];
      for (let k = 0; k < 3; k++) {
        rows[at + k] = m[3 * k] * x + m[3 * k + 1] * y + m[3 * k + 2] * z + rest[k];
        rows[at + layout.scale + k] += growth;
      }
      if (!isTurned) continue;
      turnRotation(rows, at);
      turnHarmonics(rows, at);
    }
    return rows;
  });
}

/** The file in the axes of PLY, from those that `turn` takes there. */
export const inPlyAxes = (file: SplatFile, turn: Matrix): SplatFile =>
  turn.every((entry, k) => entry === IDENTITY[k])
    ? file
    : { ...placed(file, { turn }), turned: true };

export function withOneOffset(scene: SplatScene): SplatScene {
  const offset = scene.lods[0].offset ?? ORIGIN;
  const align = (file: SplatFile): SplatFile =>
    (file.offset ?? ORIGIN).every((part, k) => part === offset[k])
      ? file
      : placed(file, {}, offset);
  const environment = scene.environment && align(scene.environment);
  return { ...scene, lods: scene.lods.map(align), environment };
}
