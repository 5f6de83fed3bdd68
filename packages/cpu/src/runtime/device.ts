import { platform } from '#platform';
import {
  DeviceLostError,
  InputError,
  LimitError,
  restrict,
  UnavailableError,
  type Allocation,
  type Command,
  type Device,
  type DeviceInfo,
  type DeviceOptions,
} from '@isobit/ir';
import { compileTransfer } from '../emit/transfers.ts';
import type { Platform } from '../platform/platform.ts';
import type { Effort } from '../optimise/optimise.ts';
import { arrange, MOST_PAGES, type Arrangement } from './arrangement.ts';
import { Heap, largestBlock, type Block } from './heap.ts';
import { ModuleCache } from './module-cache.ts';
import { asDeviceError, Machine } from './machine.ts';
import { Placement } from './placement.ts';
import { wordOf, type Plan } from './plan.ts';
import { Submission } from './submission.ts';

const MOST_THREADS = 256;
/** Saving more than this, in case a trial fails, would take longer than starting workers. */
const MOST_TRIAL_WORDS = 1 << 22;

/** Work on a buffer of this size will go to the workers. */
const WORDS_FOR_WORKERS = 1 << 20;

export function createCpuDevice(options: DeviceOptions = {}): Promise<Device> {
  return createDeviceOn(platform, options);
}

/** Without an `effort`, a kernel is optimised once it has enough work. */
export async function createDeviceOn(
  host: Platform,
  options: DeviceOptions,
  effort?: Effort,
): Promise<Device> {
  const { threads = Math.min(host.cores(), MOST_THREADS) } = options;
  if (!Number.isInteger(threads) || threads < 1 || threads > MOST_THREADS) {
    throw new InputError(
      `threads must be a whole number from 1 to ${MOST_THREADS}, not ${threads}`,
    );
  }
  requireSimd();
  const arrangement = await arrange(host, threads);
  return new CpuDevice(restrict(describe(arrangement), options), host, arrangement, effort);
}

function requireSimd(): void {
  try {
    void new WebAssembly.Module(compileTransfer('fill', false).bytes);
  } catch (cause) {
    const need = "WebAssembly with SIMD, and 'wasm-unsafe-eval' in any content security policy";
    throw new UnavailableError(`the CPU back end needs ${need} (${cause})`, { cause });
  }
}

function describe({ threads, pages = MOST_PAGES, obstacle }: Arrangement): DeviceInfo {
  const workers = `${threads} ${threads === 1 ? 'thread' : 'threads'}`;
  return {
    backend: 'cpu',
    adapter: `WebAssembly SIMD, ${obstacle ? 'on the calling thread' : workers}`,
    software: false,
    features: ['stores', 'atomics', 'workgroups', 'tasks', 'timestamps'],
    limits: {
      bufferBytes: largestBlock(pages),
      bindingBytes: largestBlock(pages),
      bindings: 1024,
      outputs: 1024,
      gridSide: 0xffffffff,
      workgroupSize: 1024,
      workgroupBytes: 0x1000000,
    },
    target: { ieee: true, hasWideTypes: true, lacks: [] },
    threads,
    ...(obstacle && { onCallingThread: obstacle }),
  };
}

class CpuDevice implements Device {
  readonly info: DeviceInfo;
  readonly #machine: Machine;
  readonly #heap: Heap;
  readonly #cache: ModuleCache;
  readonly #placement: Placement;
  readonly #submissions = new WeakMap<object, { work: Submission; compactions: number }>();
  #frames: Block | undefined;
  /** The latest block, if it lies in memory that has never been used. */
  #untouched: Allocation | undefined;

  constructor(info: DeviceInfo, host: Platform, arrangement: Arrangement, effort?: Effort) {
    this.info = info;
    const machine = new Machine(host, arrangement);
    this.#machine = machine;
    this.#heap = new Heap(arrangement.pages ?? MOST_PAGES, machine);
    this.#cache = new ModuleCache(machine.isShared, (request) => machine.announce(request), effort);
    this.#placement = new Placement(machine, host.runAtMost !== undefined);
  }

