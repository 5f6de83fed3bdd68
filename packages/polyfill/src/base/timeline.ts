/** It gives a promise if what follows must wait for it. */
export type Step = () => Promise<void> | void;

/** Takes a device's steps in order: at once, unless one of them has to read something back first. */
export class Timeline {
  readonly #onFailure: (error: unknown) => void;
  #waiting: Step[] | undefined;

  constructor(onFailure: (error: unknown) => void) {
    this.#onFailure = onFailure;
  }

  /** If so, a step that is added now must keep its own copy of the caller's data. */
  get isWaiting(): boolean {
    return this.#waiting !== undefined;
  }

  add(step: Step): void {
    if (this.#waiting) return void this.#waiting.push(step);
    const wait = this.#take(step);
    if (wait) void this.#resumeAfter(wait);
  }

  /** Starts something in its turn. Later steps do not wait for it. */
  ask<T>(start: () => Promise<T>): Promise<T> {
    return new Promise((resolve) => this.add(() => resolve((async () => start())())));
  }

  #take(step: Step): Promise<void> | void {
    try {
      return step()?.catch(this.#onFailure);
    } catch (error) {
      this.#onFailure(error);
    }
  }

  async #resumeAfter(first: Promise<void>): Promise<void> {
    const waiting: Step[] = (this.#waiting = []);
    await first;
    while (waiting.length > 0) {
      for (const step of waiting.splice(0)) {
        const wait = this.#take(step);
        // An await between two steps would let the engine send them off apart.
        if (wait) await wait;
      }
    }
    this.#waiting = undefined;
  }
}
