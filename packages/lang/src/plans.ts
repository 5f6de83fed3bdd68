/**
 * What one attempt at building a kernel learns for the next: which loops are loops in the kernel,
 * which variables they carry, and what types those need.
 */

/** A place in the source, as reached through one chain of calls. */
export class Site {
  readonly #children = new Map<string, Site>();
  #visits = 0;
  #attempt = -1;
  #plans: Map<number, object> | undefined;
  #generation = -1;
  /** For a loop: how it is built, once running it as JavaScript has been given up. */
  mode: 'rolled' | 'unrolled' | undefined;
  /** For a loop that is `unrolled`: why it could not be rolled. */
  failure: unknown;
  /** For a call: what it gave on each visit, so that a second attempt does not repeat its effects. */
  calls: { inputs: readonly unknown[]; result: unknown }[] | undefined;

  child(key: string): Site {
    let child = this.#children.get(key);
    if (!child) this.#children.set(key, (child = new Site()));
    return child;
  }

  /** Counts from zero in each attempt. */
  nextVisit(attempt: number): number {
    if (this.#attempt !== attempt) [this.#attempt, this.#visits] = [attempt, 0];
    return this.#visits++;
  }

  plan<P extends object>(visit: number, generation: number, create?: () => P): P | undefined {
    if (this.#generation !== generation) [this.#generation, this.#plans] = [generation, undefined];
    let plan = this.#plans?.get(visit) as P | undefined;
    if (!plan && create) (this.#plans ??= new Map()).set(visit, (plan = create()));
    return plan;
  }
}

/** Something that a loop changes, and which must so be in a variable before the loop starts. */
export interface Carried {
  prepare(): void;
}

export interface LoopPlan {
  readonly carried: Set<Carried>;
  /** Its body changes its bound, or its counter is no integer. */
  isUncounted?: boolean;
}
