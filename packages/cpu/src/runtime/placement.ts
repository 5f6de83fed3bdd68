import type { Machine } from './machine.ts';
import type { Submission } from './submission.ts';

/** Below this, the trip to a worker and back takes longer than the work. */
const TINY_STEPS = 600_000;
/** Below this, starting workers takes longer than the work. */
const SMALL_STEPS = 60_000_000;
/** Below this, waiting for workers that are already starting does. */
const BRIEF_STEPS = 5_000_000;
/** Work that is proven to be below this cannot hold up the caller's thread for long. */
const SAFE_STEPS = 300_000_000;
/** Workers start once the caller's thread has worked about as long as that takes. */
const PATIENCE_MS = 40;
/** Workers would end a batch as short as this no sooner, so only the time past it counts in full. */
const TRIP_MS = 0.5;

/** `trial` is the caller's thread for a limited time, and after that the workers. */
export type Place = 'here' | 'trial' | 'workers';

/** Decides whether a batch runs on the caller's thread or on the workers. */
export class Placement {
  readonly #machine: Machine;
  readonly #avoidsWorkers: boolean;
  #spentHere = 0;

  constructor(machine: Machine, avoidsWorkers: boolean) {
    this.#machine = machine;
    this.#avoidsWorkers = avoidsWorkers;
  }

  choose(work: Submission): Place {
    const machine = this.#machine;
    if (!machine.mayStartWorkers) return 'here';
    if (!machine.isShared || !machine.isIdle) return 'workers';
    const { steps } = work;
    const isTiny = steps < TINY_STEPS && !work.isOpen;
    const isPatient =
      this.#avoidsWorkers &&
      !machine.hasWorkersReady &&
      steps <= (machine.hasWorkers ? BRIEF_STEPS : SMALL_STEPS) &&
      this.#spentHere < PATIENCE_MS;
    if ((isTiny || isPatient) && work.mostSteps <= SAFE_STEPS) return 'here';
    return isPatient ? 'trial' : 'workers';
  }

  noteTimeHere(milliseconds: number): void {
    this.#spentHere += Math.max(milliseconds - TRIP_MS, milliseconds / 8);
  }
}
