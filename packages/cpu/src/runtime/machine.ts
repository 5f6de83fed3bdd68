import { DeviceError } from '@isobit/ir';
import type { Platform } from '../platform/platform.ts';
import { SYSTEM_PAGE_WORDS, type CompiledModule, type Request } from '../worker/protocol.ts';
import { Runner } from '../worker/runner.ts';
import type { Arrangement } from './arrangement.ts';
import type { Block } from './heap.ts';
import { InFlight } from './in-flight.ts';
import { durationsOf, type Plan } from './plan.ts';
import { Pool } from './pool.ts';

/** How long a batch that may never end can have the caller's thread. */
const TRIAL_MS = 100;
const LARGE_WORDS = 1 << 20;

/** Most of a copy into new memory is the system's finding pages, which need not wait for the workers. */
function residentArray(words: number): Uint32Array {
  const array = new Uint32Array(words);
  for (let at = 0; at < words; at += SYSTEM_PAGE_WORDS) array[at] = 1;
  return array;
}

/** Something that must take effect after all that came before it. */
interface Turn {
  /** The workers keep these in order by themselves, so they need not wait for idleness. */
  readonly isForWorkers: boolean;
  readonly take: () => void;
}

/**
 * A memory and the threads that work on it, with everything taking effect in order. The host reads
 * and writes a shared memory itself, when the workers are idle. Otherwise one worker owns it.
 */
export class Machine {
  readonly inFlight: InFlight = new InFlight();
  readonly #platform: Platform;
  readonly #obstacle: string | undefined;
  readonly #modules = new Map<number, CompiledModule>();
  readonly #rejections = new Set<(error: DeviceError) => void>();
  #arrangement: Arrangement | undefined;
  /** The caller's own hold on the memory, unless a worker owns that. */
  #local: Runner | undefined;
  #turns: Turn[] = [];
  /** How many of them have been taken: `shift` is slow on a long array. */
  #taken = 0;
  #pool: Pool | undefined;
  #pages = 1;
  #failure: DeviceError | undefined;
  #ended: Promise<void> | undefined;

  constructor(platform: Platform, arrangement: Arrangement) {
    this.#platform = platform;
    this.#obstacle = arrangement.obstacle;
    this.#arrangement = arrangement;
    this.#local = arrangement.memory && new Runner(arrangement.memory, 0);
  }

  get isShared(): boolean {
    return this.#local !== undefined && this.mayStartWorkers;
  }

  get mayStartWorkers(): boolean {
    return this.#obstacle === undefined;
  }

  get isIdle(): boolean {
    return this.#turns.length === 0 && !this.#pool?.isBusy;
  }

  get hasFailed(): boolean {
    return this.#failure !== undefined;
  }

  get hasWorkers(): boolean {
    return this.#pool !== undefined;
  }

  get hasWorkersReady(): boolean {
    return this.#pool?.isReady ?? false;
  }

  /** Lets the workers start while the caller's thread uploads or compiles. */
  expectWork(): void {
    if (this.mayStartWorkers && !this.hasFailed) this.#attempt(() => this.startWorkers());
  }

