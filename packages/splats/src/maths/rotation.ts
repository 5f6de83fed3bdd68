/** Matrices are 3 by 3, row after row. Quaternions are w, x, y, z. */
import { tripleOf, type Triple } from '../files/splat-file.ts';
import { sineOfDegrees } from './elementary.ts';

export type Matrix = readonly number[];
type Numbers = Float32Array | Float64Array | number[];

export const IDENTITY: Matrix = [1, 0, 0, 0, 1, 0, 0, 0, 1];

export const apply = (m: Matrix, [x, y, z]: Triple): Triple =>
  tripleOf((row) => m[3 * row] * x + m[3 * row + 1] * y + m[3 * row + 2] * z);

export const product = (a: Matrix, b: Matrix): Matrix =>
  IDENTITY.map((_, k) => apply(a, [b[k % 3], b[3 + (k % 3)], b[6 + (k % 3)]])[Math.floor(k / 3)]);

export const transposed = (m: Matrix): Matrix =>
  m.map((_, k) => m[3 * (k % 3) + Math.floor(k / 3)]);

export const determinant = (m: Matrix): number =>
  m[0] * (m[4] * m[8] - m[5] * m[7]) -
  m[1] * (m[3] * m[8] - m[5] * m[6]) +
  m[2] * (m[3] * m[7] - m[4] * m[6]);

/** Turns about x, then y, then z. */
export function eulerMatrix(degrees: Triple): Matrix {
  const [sx, sy, sz] = degrees.map(sineOfDegrees);
  const [cx, cy, cz] = degrees.map((angle) => sineOfDegrees(90 - angle));
  return [
    [cz, -sz, 0, sz, cz, 0, 0, 0, 1],
    [cy, 0, sy, 0, 1, 0, -sy, 0, cy],
    [1, 0, 0, 0, cx, -sx, 0, sx, cx],
  ].reduce<Matrix>(product, IDENTITY);
}

/** Stores the matrix of a quaternion of any length but zero. */
export function storeMatrix(m: Numbers, from: ArrayLike<number>, at: number): void {
  const w = from[at];
  const x = from[at + 1];
  const y = from[at + 2];
  const z = from[at + 3];
  const s = 2 / (w * w + x * x + y * y + z * z);
  m[0] = 1 - s * (y * y + z * z);
  m[1] = s * (x * y - w * z);
  m[2] = s * (x * z + w * y);
  m[3] = s * (x * y + w * z);
  m[4] = 1 - s * (x * x + z * z);
  m[5] = s * (y * z - w * x);
  m[6] = s * (x * z - w * y);
  m[7] = s * (y * z + w * x);
  m[8] = 1 - s * (x * x + y * y);
}

/** Stores the unit quaternion of a rotation, working from a component that is not small. */
export function storeQuaternion(to: Numbers, at: number, m: ArrayLike<number>): void {
  const trace = m[0] + m[4] + m[8];
  if (trace > 0) {
    const root = 2 * Math.sqrt(1 + trace);
    to[at] = root / 4;
    to[at + 1] = (m[7] - m[5]) / root;
    to[at + 2] = (m[2] - m[6]) / root;
    to[at + 3] = (m[3] - m[1]) / root;
    return;
  }
  const i = m[0] >= m[4] && m[0] >= m[8] ? 0 : m[4] >= m[8] ? 1 : 2;
  const j = (i + 1) % 3;
  const k = (i + 2) % 3;
  const root = 2 * Math.sqrt(1 + 2 * m[4 * i] - trace);
  to[at] = (m[3 * k + j] - m[3 * j + k]) / root;
  to[at + 1 + i] = root / 4;
  to[at + 1 + j] = (m[3 * j + i] + m[3 * i + j]) / root;
  to[at + 1 + k] = (m[3 * k + i] + m[3 * i + k]) / root;
}

const MOST_SWEEPS = 8;

/** Jacobi's method: leaves a symmetric matrix diagonal, and its axes in the columns of a rotation. */
export function diagonalise(m: Float64Array, axes: Float64Array): void {
  for (let k = 0; k < 9; k++) axes[k] = IDENTITY[k];
  for (let step = 0, converged = 0; step < 3 * MOST_SWEEPS && converged < 3; step++) {
    const p = step % 3;
    const q = (p + 1) % 3;
    const r = (p + 2) % 3;
    const off = m[3 * p + q];
    converged++;
    if (off * off <= 1e-14 * Math.abs(m[4 * p] * m[4 * q])) continue;
    converged = 1;
    const ratio = (m[4 * q] - m[4 * p]) / (2 * off);
    const tangent = (ratio < 0 ? -1 : 1) / (Math.abs(ratio) + Math.sqrt(1 + ratio * ratio));
    const cosine = 1 / Math.sqrt(1 + tangent * tangent);
    const sine = tangent * cosine;
    m[4 * p] -= tangent * off;
    m[4 * q] += tangent * off;
    m[3 * p + q] = m[3 * q + p] = 0;
    const rp = m[3 * r + p];
    const rq = m[3 * r + q];
    m[3 * r + p] = m[3 * p + r] = cosine * rp - sine * rq;
    m[3 * r + q] = m[3 * q + r] = sine * rp + cosine * rq;
    for (let row = 0; row < 9; row += 3) {
      const first = axes[row + p];
      axes[row + p] = cosine * first - sine * axes[row + q];
      axes[row + q] = sine * first + cosine * axes[row + q];
    }
  }
}
