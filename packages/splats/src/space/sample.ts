import { seededRandom } from '@isobit/engine';
import { readAll } from '../edit/rewrite.ts';
import type { SplatFile } from '../files/splat-file.ts';

const LEAST_SAMPLE = 1 << 14;
const MOST_SPLATS_EACH = 512;
/** A point has x, y, z and the logarithm of the splat's longest axis. */
export const POINT = 4;
export const LONGEST = 3;

/** Splats from all through a file: one from each run of them. A small file gives all that it has. */
export class Sample {
  /** How many splats each point stands for. */
  readonly weight: number;
  readonly #file: SplatFile;
  readonly #random: () => number;
  readonly #points: Float32Array;
  #count = 0;
  #seen = 0;
  #next = 0;

  constructor(file: SplatFile, seed = 0) {
    this.weight = Math.min(Math.ceil(file.count / LEAST_SAMPLE), MOST_SPLATS_EACH) || 1;
    this.#file = file;
    this.#random = seededRandom(seed);
    this.#points = new Float32Array(POINT * Math.ceil(file.count / this.weight));
  }

  static async of(file: SplatFile, signal?: AbortSignal): Promise<Sample> {
    const sample = new Sample(file);
    for await (const rows of readAll(file, signal)) sample.add(rows);
    return sample;
  }

  get count(): number {
    return this.#count;
  }

  get points(): Float32Array {
    return this.#points.subarray(0, POINT * this.#count);
  }

  /** Takes the file's next chunk. */
  add(rows: Float32Array): void {
    const { stride, position, scale } = this.#file.layout;
    const first = this.#seen;
    this.#seen += rows.length / stride;
    while (this.#next < this.#seen) {
      const row = (this.#next - first) * stride;
      const longest = Math.max(rows[row + scale], rows[row + scale + 1], rows[row + scale + 2]);
      const centre = rows[row + position] + rows[row + position + 1] + rows[row + position + 2];
      if (Number.isFinite(centre) && longest < Infinity) {
        const to = POINT * this.#count++;
        for (let k = 0; k < 3; k++) this.#points[to + k] = rows[row + position + k];
        this.#points[to + LONGEST] = longest;
      }
      const run = Math.floor(this.#next / this.weight) + 1;
      this.#next = Math.floor((run + this.#random()) * this.weight);
    }
  }

  /** The values in one column under which these shares of the points lie. */
  quantiles(column: number, ...shares: number[]): number[] {
    const sorted = new Float32Array(this.#count);
    for (let k = 0; k < sorted.length; k++) sorted[k] = this.#points[POINT * k + column];
    sorted.sort();
    return shares.map((share) => sorted[Math.round(share * (sorted.length - 1))]);
  }
}
