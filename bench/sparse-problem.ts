import type { CsrArrays } from '@isobit/graph';
import { seededRandom } from '@isobit/engine';

type Matrix = Required<Omit<CsrArrays, 'columnCount'>>;

/** Entries in rows and columns drawn at random, and a 4-vector for each column. */
export function randomProblem(rows: number, entries: number): { matrix: Matrix; x: Float32Array } {
  const random = seededRandom(1);
  const rowStarts = new Uint32Array(rows + 1);
  for (let entry = 0; entry < entries; entry++) rowStarts[1 + Math.floor(random() * rows)]++;
  for (let row = 0; row < rows; row++) rowStarts[row + 1] += rowStarts[row];
  const columns = new Uint32Array(entries).map(() => random() * rows);
  const weights = new Float32Array(entries).map(random);
  return { matrix: { rowStarts, columns, weights }, x: new Float32Array(4 * rows).map(random) };
}

export function plainProduct(
  { rowStarts, columns, weights }: Matrix,
  x: Float32Array,
  out: Float32Array,
): void {
  for (let row = 0; row < rowStarts.length - 1; row++) {
    let a = 0,
      b = 0,
      c = 0,
      d = 0;
    for (let entry = rowStarts[row], end = rowStarts[row + 1]; entry < end; entry++) {
      const first = 4 * columns[entry],
        weight = weights[entry];
      a += weight * x[first];
      b += weight * x[first + 1];
      c += weight * x[first + 2];
      d += weight * x[first + 3];
    }
    out[4 * row] = a;
    out[4 * row + 1] = b;
    out[4 * row + 2] = c;
    out[4 * row + 3] = d;
  }
}

export function checkProduct(actual: Float32Array, expected: Float32Array): void {
  const wrong = expected.findIndex((sum, k) => !(Math.abs(actual[k] - sum) <= 1e-6 * sum));
  if (wrong >= 0) throw new Error(`sum ${wrong} is ${actual[wrong]}, not ${expected[wrong]}`);
}
