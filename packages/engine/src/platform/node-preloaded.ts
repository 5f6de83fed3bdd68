import { GPU_LOWERING } from '../plans/gpu-lowering.ts';
import type { Lowerings } from '../plans/setting.ts';
import { PRECOMPILED } from '../precompiled/library.ts';
import { WIDE_LOWERINGS } from '../wide/plan.ts';

/** A program that is not fetched has no reason to leave any out. */
export const PRELOADED: Lowerings = {
  ...WIDE_LOWERINGS,
  ...GPU_LOWERING,
  precompiled: PRECOMPILED,
};
