/** Tiles in groups that only ever merge: a union-find. */
export class Groups {
  count: number;
  readonly #parents: Uint32Array;

  constructor(tiles: number) {
    this.count = tiles;
    this.#parents = new Uint32Array(tiles).map((_, tile) => tile);
  }

  rootOf(tile: number): number {
    const parents = this.#parents;
    let node = tile;
    while (parents[node] !== node) node = parents[node] = parents[parents[node]];
    return node;
  }

  areJoined(one: number, other: number): boolean {
    return this.rootOf(one) === this.rootOf(other);
  }

  join(one: number, other: number): void {
    const [a, b] = [this.rootOf(one), this.rootOf(other)];
    if (a !== b) this.count--;
    this.#parents[Math.max(a, b)] = Math.min(a, b);
  }

  /** For each tile, the rank of its group: the largest first, and then the one with the first tile. */
  ranks(): Uint32Array {
    const sizes = new Uint32Array(this.#parents.length);
    const roots: number[] = [];
    for (let tile = 0; tile < sizes.length; tile++)
      if (sizes[this.rootOf(tile)]++ === 0) roots.push(tile);
    const ranks = new Uint32Array(sizes.length);
    roots.sort((a, b) => sizes[b] - sizes[a]).forEach((root, rank) => (ranks[root] = rank));
    for (let tile = 0; tile < ranks.length; tile++) ranks[tile] = ranks[this.rootOf(tile)];
    return ranks;
  }
}
