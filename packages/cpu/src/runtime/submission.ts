import type { Command } from '@isobit/ir';
import { HEADER, RECORD } from '../worker/protocol.ts';
import type { Block } from './heap.ts';
import type { ModuleCache } from './module-cache.ts';
import { blocksWrittenBy, jobOf, planOf, type Job, type Plan } from './plan.ts';

/** Planning again lets a kernel that has become hot take its optimised code. */
const MOST_RUNS_PER_PLAN = 64;

/** For a kernel that is known to end, which a proof would take for endless if it has an open loop. */
const MOST_UNDERESTIMATE = 100;

/**
 * Commands as jobs. A recorded program submits the same ones many times, with only their uniforms
 * changed, and so it repeats none of the estimating and planning.
 */
export class Submission {
  readonly #commands: readonly Command[];
  readonly #cache: ModuleCache;
  readonly #jobs: Job[];
  /** By the number of threads. */
  readonly #plans = new Map<number, Plan>();
  #steps: number | undefined;
  #mostSteps: number | undefined;
  #written: Block[] | undefined;
  #runs = 0;
  #runsWhenPlanned = 0;

  /** Whether a loop's length depends on the data. */
  readonly isOpen: boolean;

  constructor(commands: readonly Command[], cache: ModuleCache) {
    this.#commands = commands;
    this.#cache = cache;
    this.#jobs = commands.map((command) => jobOf(command, cache));
    this.isOpen = this.#jobs.some(({ isOpen }) => isOpen);
  }

  /** An estimate. */
  get steps(): number {
    return (this.#steps ??= this.#jobs.reduce((total, { steps }) => total + steps, 0));
  }

  /** A bound on the work, whatever the data is. */
  get mostSteps(): number {
    return (this.#mostSteps ??= this.#jobs.reduce(
      (total, job) => total + (job.mostSteps ??= this.#boundOf(job)),
      0,
    ));
  }

  #boundOf({ code, args, steps }: Job): number {
    if (typeof code === 'string') return steps;
    return code.code?.ends ? MOST_UNDERESTIMATE * steps : this.#cache.mostSteps(code, args);
  }

  /** The memory that it may change. */
  get written(): readonly Block[] {
    return (this.#written ??= blocksWrittenBy(this.#commands));
  }

  /** Takes the uniforms as they are now. */
  refresh(): void {
    this.#commands.forEach((command, position) => {
      const old = this.#jobs[position];
      if (command.kind !== 'dispatch' || endsWith(old.args, command.uniforms)) return;
      const job = (this.#jobs[position] = jobOf(command, this.#cache));
      this.#steps = this.#mostSteps = undefined;
      if (job.steps !== old.steps) this.#plans.clear();
      const record = HEADER.words + position * RECORD.words;
      for (const { words } of this.#plans.values())
        words.set(job.args, words[record + RECORD.arguments]);
    });
  }

  /** One run's batch. `frames` gives the address of the threads' frames, given the size of one. */
  plan(parts: number, isTimed: boolean, frames: (bytes: number) => number): Plan {
    const runs = ++this.#runs - this.#runsWhenPlanned;
    if (runs > Math.min(this.#runsWhenPlanned, MOST_RUNS_PER_PLAN)) this.#plans.clear();
    if (!this.#plans.has(parts)) {
      this.#plans.set(parts, planOf(this.#jobs, parts, this.#cache, runs));
      this.#runsWhenPlanned = this.#runs;
    }
    const plan = this.#plans.get(parts)!;
    const Storage = parts > 1 ? SharedArrayBuffer : ArrayBuffer;
    const words = new Uint32Array(new Storage(plan.words.byteLength));
    words.set(plan.words);
    words[HEADER.frames] += frames(words[HEADER.frameBytes]);
    const times = isTimed
      ? new Float64Array(new Storage(8 * parts * this.#jobs.length))
      : undefined;
    return { words, times, executables: plan.executables };
  }
}

function endsWith(words: Uint32Array, end: Uint32Array): boolean {
  const start = words.length - end.length;
  for (let k = 0; k < end.length; k++) if (words[start + k] !== end[k]) return false;
  return true;
}
