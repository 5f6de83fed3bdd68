/**
 * The window that points are spread with. Its transform over the band is that of a Kaiser–Bessel
 * window, which is a power series. Its weights are fitted to that transform, which leaves the worst
 * mode about a third of the error that Kaiser–Bessel's own weights do.
 */
import { variants } from '@isobit/ir';
import { leastSquares } from './least-squares.ts';
import { times } from './lists.ts';
import { floatsOf, type Precision } from './precision.ts';
import { unitCircle } from './turns.ts';

export type Upsampling = 1.25 | 1.5 | 2 | 2.25 | 2.5 | 3;

export const UPSAMPLINGS: readonly Upsampling[] = [1.25, 1.5, 2, 2.25, 2.5, 3];
export const LEAST_WIDTH = 2;
export const MOST_WIDTHS = { single: 8, double: 16 };

/** The widest window that shares its kernels with one of this width. */
export const roomFor = (width: number): number => Math.max(width + (width % 2), MOST_WIDTHS.single);

/** In each piece's polynomial, the terms of even degree. There are as many of odd degree. */
export const termsFor = (room: number): number => (room > 14 ? 7 : Math.min(room / 2, 6));

/** The quads that hold each half of a polynomial. */
export const quadsFor = (room: number): number => Math.ceil(termsFor(room) / 4);

/** By width: how far the best shape lies below π·width·(1 - 1/2σ), and the `aliasing` that it leaves. */
const TUNING: Record<Upsampling, { relief: readonly number[]; aliasing: readonly number[] }> = {
  1.25: {
    relief: [0.5, 0.65, 0.6, 0.8, 0.8, 0.5, 0.55, 0.5, 0.45, 0.4, 0.4, 0.35, 0.35, 1.2, 1.15],
    aliasing: [
      2.7e-1, 4.7e-2, 1.0e-2, 1.9e-3, 5.3e-4, 1.3e-4, 2.5e-5, 7.6e-6, 1.9e-6, 4.7e-7, 1.2e-7,
      3.1e-8, 7.8e-9, 1.9e-9, 4.4e-10,
    ],
  },
  1.5: {
    relief: [-0.15, 0.6, 0.55, 0.75, 0.65, 0.5, 0.5, 0.45, 0.45, 0.4, 0.35, 0.35, 1.2, 1.1, 1.05],
    aliasing: [
      1.7e-1, 2.0e-2, 2.7e-3, 4.1e-4, 6.5e-5, 9.0e-6, 1.5e-6, 2.6e-7, 4.3e-8, 7.5e-9, 1.3e-9,
      2.3e-10, 3.5e-11, 5.5e-12, 9.1e-13,
    ],
  },
  2: {
    relief: [-0.7, 0.75, 0.85, 0.8, 0.65, 0.55, 0.45, 0.45, 0.4, 0.35, 0.35, 0.3, 1.15, 1.1, 0.3],
    aliasing: [
      8.5e-2, 6.4e-3, 4.9e-4, 4.8e-5, 5.3e-6, 6.2e-7, 7.5e-8, 8.7e-9, 9.5e-10, 1.0e-10, 1.2e-11,
      1.3e-12, 1.5e-13, 1.8e-14, 5e-15,
    ],
  },
  2.25: {
    relief: [-0.85, 0.8, 1, 0.9, 0.75, 0.65, 0.55, 0.5, 0.4, 0.4, 0.35, 0.35, 0.35, 0.45, 1.05],
    aliasing: [
      6.6e-2, 4.3e-3, 2.9e-4, 2.3e-5, 2.3e-6, 2.6e-7, 3e-8, 3.0e-9, 2.9e-10, 3.0e-11, 2.9e-12,
      2.9e-13, 3.3e-14, 5e-15, 4e-15,
    ],
  },
  2.5: {
    relief: [-0.9, 0.9, 1.2, 1, 0.9, 0.75, 0.65, 0.55, 0.5, 0.45, 0.4, 0.35, 0.4, 0.4, 1],
    aliasing: [
      5.3e-2, 3.0e-3, 1.8e-4, 1.2e-5, 1.1e-6, 1.2e-7, 1.5e-8, 1.1e-9, 1.0e-10, 9.8e-12, 9.0e-13,
      8.4e-14, 1.1e-14, 4e-15, 4e-15,
    ],
  },
  3: {
    relief: [-0.95, 1.05, 1.45, 1.15, 1.15, 0.9, 0.9, 0.8, 0.7, 0.65, 0.6, 0.55, 0.55, 1.2, 0.8],
    aliasing: [
      3.6e-2, 1.7e-3, 8.0e-5, 4.0e-6, 3.3e-7, 3.6e-8, 3e-9, 2.2e-10, 1.6e-11, 1.4e-12, 1.2e-13,
      1.1e-14, 4e-15, 4e-15, 4e-15,
    ],
  },
};

/** I₀(√square). */
function bessel(square: number, terms: number): number {
  let sum = 1;
  for (let k = terms; k > 0; k--) sum = 1 + sum * (square / (4 * k * k));
  return sum;
}

/** 1/(2k + 1)! for each k. */
const sinhTerms = variants((count: number): Float64Array => {
  const terms = new Float64Array(count).fill(1);
  for (let k = 1; k < count; k++) terms[k] = terms[k - 1] / (2 * k * (2 * k + 1));
  return terms;
});

