import { seededRandom } from '@isobit/engine';
import type { Pass } from '../grid/passes.ts';
import { identityOrder } from '../space/kd-tree.ts';
import { partnersOf, type Clusters } from './partners.ts';

/** When there are this many clusters, they are halved to make room for more. */
const MOST_CLUSTERS = 1 << 18;

/** Clusters vectors by merging: each starts alone, and the cheapest pairs join, round after round. */
export class Palette {
  /** The cluster of each vector so far. */
  readonly labels: Uint32Array;
  readonly width: number;
  readonly #pass: Pass;
  readonly #random: () => number;
  readonly #means: Float32Array;
  readonly #sizes: Float32Array;
  #count = 0;
  #added = 0;

  constructor(pass: Pass, dimensions: number, total: number, seed = 0) {
    this.labels = new Uint32Array(total);
    this.width = 4 * Math.ceil(dimensions / 4);
    this.#pass = pass;
    this.#random = seededRandom(seed);
    this.#sizes = new Float32Array(Math.min(total, MOST_CLUSTERS));
    this.#means = new Float32Array(this.width * this.#sizes.length);
  }

  get clusters(): Clusters {
    const { width } = this;
    const sizes = this.#sizes.subarray(0, this.#count);
    return { width, means: this.#means.subarray(0, width * this.#count), sizes };
  }

  /** Takes the floats from `start` to `end` of each row. */
  async add(rows: Float32Array, stride: number, start: number, end: number): Promise<void> {
    for (let row = 0; row < rows.length; row += stride) {
      if (this.#count === MOST_CLUSTERS) await this.reduceTo(MOST_CLUSTERS / 2);
      this.#means.set(rows.subarray(row + start, row + end), this.width * this.#count);
      this.#sizes[this.#count] = 1;
      this.labels[this.#added++] = this.#count++;
    }
  }

  async reduceTo(wanted: number): Promise<void> {
    while (this.#count > wanted) {
      const { partners, costs } = await partnersOf(this.#pass, this.clusters, this.#random);
      this.#renumber(this.#mergeCheapest(partners, costs, this.#count - wanted));
    }
  }

  /** Gives the cluster that each has gone into, which is never a later one. */
  #mergeCheapest(partners: Uint32Array, costs: Float32Array, excess: number): Uint32Array {
    const count = this.#count;
    // Dearer pairs wait for a round in which they may find better partners.
    const limit = costs.toSorted()[Math.floor(Math.min(count / 2, excess + count / 16))];
    const cheap = identityOrder(count).filter((k) => costs[k] <= limit);
    const heirs = identityOrder(count);
    const heirOf = (k: number): number => {
      while (heirs[k] !== k) k = heirs[k] = heirs[heirs[k]];
      return k;
    };
    let merged = 0;
    for (const cluster of cheap.sort((a, b) => costs[a] - costs[b] || a - b)) {
      const [own, other] = [heirOf(cluster), heirOf(partners[cluster])];
      if (own === other || (merged > 0 && this.#costOf(own, other) > limit)) continue;
      this.#merge(Math.min(own, other), Math.max(own, other));
      heirs[Math.max(own, other)] = Math.min(own, other);
      if (++merged === excess) break;
    }
    return heirs;
  }

  #costOf(a: number, b: number): number {
    const [means, sizes, width] = [this.#means, this.#sizes, this.width];
    let squares = 0;
    for (let k = 0; k < width; k++) {
      const apart = means[width * a + k] - means[width * b + k];
      squares += apart * apart;
    }
    return (squares * sizes[a] * sizes[b]) / (sizes[a] + sizes[b]);
  }

  #merge(into: number, from: number): void {
    const [means, sizes, width] = [this.#means, this.#sizes, this.width];
    sizes[into] += sizes[from];
    const share = sizes[from] / sizes[into];
    for (let k = 0; k < width; k++)
      means[width * into + k] += share * (means[width * from + k] - means[width * into + k]);
  }

  #renumber(heirs: Uint32Array): void {
    const { width, labels } = this;
    const numbers = new Uint32Array(heirs.length);
    this.#count = 0;
    heirs.forEach((heir, cluster) => {
      if (heir !== cluster) return void (numbers[cluster] = numbers[heir]);
      this.#means.copyWithin(width * this.#count, width * cluster, width * (cluster + 1));
      this.#sizes[this.#count] = this.#sizes[cluster];
      numbers[cluster] = this.#count++;
    });
    for (let k = 0; k < this.#added; k++) labels[k] = numbers[labels[k]];
  }
}