  startWorkers(): Pool {
    if (this.#pool) return this.#pool;
    const pool = new Pool(this.#platform, this.#arrangement!, (error) => void this.fail(error));
    pool.tell({ kind: 'grow', pages: this.#pages });
    for (const module of this.#modules.values()) pool.tell(module);
    return (this.#pool = pool);
  }

  announce(request: Extract<Request, { kind: 'learn' | 'forget' }>): void {
    if (request.kind === 'learn') {
      this.#modules.set(request.id, request);
      this.#local?.load(request);
    } else {
      this.#modules.delete(request.id);
      this.#local?.unload(request.id);
    }
    this.#pool?.tell(request);
  }

  growTo(pages: number): void {
    this.#local?.growTo(pages);
    this.#pages = pages;
    this.#pool?.tell({ kind: 'grow', pages });
  }

  /** Lets idle workers help a large write to memory that has no pages yet. */
  findPages(at: number, words: number): void {
    if (words >= LARGE_WORDS && this.#local && this.hasWorkersReady && this.isIdle)
      this.#pool!.tell({ kind: 'touch', at, words, threads: this.#arrangement!.threads });
  }

  write(at: number, data: Uint32Array): void {
    if (this.#local && (this.isIdle || !this.inFlight.overlaps(at, data.length)))
      return this.#local.heap.set(data, at);
    const copy = data.slice();
    this.#enqueue(!this.#local, () => {
      if (this.#local) this.#local.heap.set(copy, at);
      else this.startWorkers().tell({ kind: 'write', at, data: copy }, [copy.buffer]);
    });
    this.inFlight.add(at, data.length);
  }

  move(moves: Uint32Array): void {
    this.#enqueue(!this.#local, () => {
      if (this.#local) this.#local.move(moves);
      else this.startWorkers().tell({ kind: 'move', moves });
    });
    this.inFlight.add(0, Infinity);
  }

  read(at: number, words: number, given?: Uint32Array): Promise<Uint32Array> {
    const isEarly = words >= LARGE_WORDS && this.#local && !this.isIdle;
    const spare = given ?? (isEarly ? residentArray(words) : undefined);
    if (!this.isIdle) this.inFlight.add(at, words);
    return this.#await(!this.#local, (resolve) => {
      if (!this.#local)
        return this.#ask((ticket) => ({ kind: 'read', ticket, at, words }), resolve);
      const stored = this.#local.heap.subarray(at, at + words);
      spare?.set(stored);
      resolve(spare ?? stored.slice());
    });
  }

  finish(): Promise<void> {
    return this.#await(false, (resolve) => resolve());
  }

  run(plan: Plan, place: 'here' | 'workers', onTimed?: (milliseconds: number[]) => void): void {
    const batch = { words: plan.words, times: plan.times };
    const report = (times?: Float64Array): void => onTimed?.(durationsOf(plan, times!));
    this.#enqueue(place === 'workers', () => {
      if (place === 'workers')
        return this.#ask((ticket) => ({ kind: 'run', ticket, batch }), report);
      this.#local!.run(batch);
      report(batch.times);
    });
  }

  /** Runs a batch here on an idle machine. If that takes long, undoes it and gives false. */
  tryHere(
    plan: Plan,
    written: readonly Block[],
    onTimed?: (milliseconds: number[]) => void,
  ): boolean {
    const runner = this.#local!;
    const saved = written.map(({ address, words }) =>
      runner.heap.slice(address / 4, address / 4 + words),
    );
    const hasEnded = this.#platform.runAtMost!(TRIAL_MS, () => runner.run(plan));
    if (hasEnded) onTimed?.(durationsOf(plan, plan.times!));
    else written.forEach(({ address }, position) => runner.heap.set(saved[position], address / 4));
    return hasEnded;
  }

  /** Rejects every wait from now on, and lets go of the workers and the memory. */
  fail(error: DeviceError): Promise<void> {
    this.#failure ??= error;
    for (const reject of this.#rejections) reject(this.#failure);
    this.#rejections.clear();
    this.#turns = [];
    this.#local = this.#arrangement = undefined;
    return (this.#ended ??= this.#pool?.end() ?? Promise.resolve());
  }

  #ask<T>(request: (ticket: number) => Request, onAnswer: (answer: T) => void): void {
    this.startWorkers().ask(request, (answer) => {
      this.#attempt(() => onAnswer(answer as T));
      this.#advance();
    });
  }

  #await<T>(isForWorkers: boolean, take: (resolve: (value: T) => void) => void): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#failure) return reject(this.#failure);
      this.#rejections.add(reject);
      this.#enqueue(isForWorkers, () =>
        take((value) => {
          this.#rejections.delete(reject);
          resolve(value);
        }),
      );
    });
  }

  #enqueue(isForWorkers: boolean, take: () => void): void {
    if (this.#failure) return;
    if (this.isIdle) this.inFlight.clear();
    this.#turns.push({ isForWorkers, take });
    this.#advance();
  }

  #advance(): void {
    while (this.#taken < this.#turns.length) {
      const { isForWorkers, take } = this.#turns[this.#taken];
      if (!isForWorkers && this.#pool?.isBusy) return;
      // What a turn holds, such as the data of a write, goes with it.
      delete this.#turns[this.#taken++];
      if (2 * this.#taken >= this.#turns.length)
        [this.#turns, this.#taken] = [this.#turns.slice(this.#taken), 0];
      this.#attempt(take);
    }
  }

  #attempt(action: () => void): void {
    try {
      action();
    } catch (cause) {
      void this.fail(asDeviceError(cause));
    }
  }
}

export function asDeviceError(cause: unknown): DeviceError {
  return cause instanceof DeviceError
    ? cause
    : new DeviceError(`the CPU back end failed: ${cause}`, { cause });
}
