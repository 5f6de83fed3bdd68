/** A blob is one splat or several, as a run of doubles. It starts with its centre's x, y and z. */

export const [XX, YY, ZZ, XY, XZ, YZ] = [3, 4, 5, 6, 7, 8];
/** The sum of its splats' alphas times their areas, which merging keeps. */
export const MASS = 9;
/** Its mass and its area in a blurred view, by which pairs are chosen. */
export const [BLURRED_MASS, BLURRED_AREA] = [10, 11];
/** 1 once it is more than one splat. */
export const IS_MERGED = 12;
/** From 0 at an outline or a change of colour to 1 amid its like, where no blurring would show. */
export const EVENNESS = 13;
export const BLOB = 14;

/** A needle has this share of a ball's squared area, where rounding would leave it none. */
const LEAST_SHARE = 1e-6;

/** The area that a covariance shows, as a root mean square over all views and but for a factor. */
export function areaOf(
  xx: number,
  yy: number,
  zz: number,
  xy: number,
  xz: number,
  yz: number,
): number {
  const trace = xx + yy + zz;
  const squares = xx * yy + xx * zz + yy * zz - xy * xy - xz * xz - yz * yz;
  return Math.sqrt(squares + LEAST_SHARE * trace * trace);
}

/** The area of the blob at `at`, with the variance `blur` added along every axis. */
export const blurredArea = (m: Float64Array, at: number, blur: number): number =>
  areaOf(
    m[at + XX] + blur,
    m[at + YY] + blur,
    m[at + ZZ] + blur,
    m[at + XY],
    m[at + XZ],
    m[at + YZ],
  );

/** The `blurredArea` that two blobs would have together, where the second has the share `q`. */
export function jointArea(m: Float64Array, a: number, b: number, q: number, blur: number): number {
  const p = 1 - q;
  const x = m[a] - m[b];
  const y = m[a + 1] - m[b + 1];
  const z = m[a + 2] - m[b + 2];
  return areaOf(
    p * m[a + XX] + q * (m[b + XX] + p * x * x) + blur,
    p * m[a + YY] + q * (m[b + YY] + p * y * y) + blur,
    p * m[a + ZZ] + q * (m[b + ZZ] + p * z * z) + blur,
    p * m[a + XY] + q * (m[b + XY] + p * x * y),
    p * m[a + XZ] + q * (m[b + XZ] + p * x * z),
    p * m[a + YZ] + q * (m[b + YZ] + p * y * z),
  );
}

/** Adds `weight` times the outer product of a vector with itself to a blob's covariance. */
export function addSpread(
  m: Float64Array,
  at: number,
  weight: number,
  x: number,
  y: number,
  z: number,
): void {
  m[at + XX] += weight * x * x;
  m[at + YY] += weight * y * y;
  m[at + ZZ] += weight * z * z;
  m[at + XY] += weight * x * y;
  m[at + XZ] += weight * x * z;
  m[at + YZ] += weight * y * z;
}
