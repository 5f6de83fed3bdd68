/** The Kaiser–Bessel window that points are spread with. It and its transform are power series. */
import { times } from './lists.ts';
import { unitCircle } from './turns.ts';

export type Upsampling = 2 | 1.25;

export const [LEAST_WIDTH, MOST_WIDTH] = [2, 8];
/** Of each piece's polynomial: four of even degree, and four of odd. */
const COEFFICIENTS = 8;
const SERIES_TERMS = 36;

/** By width: how far the best shape lies below π·width·(1 - 1/2σ), and the error that it leaves on one axis. */
const TUNING: Record<Upsampling, { relief: readonly number[]; aliasing: readonly number[] }> = {
  2: {
    relief: [0.5, 0.4, 0.3, 0.3, 0.25, 0.25, 0.25],
    aliasing: [3.7e-2, 3.8e-3, 4.1e-4, 4.4e-5, 4.7e-6, 5.1e-7, 5.5e-8],
  },
  1.25: {
    relief: [0.6, 0.55, 0.45, 0.4, 0.35, 0.3, 0.3],
    aliasing: [1.1e-1, 2.1e-2, 4.6e-3, 1.1e-3, 2.7e-4, 6.6e-5, 1.6e-5],
  },
};

/** The relative l2 error on one axis, for a flat spectrum and exact arithmetic. */
export function aliasingOf(width: number, upsampling: Upsampling): number {
  return TUNING[upsampling].aliasing[width - LEAST_WIDTH];
}

/** I₀(√square). */
function bessel(square: number): number {
  let sum = 1;
  for (let k = SERIES_TERMS; k > 0; k--) sum = 1 + sum * (square / (4 * k * k));
  return sum;
}

/** 1/(2k + 1)! for each k. */
function sinhTerms(): Float64Array {
  const terms = new Float64Array(SERIES_TERMS).fill(1);
  for (let k = 1; k < SERIES_TERMS; k++) terms[k] = terms[k - 1] / (2 * k * (2 * k + 1));
  return terms;
}

/** sinh(√square) / √square. It runs once for each mode, so four terms share a step of the chain. */
function sinhOverRoot(square: number, terms: Float64Array): number {
  const second = square * square;
  const fourth = second * second;
  let sum = 0;
  for (let k = SERIES_TERMS - 4; k >= 0; k -= 4) {
    const four = terms[k] + terms[k + 1] * square + (terms[k + 2] + terms[k + 3] * square) * second;
    sum = sum * fourth + four;
  }
  return sum;
}

/** The polynomial through `curve` at the Chebyshev nodes of [-½, ½], lowest degree first. */
function fit(curve: (u: number) => number): number[] {
  const nodes = times(COEFFICIENTS, (k) => unitCircle((2 * k + 1) / (4 * COEFFICIENTS))[0] / 2);
  const differences = nodes.map(curve);
  for (let order = 1; order < COEFFICIENTS; order++) {
    for (let k = COEFFICIENTS - 1; k >= order; k--)
      differences[k] = (differences[k] - differences[k - 1]) / (nodes[k] - nodes[k - order]);
  }
  return differences.reduceRight(
    (polynomial, difference, k) =>
      polynomial.map((own, power) => (polynomial[power - 1] ?? difference) - nodes[k] * own),
    times(COEFFICIENTS, () => 0),
  );
}

export class Window {
  /** In cells. */
  readonly width: number;
  readonly #shapeSquared: number;
  readonly #height: number;
  readonly #sinhTerms = sinhTerms();

  constructor(width: number, upsampling: Upsampling) {
    const relief = TUNING[upsampling].relief[width - LEAST_WIDTH];
    const shape = Math.PI * width * (1 - 0.5 / upsampling) - relief;
    this.width = width;
    this.#shapeSquared = shape * shape;
    this.#height = bessel(this.#shapeSquared);
  }

  /** The weight at `distance` cells from a point, which is 1 at the point itself. */
  at(distance: number): number {
    const z = (2 * distance) / this.width;
    return Math.abs(z) > 1 ? 0 : bessel(this.#shapeSquared * (1 - z * z)) / this.#height;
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
    const table = new Float32Array(MOST_WIDTH * COEFFICIENTS);
    for (let piece = 0; 2 * piece < this.width; piece++) {
      const mirror = this.width - 1 - piece;
      fit((u) => this.at(u + (piece - mirror) / 2)).forEach((coefficient, power) => {
        const isOdd = power % 2 === 1;
        if (isOdd && piece === mirror) return;
        const place = (power >> 1) + (isOdd ? COEFFICIENTS / 2 : 0);
        table[piece * COEFFICIENTS + place] = coefficient;
        table[mirror * COEFFICIENTS + place] = isOdd ? -coefficient : coefficient;
      });
    }
    return table;
  }
}
