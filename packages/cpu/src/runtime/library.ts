import { buffersOf, type Kernel } from '@isobit/ir';
import { compile, type Compiled } from '../emit/compile.ts';
import { compileTransfer } from '../emit/transfers.ts';
import { costOf, type Cost } from '../program/cost.ts';
import { programOf, type Program } from '../program/program.ts';
import type { Request } from '../worker/protocol.ts';

export interface Executable {
  readonly id: number;
  readonly frameBytes: number;
}

interface Entry {
  readonly program: Program;
  readonly cost: Cost;
  readonly hasAtomics: boolean;
  /** For one thread, and for several. */
  readonly variants: (Executable | undefined)[];
}

/** A device's compiled modules. One is dropped when its kernel is garbage. */
export class Library {
  readonly #isShared: boolean;
  readonly #announce: (request: Extract<Request, { kind: 'learn' | 'forget' }>) => void;
  readonly #entries = new WeakMap<Kernel, Entry>();
  readonly #transfers: { fill?: Executable; copy?: Executable } = {};
  readonly #registry = new FinalizationRegistry<number>((id) =>
    this.#announce({ kind: 'forget', id }),
  );
  #nextId = 0;

  constructor(
    isShared: boolean,
    announce: (request: Extract<Request, { kind: 'learn' | 'forget' }>) => void,
  ) {
    this.#isShared = isShared;
    this.#announce = announce;
  }

  costOf(kernel: Kernel): Cost {
    return this.#entry(kernel).cost;
  }

  kernel(kernel: Kernel, isSpread: boolean): Executable {
    const { program, hasAtomics, variants } = this.#entry(kernel);
    const isThreaded = isSpread && hasAtomics;
    return (variants[Number(isThreaded)] ??= this.#add(
      compile(program, { isShared: this.#isShared, isThreaded }),
    ));
  }

  transfer(name: 'fill' | 'copy'): Executable {
    return (this.#transfers[name] ??= this.#add(compileTransfer(name, this.#isShared)));
  }

  #entry(kernel: Kernel): Entry {
    let entry = this.#entries.get(kernel);
    if (!entry) {
      const program = programOf(kernel);
      const hasAtomics = buffersOf(kernel).some(({ atomic }) => atomic);
      entry = { program, cost: costOf(program), hasAtomics, variants: [] };
      this.#entries.set(kernel, entry);
    }
    return entry;
  }

  #add({ bytes, frameBytes }: Compiled): Executable {
    const executable = { id: this.#nextId++, frameBytes };
    this.#announce({ kind: 'learn', id: executable.id, module: new WebAssembly.Module(bytes) });
    this.#registry.register(executable, executable.id);
    return executable;
  }
}
