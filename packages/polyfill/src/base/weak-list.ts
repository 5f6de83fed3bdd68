/** A set that does not keep its items alive, and unlike a `WeakSet` can list them. */
export class WeakList<T extends object> {
  readonly #refs = new Set<WeakRef<T>>();
  readonly #refOf = new WeakMap<T, WeakRef<T>>();
  readonly #collected = new FinalizationRegistry((ref: WeakRef<T>) => this.#refs.delete(ref));

  add(item: T): void {
    if (!this.#refOf.has(item)) {
      this.#refOf.set(item, new WeakRef(item));
      this.#collected.register(item, this.#refOf.get(item)!);
    }
    this.#refs.add(this.#refOf.get(item)!);
  }

  delete(item: T): void {
    this.#refs.delete(this.#refOf.get(item)!);
  }

  [Symbol.iterator](): Iterator<T> {
    return [...this.#refs].flatMap((ref) => ref.deref() ?? []).values();
  }
}
