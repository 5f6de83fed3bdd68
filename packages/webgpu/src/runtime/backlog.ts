/** Keeps calls in order while the earliest of them waits for its pipelines. */
export class Backlog {
  #last: Promise<unknown> | undefined;

  get isEmpty(): boolean {
    return this.#last === undefined;
  }

  /** Holds back later calls until `ready`, which must not reject. */
  waitFor(ready: Promise<unknown>): void {
    const last = (this.#last = Promise.all([this.#last, ready]).then(() => {
      if (this.#last === last) this.#last = undefined;
    }));
  }

  /** Makes a call that does not throw, at once if nothing is held back. */
  add(call: () => void): void {
    if (this.#last) this.waitFor(this.#last.then(call));
    else call();
  }
}
