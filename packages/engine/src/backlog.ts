import type { Allocation, Command } from '@isobit/ir';

/** Work that must look at results before it can go on. What is queued after it waits for it. */
export interface DeferredCommand {
  readonly kind: 'deferred';
  readonly allocations: readonly Allocation[];
  readonly uniforms: Uint32Array;
  run(allocations: readonly Allocation[], uniforms: Uint32Array): Promise<void>;
}

export type QueuedCommand = Command | DeferredCommand;

/** Keeps calls to a device in order while some of them take time. */
export class Backlog {
  readonly #onFailure: (error: unknown) => void;
  #calls: (() => Promise<void> | void)[] | undefined;

  constructor(onFailure: (error: unknown) => void) {
    this.#onFailure = onFailure;
  }

  get isWaiting(): boolean {
    return this.#calls !== undefined;
  }

  /** Makes a call now, or once all that came before it are done. */
  inTurn(call: () => void): void {
    if (this.#calls) this.#calls.push(call);
    else call();
  }

  /** The same for a call that gives a promise, which later calls need not wait for. */
  askInTurn<T>(call: () => Promise<T>): Promise<T> {
    if (!this.#calls) return call();
    return new Promise((resolve) => this.inTurn(() => resolve((async () => call())())));
  }

  /** Holds back later calls until this one's promise settles. */
  waitFor(call: () => Promise<void>): void {
    if (this.#calls) return void this.#calls.push(call);
    const calls = (this.#calls = [call] as (() => Promise<void> | void)[]);
    void (async () => {
      while (calls.length > 0) {
        for (const next of calls.splice(0)) {
          try {
            await next();
          } catch (error) {
            this.#onFailure(error);
          }
        }
      }
      this.#calls = undefined;
    })();
  }
}
