/** Merges neighbours, always the pair whose merging would show least. */
import type { Blobs } from './blobs.ts';
import { NEIGHBOURS } from './evenness.ts';

/** Gives out numbers by their costs, least first. */
class Queue {
  readonly #costs: Float64Array;
  readonly #items: Int32Array;
  length = 0;

  constructor(room: number) {
    this.#costs = new Float64Array(room);
    this.#items = new Int32Array(room);
  }

  push(item: number, cost: number): void {
    this.#rise(this.length++, item, cost);
  }

  pop(): number {
    const costs = this.#costs;
    const items = this.#items;
    const first = items[0];
    const last = --this.length;
    let hole = 0;
    for (let child = 1; child < last; hole = child, child = 2 * child + 1) {
      if (child + 1 < last && costs[child + 1] < costs[child]) child++;
      costs[hole] = costs[child];
      items[hole] = items[child];
    }
    this.#rise(hole, items[last], costs[last]);
    return first;
  }

  #rise(hole: number, item: number, cost: number): void {
    const costs = this.#costs;
    const items = this.#items;
    for (; hole > 0 && costs[(hole - 1) >> 1] > cost; hole = (hole - 1) >> 1) {
      costs[hole] = costs[(hole - 1) >> 1];
      items[hole] = items[(hole - 1) >> 1];
    }
    costs[hole] = cost;
    items[hole] = item;
  }
}

/** Stops early if no blob has a neighbour left. */
function mergeNeighbours(blobs: Blobs, wanted: number): void {
  const { count } = blobs;
  const neighbours = blobs.neighbours();
  /** The blob that each has gone into, or itself. */
  const heirs = new Int32Array(count).map((_, k) => k);
  /** Each blob's best partner, and how many blobs were left when it was chosen or last grew. */
  const [partners, chosenAt, grownAt] = [0, 0, count].map((first) =>
    new Int32Array(count).fill(first),
  );
  const queue = new Queue(count);
  const found = new Int32Array(2 * NEIGHBOURS);
  const costs = new Float64Array(2 * NEIGHBOURS);
  let left = count;

  /** Gives `blob` the cheapest of its own neighbours and `other`'s, and queues it. */
  function choose(blob: number, other: number): void {
    let length = 0;
    for (let k = 0; k < (other === blob ? 1 : 2) * NEIGHBOURS; k++) {
      let next = neighbours[k < NEIGHBOURS ? NEIGHBOURS * blob + k : NEIGHBOURS * (other - 1) + k];
      if (next < 0) continue;
      while (heirs[next] !== next) next = heirs[next] = heirs[heirs[next]];
      let isNew = next !== blob;
      for (let j = 0; isNew && j < length; j++) isNew = found[j] !== next;
      if (!isNew) continue;
      const cost = blobs.cost(blob, next);
      let place = length++;
      for (; place > 0 && costs[place - 1] > cost; place--) {
        costs[place] = costs[place - 1];
        found[place] = found[place - 1];
      }
      costs[place] = cost;
      found[place] = next;
    }
    for (let k = 0; k < NEIGHBOURS; k++)
      neighbours[NEIGHBOURS * blob + k] = k < length ? found[k] : -1;
    partners[blob] = found[0];
    chosenAt[blob] = left;
    if (length > 0) queue.push(blob, costs[0]);
  }

  for (let blob = 0; blob < count; blob++) choose(blob, blob);
  while (left > wanted && queue.length > 0) {
    const blob = queue.pop();
    if (heirs[blob] !== blob) continue;
    const partner = partners[blob];
    const isCurrent = heirs[partner] === partner && grownAt[partner] >= chosenAt[blob];
    if (isCurrent) {
      blobs.absorb(blob, partner);
      heirs[partner] = blob;
      grownAt[blob] = --left;
    }
    choose(blob, isCurrent ? partner : blob);
  }
  blobs.keep((blob) => heirs[blob] === blob);
}

export function mergeDownTo(blobs: Blobs, wanted: number): void {
  while (blobs.count > wanted) mergeNeighbours(blobs, wanted);
}