  allocate(words: number): Block {
    const { bufferBytes } = this.info.limits;
    if (4 * words > bufferBytes) {
      throw new LimitError(
        `a buffer of ${4 * words} bytes is past the CPU's limit of ${bufferBytes}`,
      );
    }
    if (words >= WORDS_FOR_WORKERS) this.#machine.expectWork();
    const { highest } = this.#heap;
    const block = this.#heap.allocate(words);
    this.#untouched = block.address >= highest ? block : undefined;
    return block;
  }

  // Whatever reuses the memory takes its turn after the commands that still need it.
  free(allocation: Allocation): void {
    this.#heap.free(allocation as Block);
  }

  range(whole: Allocation, offset: number, words: number): Block {
    return {
      words,
      get address() {
        return 4 * wordOf(whole, offset);
      },
    };
  }

  write(target: Allocation, offset: number, data: Uint32Array): void {
    if (target === this.#untouched) this.#machine.findPages(wordOf(target, offset), data.length);
    this.#untouched = undefined;
    this.#machine.write(wordOf(target, offset), data);
  }

  read(
    source: Allocation,
    offset: number,
    words: number,
    spare?: Uint32Array,
  ): Promise<Uint32Array> {
    return this.#machine.read(wordOf(source, offset), words, spare);
  }

  submit(commands: readonly Command[], onTimed?: (milliseconds: number[]) => void): void {
    if (this.#machine.hasFailed) return;
    if (commands.length === 0) return onTimed?.([]);
    try {
      this.#run(commands, onTimed);
      if (this.#machine.isIdle) return;
      this.#machine.inFlight.addCommands(commands);
      this.#machine.inFlight.addBlock(this.#frames!);
    } catch (cause) {
      if (cause instanceof LimitError) throw cause;
      void this.#machine.fail(asDeviceError(cause));
    }
  }

  finish(): Promise<void> {
    return this.#machine.finish();
  }

  dispose(): Promise<void> {
    return this.#machine.fail(new DeviceLostError('the CPU device was disposed'));
  }

  #run(commands: readonly Command[], onTimed?: (milliseconds: number[]) => void): void {
    let work = this.#submissionOf(commands);
    const planFor = (parts: number): Plan => {
      const { compactions } = this.#heap;
      const frames = (bytes: number): number => this.#reserveFrames(parts * bytes);
      const plan = work.plan(parts, onTimed !== undefined, frames);
      if (compactions === this.#heap.compactions) return plan;
      // Making room for the frames has moved the buffers.
      work = this.#submissionOf(commands);
      return planFor(parts);
    };
    const place = this.#placement.choose(work);
    const written = place === 'trial' ? work.written : [];
    if (
      place !== 'workers' &&
      written.reduce((sum, { words }) => sum + words, 0) <= MOST_TRIAL_WORDS
    ) {
      const { modules } = this.#cache;
      const plan = planFor(1);
      const start = performance.now();
      if (place === 'here') this.#machine.run(plan, place, onTimed);
      const hasEnded = place === 'here' || this.#machine.tryHere(plan, written, onTimed);
      // A module's first run is mostly V8's compiling, which workers would not shorten.
      if (!hasEnded || modules === this.#cache.modules)
        this.#placement.noteTimeHere(performance.now() - start);
      if (hasEnded) return;
    }
    this.#machine.expectWork();
    this.#machine.run(planFor(this.info.threads), 'workers', onTimed);
  }

  #submissionOf(commands: readonly Command[]): Submission {
    const { compactions } = this.#heap;
    const known = this.#submissions.get(commands);
    if (known?.compactions === compactions) {
      known.work.refresh();
      return known.work;
    }
    const work = new Submission(commands, this.#cache);
    this.#submissions.set(commands, { work, compactions });
    return work;
  }

  #reserveFrames(bytes: number): number {
    const old = this.#frames;
    if (old && 4 * old.words >= bytes) return old.address;
    this.#frames = this.#heap.allocate(Math.ceil(bytes / 4));
    if (old) this.#heap.free(old);
    return this.#frames.address;
  }
}
