/** Pieces of free memory by size. No operation slows down with the number of pieces of one size. */
export class BestFit<T> {
  readonly #sizeOf: (piece: T) => number;
  /** Ascending. There are few, since n distinct sizes take n²/2 units of memory. */
  readonly #sizes: number[] = [];
  readonly #pieces = new Map<number, T[]>();
  readonly #positions = new Map<T, number>();

  constructor(sizeOf: (piece: T) => number) {
    this.#sizeOf = sizeOf;
  }

  add(piece: T): void {
    const size = this.#sizeOf(piece);
    if (!this.#pieces.has(size)) {
      this.#pieces.set(size, []);
      this.#sizes.splice(this.#rankOf(size), 0, size);
    }
    this.#positions.set(piece, this.#pieces.get(size)!.push(piece) - 1);
  }

  delete(piece: T): void {
    const size = this.#sizeOf(piece);
    const pieces = this.#pieces.get(size)!;
    const [position, last] = [this.#positions.get(piece)!, pieces.pop()!];
    this.#positions.delete(piece);
    if (last !== piece) this.#positions.set((pieces[position] = last), position);
    if (pieces.length > 0) return;
    this.#pieces.delete(size);
    this.#sizes.splice(this.#rankOf(size), 1);
  }

  /** Removes the smallest that fits. Of equals it is the latest, which is likeliest to be cached. */
  take(least: number, most = Infinity): T | undefined {
    const size = this.#sizes[this.#rankOf(least)];
    if (size === undefined || size > most) return undefined;
    const piece = this.#pieces.get(size)!.at(-1)!;
    this.delete(piece);
    return piece;
  }

  /** How many sizes are below this one. */
  #rankOf(size: number): number {
    let [low, high] = [0, this.#sizes.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#sizes[middle] < size) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
