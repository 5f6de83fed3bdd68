/**
 * Finds emits past a collective's bound. A kernel that may make one raises a flag on the device,
 * which the engine's next wait reads. A kernel that provably cannot pays nothing.
 */
import {
  buffersOf,
  mostEmits,
  rewriteInto,
  tooManyEmits,
  traceBeside,
  u32,
  variable,
  when,
  type CollectiveMemory,
  type Device,
  type Kernel,
} from '@isobit/ir';
import type { Lease } from '../buffer.ts';

/** A collective with a word for each watched one. No parameter of a shader can have this name. */
export const FLAGS = 'past bound';

const watchedIn = new WeakMap<Kernel, CollectiveMemory[]>();

/** The collectives whose bounds only a run can check. */
export function watchedCollectives(kernel: Kernel): CollectiveMemory[] {
  if (!watchedIn.has(kernel)) {
    const collectives = buffersOf(kernel).filter((memory) => memory.access === 'collective');
    watchedIn.set(
      kernel,
      collectives.filter(({ name, emits }) => mostEmits(kernel.body, name) > emits),
    );
  }
  return watchedIn.get(kernel)!;
}

export function withBoundsWatched(kernel: Kernel): Kernel {
  const watched = watchedCollectives(kernel);
  if (watched.length === 0) return kernel;
  const trace = traceBeside(kernel.name, kernel.body);
  const body = trace.block(() => {
    const counts = watched.map(({ name }) => variable(u32(0), `${name}Count`));
    const raiseFlags = (): void =>
      watched.forEach(({ emits }, position) => {
        const [index, value] = [u32(position).operand(), u32(1).operand()];
        when(counts[position].gt(emits), () =>
          trace.add({ kind: 'emit', memory: FLAGS, index, value }),
        );
      });
    rewriteInto(trace, kernel.body, (statement) => {
      if (statement.kind === 'return') raiseFlags();
      if (statement.kind !== 'emit') return undefined;
      const count = counts[watched.findIndex(({ name }) => name === statement.memory)];
      count?.set(count.add(1));
      return undefined;
    });
    raiseFlags();
  });
  const flags = {
    space: 'buffer',
    access: 'collective',
    name: FLAGS,
    type: 'u32',
    stride: 1,
  } as const;
  const memories = [...kernel.memories, { ...flags, op: 'max', emits: watched.length } as const];
  return { ...kernel, memories, body };
}

/** The flags of one engine's kernels. */
export class BoundFlags {
  readonly #device: Pick<Device, 'read' | 'write'>;
  readonly #lease: (words: number) => Lease;
  readonly #flags = new WeakMap<Kernel, Lease>();
  /** The kernels that have run since their flags were read, and each one's watched buffers. */
  readonly #unread = new Map<Kernel, Set<Lease>[]>();

  constructor(device: Pick<Device, 'read' | 'write'>, lease: (words: number) => Lease) {
    this.#device = device;
    this.#lease = lease;
  }

  /** A few words, which last as long as the kernel. */
  of(kernel: Kernel): Lease {
    if (!this.#flags.has(kernel)) {
      this.#flags.set(kernel, this.#lease(watchedCollectives(kernel).length));
      this.#lower(kernel);
    }
    return this.#flags.get(kernel)!;
  }

  /** Notes a run. `targets` are in the order of `watchedCollectives`. */
  note(kernel: Kernel, targets: readonly Lease[]): void {
    const noted = this.#unread.get(kernel) ?? targets.map(() => new Set<Lease>());
    targets.forEach((target, position) => noted[position].add(target));
    this.#unread.set(kernel, noted);
  }

  /** Starts to read the flags of the work submitted so far. A raised one rejects. */
  reads(): Promise<void>[] {
    const reads = [...this.#unread].map(([kernel, targets]) => this.#read(kernel, targets));
    this.#unread.clear();
    return reads;
  }

  async #read(kernel: Kernel, targets: readonly Set<Lease>[]): Promise<void> {
    const reading = this.#device.read(this.of(kernel).allocation, 0, targets.length);
    this.#lower(kernel);
    const flags = await reading;
    let failure: Error | undefined;
    watchedCollectives(kernel).forEach((memory, position) => {
      if (flags[position] === 0) return;
      failure = tooManyEmits(kernel, memory);
      for (const lease of targets[position]) lease.failure = failure;
    });
    if (failure) throw failure;
  }

  #lower(kernel: Kernel): void {
    const { allocation, words } = this.of(kernel);
    this.#device.write(allocation, 0, new Uint32Array(words));
  }
}
