/** Tables of roots of unity, from arithmetic that every JavaScript engine rounds alike. */

const TAYLOR_TERMS = 8;

/** Stores exp(-2πi·k/n) as element `at`. `k` is a whole number below `n`. */
function putRoot(table: Float32Array, at: number, k: number, n: number): void {
  // Reducing in integers keeps the symmetries, and the zeros and ones, exact.
  const quarters = Math.floor((8 * k + n) / (2 * n));
  const angle = (Math.PI * (4 * k - quarters * n)) / (2 * n);
  const square = angle * angle;
  let cosine = 1;
  let sine = 1;
  for (let order = 2 * TAYLOR_TERMS; order > 0; order -= 2) {
    cosine = 1 - cosine * (square / (order * (order - 1)));
    sine = 1 - sine * (square / (order * (order + 1)));
  }
  sine *= angle;
  const sign = quarters & 2 ? -1 : 1;
  table[2 * at] = sign * (quarters & 1 ? -sine : cosine);
  table[2 * at + 1] = sign * (quarters & 1 ? -cosine : -sine);
}

/** exp(-2πi·k/n) for each `k` below `n`. */
export function rootsOfUnity(n: number): Float32Array {
  const table = new Float32Array(2 * n);
  for (let k = 0; k < n; k++) putRoot(table, k, k, n);
  return table;
}

/** exp(-2πi·k·g / (span·length)), ordered as [k / 4][g][k % 4] so that four lines read it in one run. */
export function sweepTwiddles(span: number, length: number): Float32Array {
  const table = new Float32Array(8 * Math.ceil(span / 4) * length);
  for (let k = 0; k < span; k++) {
    const first = (k >> 2) * 4 * length + (k & 3);
    for (let g = 0; g < length; g++) putRoot(table, first + 4 * g, k * g, span * length);
  }
  return table;
}

/** exp(-πi·k²/n) for each `k` below `n`. */
export function chirp(n: number): Float32Array {
  const table = new Float32Array(2 * n);
  for (let k = 0, square = 0; k < n; square = (square + 2 * k++ + 1) % (2 * n))
    putRoot(table, k, square, 2 * n);
  return table;
}
