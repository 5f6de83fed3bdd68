/** What outlives a reload. A browser may refuse to keep it, and then it lasts as long as the page. */
export class Stored {
  readonly #storage: () => Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>;
  readonly #refused = new Map<string, unknown>();

  constructor(storage = (): Pick<Storage, 'getItem' | 'setItem' | 'removeItem'> => localStorage) {
    this.#storage = storage;
  }

  /** Whether a reload would lose something. */
  get isAtRisk(): boolean {
    return [...this.#refused.values()].some((value) => value !== undefined);
  }

  read<T>(key: string): T | undefined {
    if (this.#refused.has(key)) return this.#refused.get(key) as T;
    try {
      return JSON.parse(this.#storage().getItem(`isobit/${key}`)!) ?? undefined;
    } catch {
      return undefined;
    }
  }

  /** `undefined` removes it. */
  write(key: string, value: unknown): void {
    try {
      if (value === undefined) this.#storage().removeItem(`isobit/${key}`);
      else this.#storage().setItem(`isobit/${key}`, JSON.stringify(value));
      this.#refused.delete(key);
    } catch {
      this.#refused.set(key, value);
    }
  }
}
