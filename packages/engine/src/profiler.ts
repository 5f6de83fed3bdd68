import { buffersOf, type Command, type DispatchCommand } from '@isobit/ir';
import type { Timeline } from './timeline.ts';

export interface KernelProfile {
  /** A kernel's name, `map+reader` for two that were fused, or `(fill)`, `(copy)`, `(scatter)` or `(exchange)`. */
  readonly name: string;
  readonly calls: number;
  /**
   * Each bound buffer counted once a call, and twice if it is updated in place. That overstates a
   * sparse gather, and understates repeated loads.
   */
  readonly bytes: number;
  /** Present when the engine was made with `profile` and the device has timestamps. */
  readonly milliseconds?: number;
  /** Its bytes a second over `copyBytesPerSecond`. Data that fits in a cache can pass 1. */
  readonly shareOfCopy?: number;
}

/** A kernel that the device could not keep in order, so that the CPU ran it. */
export interface CpuDetour {
  readonly kernel: string;
  readonly reason: string;
  readonly calls: number;
}

/** What an engine has done since it was made, or since its profile was last reset. */
export interface Profile {
  /** Dispatches, fills, copies and scatters. */
  readonly passes: number;
  /** The passes that run a kernel. */
  readonly dispatches: number;
  readonly submissions: number;
  readonly readBacks: number;
  /** Requests for memory that the pool could not serve. */
  readonly allocations: number;
  /** Device memory in buffers and programs now. */
  readonly liveBytes: number;
  readonly peakBytes: number;
  /** Taken back from buffers and programs that were never disposed of and cannot be reached. */
  readonly reclaimedBytes: number;
  /**
   * Read and written by a copy of 64 MiB, which is measured once. Present when kernels are timed.
   */
  readonly copyBytesPerSecond?: number;
  /** The strategy that each operation used. */
  readonly strategies: Readonly<Record<string, string>>;
  readonly onCpu: readonly CpuDetour[];
  /** The slowest first. */
  readonly kernels: readonly KernelProfile[];
}

type Measured = Pick<
  Profile,
  'allocations' | 'liveBytes' | 'peakBytes' | 'reclaimedBytes' | 'copyBytesPerSecond'
>;

interface Tally {
  name: string;
  calls: number;
  bytes: number;
  milliseconds?: number;
}

interface Step {
  readonly name: string;
  readonly bytes: number;
  readonly tally: Tally;
}

let TimelineClass: typeof Timeline;

/** Only a page that profiles fetches it. It must have come before a profiler can keep a timeline. */
export async function loadTimeline(): Promise<void> {
  TimelineClass = (await import('./timeline.ts')).Timeline;
}

export class Profiler {
  readonly strategies: Record<string, string> = {};
  readonly timeline: Timeline | undefined;
  readonly #tallies = new Map<string, Tally>();
  /** A program submits the same list each time. */
  readonly #steps = new WeakMap<readonly Command[], Step[]>();
  readonly #detours = new Map<string, CpuDetour>();
  readonly #counts = { dispatches: 0, submissions: 0, readBacks: 0 };

  constructor(keepsTimeline: boolean) {
    this.timeline = keepsTimeline ? new TimelineClass() : undefined;
  }

  /** Counts a submission, and gives the function that takes its times. */
  count(commands: readonly Command[]): (milliseconds: number[]) => void {
    this.#counts.submissions++;
    const steps = this.#steps.get(commands) ?? commands.map((command) => this.#stepOf(command));
    this.#steps.set(commands, steps);
    for (let k = 0; k < steps.length; k++) {
      steps[k].tally.calls++;
      steps[k].tally.bytes += steps[k].bytes;
      if (commands[k].kind === 'dispatch') this.#counts.dispatches++;
    }
    const place = this.timeline?.submitted(steps);
    return (milliseconds) => {
      steps.forEach(
        ({ tally }, k) => (tally.milliseconds = (tally.milliseconds ?? 0) + milliseconds[k]),
      );
      place?.(milliseconds);
    };
  }

  #stepOf(command: Command): Step {
    const name = command.kind === 'dispatch' ? command.kernel.name : `(${command.kind})`;
    const tally = this.#tallies.get(name) ?? { name, calls: 0, bytes: 0 };
    this.#tallies.set(name, tally);
    return { name, bytes: 4 * wordsMoved(command), tally };
  }

  countOnCpu(kernel: string, reason: string): void {
    const key = JSON.stringify([kernel, reason]);
    this.#detours.set(key, { kernel, reason, calls: (this.#detours.get(key)?.calls ?? 0) + 1 });
  }

  countReadBack<T>(words: number, reading: Promise<T>): Promise<T> {
    this.#counts.readBacks++;
    return this.timeline?.span('read back', { bytes: 4 * words }, reading) ?? reading;
  }

  report(measured: Measured): Profile {
    const kernels = [...this.#tallies.values()]
      .map((tally): KernelProfile => {
        const { bytes, milliseconds } = tally;
        const copied = ((measured.copyBytesPerSecond ?? 0) * (milliseconds ?? 0)) / 1000;
        return copied > 0 ? { ...tally, shareOfCopy: bytes / copied } : { ...tally };
      })
      .toSorted((a, b) => (b.milliseconds ?? 0) - (a.milliseconds ?? 0) || b.calls - a.calls);
    const passes = kernels.reduce((total, { calls }) => total + calls, 0);
    const [strategies, onCpu] = [{ ...this.strategies }, [...this.#detours.values()]];
    return { passes, ...this.#counts, ...measured, strategies, onCpu, kernels };
  }
}

function wordsMoved(command: Command): number {
  switch (command.kind) {
    case 'dispatch':
      return wordsBound(command);
    case 'fill':
      return command.words;
    case 'copy':
      return 2 * command.words;
    case 'scatter':
      return command.count * (1 + 2 * command.stride);
    case 'exchange':
      return 0;
  }
}

function wordsBound({ kernel, buffers, count }: DispatchCommand): number {
  const invocations = typeof count === 'number' ? count : count.max;
  return buffersOf(kernel).reduce((words, memory, position) => {
    const owned = 'slot' in memory ? invocations * memory.slot : Infinity;
    const passes = memory.access === 'inout' ? 2 : 1;
    return words + passes * memory.stride * Math.min(buffers[position].length, owned);
  }, 0);
}
