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
  tuning,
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

/** The same for a kernel that is hot. `task` is what `taskOf` gives for it. */
export function optimise(kernel: Kernel, effort: Effort, task: Kernel = taskOf(kernel)): Kernel {
  if (effort === 'quick') return task;
  const more = kernel.grid && tuning.forShaders;
  const held = replaceArraysWithScalars(
    unrollLoops(more ? taskOf(more.beforeLoops(kernel)) : task),
  );
  const scalar =
    more?.afterLoops(held, WIDTH) ?? hoistInvariants(removeDeadCode(foldComparisons(held)));
  const vector = vectoriseLoops(scalar, {
    width: WIDTH,
    // Lanes take each statement together, which is not the order of invocations.
    pays: (loop, lanes) =>
      (!task.sequence || !!more?.keepsSequence(scalar, loop)) &&
      (effort === 'vector' || vectorisingPays(loop.body, lanes, more?.spillsIn(loop.body, lanes))),
  });
  return hoistInvariants(removeDeadCode(eliminateBoundsChecks(vector)));
}
