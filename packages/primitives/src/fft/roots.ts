/** Tables of roots of unity, from arithmetic that every JavaScript engine rounds alike. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import { construct, input, kernel, output, select, u32, uniform, variants } from '@isobit/ir';
import type { Floats } from '../precision.ts';

const TAYLOR_TERMS = 8;

/** Stores exp(-2πi·k/n) as element `at`. `k` is a whole number below `n`. */
function putRoot(table: Float32Array | Float64Array, at: number, k: number, n: number): void {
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
export function rootsOfUnity(n: number, { Holder }: Floats): Float32Array {
  const table = new Holder(2 * n);
  for (let k = 0; k < n; k++) putRoot(table, k, k, n);
  return table;
}

const FINE_BITS = 11;
const LEAST_SHARED_OUT = 1 << 16;
/** Far above the rounding of a product of roots, and far below any part of a root but zero. */
const ROUNDING = 1e-12;

const cleaned = (part: number): number => (Math.abs(part) < ROUNDING ? 0 : part);

/** A product from these two small tables of doubles is several times quicker than a series. */
function factorTables(n: number): Record<'fine' | 'coarse', Float64Array> {
  const fine = new Float64Array(2 * Math.min(n, 1 << FINE_BITS));
  const coarse = new Float64Array(2 * (((n - 1) >> FINE_BITS) + 1));
  for (let k = 0; 2 * k < fine.length; k++) putRoot(fine, k, k, n);
  for (let k = 0; 2 * k < coarse.length; k++) putRoot(coarse, k, k << FINE_BITS, n);
  return { fine, coarse };
}

const multiplyRoots = variants((complex: 'f32x2') =>
  kernel(
    `fftTwiddles${complex}`,
    {
      length: uniform(u32),
      fine: input('f64x2'),
      coarse: input('f64x2'),
      table: output(complex, { slot: 4 }),
    },
    ({ length, fine, coarse, table }, index) => {
      const [quad, g] = [index.div(length), index.rem(length)];
      for (let lane = 0; lane < 4; lane++) {
        const power = quad.mul(4).add(lane).mul(g);
        const [a, b] = [coarse.at(power.shr(FINE_BITS)), fine.at(power.and((1 << FINE_BITS) - 1))];
        const root = construct('f64x2', [
          a.x.mul(b.x).sub(a.y.mul(b.y)),
          a.x.mul(b.y).add(a.y.mul(b.x)),
        ]);
        table.set(select(root.abs().lt(ROUNDING), 0, root).to(complex), lane);
      }
    },
  ),
);

/** exp(-2πi·k·g / (span·length)), ordered as [k / 4][g][k % 4] so that four lines read it in one run. */
export function sweepTwiddles(
  engine: Engine,
  span: number,
  length: number,
  floats: Floats,
): DeviceBuffer<'f32x2'> {
  const { fine, coarse } = factorTables(span * length);
  // The CPU's threads fill a long table sooner than the host, but a GPU has no doubles of its own.
  if (span * length < LEAST_SHARED_OUT || !engine.info.features.includes('tasks'))
    return engine.buffer(twiddlesOnHost(span, length, fine, coarse, floats), floats.complex);
  return engine.scope(() => {
    const factors = { fine: engine.buffer(fine, 'f64x2'), coarse: engine.buffer(coarse, 'f64x2') };
    return engine.run(multiplyRoots(floats.complex), Math.ceil(span / 4) * length, {
      length,
      ...factors,
    }).table;
  });
}

function twiddlesOnHost(
  span: number,
  length: number,
  fine: Float64Array,
  coarse: Float64Array,
  { Holder }: Floats,
): Float32Array {
  const table = new Holder(8 * Math.ceil(span / 4) * length);
  for (let k = 0; k < span; k++) {
    const first = (k >> 2) * 4 * length + (k & 3);
    for (let g = 0; g < length; g++) {
      const high = 2 * ((k * g) >> FINE_BITS);
      const low = 2 * ((k * g) & ((1 << FINE_BITS) - 1));
      const at = 2 * (first + 4 * g);
      table[at] = cleaned(coarse[high] * fine[low] - coarse[high + 1] * fine[low + 1]);
      table[at + 1] = cleaned(coarse[high] * fine[low + 1] + coarse[high + 1] * fine[low]);
    }
  }
  return table;
}

/** exp(-πi·k²/n) for each `k` below `n`. */
export function chirp(n: number, { Holder }: Floats): Float32Array {
  const table = new Holder(2 * n);
  for (let k = 0, square = 0; k < n; square = (square + 2 * k++ + 1) % (2 * n))
    putRoot(table, k, square, 2 * n);
  return table;
}
