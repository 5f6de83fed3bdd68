/** The shared passes that the CPU asks for, in order. */
import {
  eliminateBoundsChecks,
  foldComparisons,
  hoistInvariants,
  inlineCalls,
  labelJumps,
  loopOverInvocations,
  removeDeadCode,
  replaceArraysWithScalars,
  unrollLoops,
  vectoriseLoops,
  type Kernel,
} from '@isobit/ir';
import { WIDTH } from '../wasm/code.ts';
import { vectorisingPays } from './vector-cost.ts';

/** How hard the compiler tries. `vector` vectorises even where that does not pay, for tests. */
export type Effort = 'quick' | 'full' | 'vector';

/** V8 does not inline WebAssembly, so we do, until a kernel would pass this many statements. */
const MOST_INLINED = 6000;

/** A lowered kernel as one thread runs it, which is ready to emit. */
export function taskOf(kernel: Kernel): Kernel {
  return inlineCalls(labelJumps(loopOverInvocations(kernel)), MOST_INLINED);
}

export function optimise(task: Kernel, effort: Effort): Kernel {
  if (effort === 'quick') return task;
  const scalar = foldComparisons(replaceArraysWithScalars(unrollLoops(task)));
  // Lanes take each statement together, which is not the order of invocations.
  const pays =
    task.sequence || effort === 'vector' ? (): boolean => !task.sequence : vectorisingPays;
  const vector = vectoriseLoops(hoistInvariants(removeDeadCode(scalar)), { width: WIDTH, pays });
  return hoistInvariants(removeDeadCode(eliminateBoundsChecks(vector)));
}
