import type { LaneUniformity } from '../analysis/lanes.ts';
import type { Block, Kernel, StatementOf } from '../nodes.ts';

/** Optimising passes that only some kernels gain from. None changes a result. */
export interface Tuning {
  /** Takes a lowered kernel. */
  beforeLoops(kernel: Kernel): Kernel;
  /** Takes a task, for a back end with vectors of `width`. */
  afterLoops(task: Kernel, width: number): Kernel;
  /** Whether a loop of a task that runs in sequence may be vectorised all the same. */
  keepsSequence(task: Kernel, loop: StatementOf<'for'>): boolean;
  /** The loads and stores that a body would add for want of registers, if it were vectorised. */
  spillsIn(body: Block, lanes: LaneUniformity): number;
}

/** Reading a shader fills this in, so that a page that reads none does not fetch the passes. */
export const tuning: { forShaders?: Tuning } = {};
