import type { Kernel, MachineCode } from '@isobit/ir';
import { compile, type Compiled } from '../emit/compile.ts';
import { compileTransfer } from '../emit/transfers.ts';
import { optimise, taskOf, type Effort } from '../optimise/optimise.ts';
import type { Request } from '../worker/protocol.ts';
import { hasAtomics, moduleIn, type Facts } from './ahead.ts';
import { costOf, type Cost } from './cost.ts';
import { mostSteps } from './most-steps.ts';
import { outlineOf, type Outline } from './outline.ts';

export interface Executable {
  readonly id: number;
  readonly frameBytes: number;
}

interface Entry {
  task?: Kernel;
  readonly outline: Outline;
  readonly cost: Cost;
  readonly hasAtomics: boolean;
  readonly variants: Map<string, Executable>;
  /** The work that the kernel must still be given before it is optimised. */
  stepsUntilHot: number;
}

/** Optimising a statement takes about as long as running this many steps without it. */
const STEPS_PER_STATEMENT = 100_000;
/** Bounds on that for a whole kernel. */
const [LEAST_HOT_STEPS, MOST_HOT_STEPS] = [3_000_000, 20_000_000];
/** What a dispatch counts for at least, since its estimate may be far too low. */
const LEAST_STEPS = 30_000;

/** A device's compiled modules. One is dropped when its kernel is garbage. */
export class ModuleCache {
  readonly #isShared: boolean;
  readonly #announce: (request: Extract<Request, { kind: 'learn' | 'forget' }>) => void;
  readonly #effort: Effort | undefined;
  readonly #entries = new WeakMap<Kernel, Entry>();
  readonly #transfers: { fill?: Executable; copy?: Executable } = {};
  readonly #registry = new FinalizationRegistry<number>((id) =>
    this.#announce({ kind: 'forget', id }),
  );
  #nextId = 0;

  constructor(
    isShared: boolean,
    announce: (request: Extract<Request, { kind: 'learn' | 'forget' }>) => void,
    effort?: Effort,
  ) {
    this.#effort = effort;
    this.#isShared = isShared;
    this.#announce = announce;
  }

  /** How many it has made. */
  get modules(): number {
    return this.#nextId;
  }

  costOf(kernel: Kernel): Cost {
    return this.#entry(kernel).cost;
  }

  mostSteps(kernel: Kernel, args: Uint32Array): number {
    return mostSteps(kernel, this.#entry(kernel).outline, args);
  }

  /** Code for `runs` of a dispatch of about `steps`, which several threads share if `isSplit`. */
  kernel(kernel: Kernel, steps: number, runs: number, isSplit: boolean): Executable {
    const entry = this.#entry(kernel);
    entry.stepsUntilHot -= runs * Math.max(steps, LEAST_STEPS);
    const effort = this.#effort ?? (entry.stepsUntilHot > 0 ? 'quick' : 'full');
    const isThreaded = isSplit && entry.hasAtomics;
    const key = `${effort} ${isThreaded}`;
    if (!entry.variants.has(key)) {
      const options = { isShared: this.#isShared, isThreaded };
      // Code that is ready is optimised already, and a hot kernel only has V8 optimise it too.
      const compiled = kernel.code
        ? moduleIn(kernel.code as MachineCode<Facts>, options)
        : compile(optimise(kernel, effort, (entry.task ??= taskOf(kernel))), options);
      entry.variants.set(key, this.#add(compiled, effort !== 'quick'));
    }
    return entry.variants.get(key)!;
  }

  transfer(name: 'fill' | 'copy'): Executable {
    return (this.#transfers[name] ??= this.#add(compileTransfer(name, this.#isShared)));
  }

  #entry(kernel: Kernel): Entry {
    let entry = this.#entries.get(kernel);
    if (!entry) {
      const outline = (kernel.code?.facts as Facts | undefined)?.outline ?? outlineOf(kernel);
      const optimising = STEPS_PER_STATEMENT * outline.statements;
      const stepsUntilHot = Math.min(Math.max(optimising, LEAST_HOT_STEPS), MOST_HOT_STEPS);
      const cost = costOf(kernel, outline);
      entry = { outline, cost, hasAtomics: hasAtomics(kernel), variants: new Map(), stepsUntilHot };
      this.#entries.set(kernel, entry);
    }
    return entry;
  }

  #add({ bytes, frameBytes }: Compiled, isHot = false): Executable {
    const executable = { id: this.#nextId++, frameBytes };
    this.#announce({
      kind: 'learn',
      id: executable.id,
      module: new WebAssembly.Module(bytes),
      bytes,
      hotBytes: isHot ? bytes.length : undefined,
    });
    this.#registry.register(executable, executable.id);
    return executable;
  }
}
