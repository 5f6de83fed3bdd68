import { InputError, type Allocation } from '@isobit/ir';
import type { QueuedCommand } from './backlog.ts';
import { backingOf, type Backing, type Lease } from './buffer.ts';
import { Spares } from './pool.ts';
import { rebound } from './rebind.ts';

/** Enough for buffers that swap in twos and rotate in threes or fours, all in one program. */
const MOST_VARIANTS = 12;

/** What `Engine.record` collects. */
export class Recording {
  readonly commands: QueuedCommand[] = [];
  /** The same work as it was asked for, with each kernel as it was written. */
  readonly #written: QueuedCommand[] = [];
  #isLowering = false;
  /** Each rewrites one command's uniforms from the functions that the caller gave. */
  readonly refreshers: (() => void)[] = [];
  /** Every buffer that a command touches, and the memory that it had at first. */
  readonly used = new Map<Lease, Backing>();
  /** Buffers made while recording, and whether their memory can be reused within the program. */
  readonly made = new Map<Lease, { reusable: boolean }>();
  /** Memory of those that were disposed of while recording, which each run needs again. */
  readonly held = new Set<Allocation>();
  /** The part of `held` that later steps of the program may reuse. */
  readonly spare = new Spares();
  /** Keep the pool from taking back memory that no buffer leads to. */
  readonly anchors = new Set<object>();
  /** The programs whose commands this one repeats. */
  readonly included = new Set<Recording>();
  discarded = false;
  /** For each buffer that a run swaps, the one whose memory it ends with. */
  readonly #swapped = new Map<Lease, Lease>();
  /** The commands for other arrangements of the memory, kept because devices cache under them. */
  readonly #variants: { moves: Map<Allocation, Allocation>; commands: QueuedCommand[] }[] = [];

  add(command: QueuedCommand): void {
    this.commands.push(command);
    if (!this.#isLowering) this.#written.push(command);
  }

  lowering(written: () => readonly QueuedCommand[], work: () => void): void {
    if (this.#isLowering) return work();
    for (const command of written()) this.#written.push(command);
    this.#isLowering = true;
    try {
      work();
    } finally {
      this.#isLowering = false;
    }
  }

  /** The work as it was asked for, on the memory that the buffers have now. */
  writtenNow(): QueuedCommand[] {
    const moves = this.#moves();
    return this.#written.map((command) => rebound(command, (each) => moves.get(each) ?? each));
  }

  #moves(): Map<Allocation, Allocation> {
    const moves = new Map<Allocation, Allocation>();
    for (const [{ allocation }, first] of this.used)
      if (allocation !== first.allocation) moves.set(first.allocation, allocation);
    return moves;
  }

  use(lease: Lease): void {
    if (!this.used.has(lease)) this.used.set(lease, backingOf(lease));
  }

  /** Recording runs nothing, so its swaps must wait for a run. */
  undoSwaps(): void {
    const moved = [...this.used].filter(([lease, first]) => lease.allocation !== first.allocation);
    const owners = new Map(moved.map(([lease, { allocation }]) => [allocation, lease]));
    for (const [lease, first] of moved) {
      this.#swapped.set(lease, owners.get(lease.allocation)!);
      Object.assign(lease, first);
    }
  }

  /** Gives one run's commands, on the memory that the buffers have now, and makes its swaps. */
  advance(): readonly QueuedCommand[] {
    const moves = this.#moves();
    const moved = (allocation: Allocation): Allocation => moves.get(allocation) ?? allocation;
    const swaps = [...this.#swapped].map(([lease, from]) => [lease, backingOf(from)] as const);
    for (const [lease, backing] of swaps) Object.assign(lease, backing);
    if (moves.size === 0) return this.commands;

    let variant = this.#variants.find(
      (known) =>
        known.moves.size === moves.size &&
        [...known.moves].every(([from, to]) => moves.get(from) === to),
    );
    if (!variant) {
      variant = { moves, commands: this.commands.map((command) => rebound(command, moved)) };
      if (this.#variants.push(variant) > MOST_VARIANTS) this.#variants.shift();
    }
    return variant.commands;
  }
}

export interface ProgramOwner {
  checkRunnable(recording: Recording): void;
  read(allocation: Allocation, offset: number, words: number): Promise<Uint32Array>;
  replay(recording: Recording): void;
  discard(recording: Recording): void;
}

/** A recorded sequence of work, which replays with no allocation and no read-back. */
export class Program<R = void> {
  /** What the recorded function returned. Buffers that it made belong to the program. */
  readonly result: R;
  /** @internal */
  readonly owner: ProgramOwner;
  /** @internal */
  readonly recording: Recording;

  /** @internal */
  constructor(owner: ProgramOwner, recording: Recording, result: R) {
    this.owner = owner;
    this.recording = recording;
    this.result = result;
  }

  /** Queues the work once more. Uniforms that were given as functions are evaluated anew. */
  run(): R {
    if (
      typeof arguments[0] === 'object' &&
      Object.getPrototypeOf(arguments[0] ?? 0) === Object.prototype
    )
      throw new InputError(
        'a program takes no arguments; record a uniform as a function: dt: () => dt',
      );
    this.owner.replay(this.recording);
    return this.result;
  }

  dispose(): void {
    this.owner.discard(this.recording);
  }
}
