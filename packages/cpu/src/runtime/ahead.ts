/** A kernel's code, made before the program runs. */
import { buffersOf, type Kernel, type MachineCode } from '@isobit/ir';
import { compile, type Compiled, type CompileOptions } from '../emit/compile.ts';
import { optimise } from '../optimise/optimise.ts';
import { withUnsharedMemory } from '../wasm/module.ts';
import { outlineOf, type Outline } from './outline.ts';

export interface Facts {
  readonly outline: Outline;
  /** For each module: that for one thread, and that for several if it differs. */
  readonly frameBytes: readonly number[];
}

export const hasAtomics = (kernel: Kernel): boolean =>
  buffersOf(kernel).some(({ atomic }) => atomic);

/** Takes a lowered kernel. */
export function compileAhead(kernel: Kernel): MachineCode<Facts> {
  const task = optimise(kernel, 'full');
  const compiled = (hasAtomics(kernel) ? [false, true] : [false]).map((isThreaded) =>
    compile(task, { isShared: true, isThreaded }),
  );
  return {
    facts: { outline: outlineOf(kernel), frameBytes: compiled.map(({ frameBytes }) => frameBytes) },
    modules: compiled.map(({ bytes }) => bytes),
  };
}

export function moduleIn(
  { facts, modules }: MachineCode<Facts>,
  { isShared, isThreaded }: CompileOptions,
): Compiled {
  const bytes = modules[Number(isThreaded)];
  return {
    // A view would take the whole archive with it to each worker.
    bytes: isShared ? new Uint8Array(bytes) : withUnsharedMemory(bytes),
    frameBytes: facts.frameBytes[Number(isThreaded)],
  };
}
