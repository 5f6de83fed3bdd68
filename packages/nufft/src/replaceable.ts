import { InputError } from '@isobit/ir';

/** Holds the latest of some resources that take time to make, and disposes of the others. */
export class Replaceable<T extends { dispose(): void }> {
  #current: T;
  #asked = 0;
  #answered = 0;
  #isDisposed = false;

  constructor(first: T) {
    this.#current = first;
  }

  get current(): T {
    return this.#current;
  }

  /** If `make` fails, nothing changes. Of calls that overlap, the one that was made last wins. */
  async replace(make: () => Promise<T>): Promise<void> {
    this.#checkUsable();
    const turn = ++this.#asked;
    let spare = await make();
    if (turn > this.#answered && !this.#isDisposed)
      [this.#current, spare, this.#answered] = [spare, this.#current, turn];
    spare.dispose();
    this.#checkUsable();
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#current.dispose();
  }

  #checkUsable(): void {
    if (this.#isDisposed) throw new InputError('this plan has been disposed of');
  }
}
