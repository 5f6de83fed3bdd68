import type { Machine } from './machine.ts';
import type { Job } from './plan.ts';

/** Below this, the trip to a worker and back takes longer than the work. */
const TINY_STEPS = 600_000;
/** Below this, starting workers takes longer than the work. */
const SMALL_STEPS = 60_000_000;
/** Workers start once the caller's thread has worked about as long as that takes. */
const PATIENCE_MS = 40;

/** Decides whether a batch runs on the caller's thread or on the workers. */
export class Placement {
  readonly #machine: Machine;
  readonly #avoidsWorkers: boolean;
  #spentHere = 0;

  constructor(machine: Machine, avoidsWorkers: boolean) {
    this.#machine = machine;
    this.#avoidsWorkers = avoidsWorkers;
  }

  choose(jobs: readonly Job[]): 'here' | 'workers' {
    const machine = this.#machine;
    if (!machine.isShared || !machine.isIdle) return 'workers';
    const steps = jobs.reduce((total, job) => total + job.steps, 0);
    if (steps < TINY_STEPS && !jobs.some(({ isOpen }) => isOpen)) return 'here';
    if (!this.#avoidsWorkers || machine.hasWorkersReady || steps > SMALL_STEPS) return 'workers';
    return this.#spentHere < PATIENCE_MS ? 'here' : 'workers';
  }

  noteTimeHere(milliseconds: number): void {
    this.#spentHere += milliseconds;
  }
}
