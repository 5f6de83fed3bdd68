import type { Command } from '@isobit/ir';

export interface KernelProfile {
  /** A kernel's name, or `(fill)`, `(copy)`, `(scatter)` or `(exchange)`. */
  readonly name: string;
  readonly calls: number;
  /** Present when the engine was made with `profile` and the device has timestamps. */
  readonly milliseconds?: number;
}

/** What an engine has done since it was made, or since its profile was last reset. */
export interface Profile {
  /** Dispatches, fills, copies and scatters. */
  readonly passes: number;
  readonly submissions: number;
  readonly readBacks: number;
  /** Requests for memory that the pool could not serve. */
  readonly allocations: number;
  /** Device memory in buffers and programs now. */
  readonly liveBytes: number;
  readonly peakBytes: number;
  /** The strategy that each operation used. */
  readonly strategies: Readonly<Record<string, string>>;
  /** The slowest first. */
  readonly kernels: readonly KernelProfile[];
}

interface Tally {
  name: string;
  calls: number;
  milliseconds?: number;
}

export class Profiler {
  submissions = 0;
  readBacks = 0;
  readonly strategies: Record<string, string> = {};
  readonly #tallies = new Map<string, Tally>();

  /** Counts a submission, and gives the function that takes its times. */
  count(commands: readonly Command[]): (milliseconds: number[]) => void {
    this.submissions++;
    const tallies = commands.map((command) => {
      const name = command.kind === 'dispatch' ? command.kernel.name : `(${command.kind})`;
      const tally = this.#tallies.get(name) ?? { name, calls: 0 };
      this.#tallies.set(name, tally);
      tally.calls++;
      return tally;
    });
    return (milliseconds) => {
      tallies.forEach(
        (tally, k) => (tally.milliseconds = (tally.milliseconds ?? 0) + milliseconds[k]),
      );
    };
  }

  report(memory: Pick<Profile, 'allocations' | 'liveBytes' | 'peakBytes'>): Profile {
    const kernels = [...this.#tallies.values()]
      .map((tally) => ({ ...tally }))
      .toSorted((a, b) => (b.milliseconds ?? 0) - (a.milliseconds ?? 0) || b.calls - a.calls);
    const passes = kernels.reduce((total, { calls }) => total + calls, 0);
    const { submissions, readBacks } = this;
    return {
      passes,
      submissions,
      readBacks,
      ...memory,
      strategies: { ...this.strategies },
      kernels,
    };
  }
}