/** sinh(√square) / √square. It runs once for each mode, so four terms share a step of the chain. */
function sinhOverRoot(square: number, terms: Float64Array): number {
  const second = square * square;
  const fourth = second * second;
  let sum = 0;
  for (let k = terms.length - 4; k >= 0; k -= 4) {
    const four = terms[k] + terms[k + 1] * square + (terms[k + 2] + terms[k + 3] * square) * second;
    sum = sum * fourth + four;
  }
  return sum;
}

/** The Chebyshev nodes of [-1, 1], falling. */
const nodesOf = (count: number): number[] =>
  times(count, (k) => unitCircle((2 * k + 1) / (4 * count))[0]);

/** The polynomial through these values at `nodes`, lowest degree first. */
function polynomialThrough(nodes: readonly number[], values: readonly number[]): number[] {
  const differences = [...values];
  for (let order = 1; order < nodes.length; order++) {
    for (let k = nodes.length - 1; k >= order; k--)
      differences[k] = (differences[k] - differences[k - 1]) / (nodes[k] - nodes[k - order]);
  }
  return differences.reduceRight(
    (polynomial, difference, k) =>
      polynomial.map((own, power) => (polynomial[power - 1] ?? difference) - nodes[k] * own),
    nodes.map(() => 0),
  );
}

export class Window {
  /** In cells. */
  readonly width: number;
  readonly upsampling: Upsampling;
  /** Of the transform that it is for. */
  readonly precision: Precision;
  /** On one axis and but for the rounding of doubles, the largest relative error of any mode at any point. */
  readonly aliasing: number;
  readonly #shapeSquared: number;
  readonly #height: number;
  readonly #sinhTerms: Float64Array;
  #pieces?: number[][];

  constructor(width: number, upsampling: Upsampling, precision: Precision = 'single') {
    const { relief, aliasing } = TUNING[upsampling];
    const shape = Math.PI * width * (1 - 0.5 / upsampling) - relief[width - LEAST_WIDTH];
    this.width = width;
    this.upsampling = upsampling;
    this.aliasing = aliasing[width - LEAST_WIDTH];
    this.#shapeSquared = shape * shape;
    this.precision = precision;
    this.#sinhTerms = sinhTerms(width > MOST_WIDTHS.single ? 56 : 36);
    this.#height = bessel(this.#shapeSquared, this.#sinhTerms.length);
  }

  /** The weight at `distance` cells from a point, which is about 1 at the point itself. */
  at(distance: number): number {
    const piece = Math.ceil(distance + this.width / 2) - 1;
    const offset = distance - piece + (this.width - 1) / 2;
    return (this.#fitted()[piece] ?? []).reduceRight((sum, own) => sum * offset + own, 0);
  }

  /** The Fourier transform at `frequency` radians per cell. */
  transform(frequency: number): number {
    const half = (frequency * this.width) / 2;
    return (
      (this.width * sinhOverRoot(this.#shapeSquared - half * half, this.#sinhTerms)) / this.#height
    );
  }

  /**
   * For each one-cell piece, the coefficients of even degree and then those of odd degree, in the
   * offset from the piece's middle. Opposite pieces are exact mirror images, and those past the
   * width are zero.
   */
  polynomials(): Float32Array {
    const room = roomFor(this.width);
    const places = 8 * quadsFor(room);
    const table = new (floatsOf(this.precision).Holder)(room * places);
    for (let piece = 0; 2 * piece < this.width; piece++) {
      const mirror = this.width - 1 - piece;
      this.#fitted()[piece].forEach((coefficient, power) => {
        const isOdd = power % 2 === 1;
        if (isOdd && piece === mirror) return;
        const place = (power >> 1) + (isOdd ? places / 2 : 0);
        table[piece * places + place] = coefficient;
        table[mirror * places + place] = isOdd ? -coefficient : coefficient;
      });
    }
    return table;
  }

  /** Each piece's polynomial. Least squares at Chebyshev's frequencies comes close to minimax. */
  #fitted(): number[][] {
    if (this.#pieces) return this.#pieces;
    const { width, upsampling } = this;
    const room = roomFor(width);
    const frequencies = 2 * room;
    const turnsPerCell = nodesOf(2 * frequencies)
      .slice(0, frequencies)
      .map((node) => node / (2 * upsampling));
    const corrected = (distance: number): number[] =>
      turnsPerCell.flatMap((turns) =>
        unitCircle(turns * distance).map((part) => part / this.transform(2 * Math.PI * turns)),
      );
    const solve = leastSquares(times(width, (piece) => corrected(piece - (width - 1) / 2)));
    const offsets = nodesOf(2 * termsFor(room)).map((node) => node / 2);
    const weights = offsets.map((offset) =>
      solve(turnsPerCell.flatMap((turns) => unitCircle(-turns * offset))),
    );
    // A wide fit rounds differently on each side, and only whole solutions cancel their errors.
    if (width > MOST_WIDTHS.single)
      for (let k = 0; 2 * k < offsets.length; k++)
        weights[offsets.length - 1 - k] = weights[k].toReversed();
    return (this.#pieces = times(width, (piece) =>
      polynomialThrough(
        offsets,
        weights.map((all) => all[piece]),
      ),
    ));
  }
}
