import type { Allocation, Command } from '@isobit/ir';
import type { Lease } from './buffer.ts';
import { Spares } from './pool.ts';

/** What `Engine.record` collects. */
export class Recording {
  readonly commands: Command[] = [];
  /** Each rewrites one command's uniforms from the functions that the caller gave. */
  readonly refreshers: (() => void)[] = [];
  /** Every buffer that a command touches. */
  readonly used = new Set<Lease>();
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
}

export interface ProgramOwner {
  replay(recording: Recording): void;
  discard(recording: Recording): void;
}

/** A recorded sequence of work, which replays with no allocation and no read-back. */
export class Program<R = void> {
  /** What the recorded function returned. Buffers that it made belong to the program. */
  readonly result: R;
  readonly #owner: ProgramOwner;
  readonly #recording: Recording;

  /** @internal */
  constructor(owner: ProgramOwner, recording: Recording, result: R) {
    this.#owner = owner;
    this.#recording = recording;
    this.result = result;
  }

  /** Queues the work once more. Uniforms that were given as functions are evaluated anew. */
  run(): R {
    this.#owner.replay(this.#recording);
    return this.result;
  }

  dispose(): void {
    this.#owner.discard(this.#recording);
  }
}
