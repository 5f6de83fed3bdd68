/** The part of lowering that every device needs. A page on the CPU fetches no more than this. */
import type { Target } from '../device.ts';
import type { Kernel } from '../nodes.ts';
import { flushTinyFloats } from './flush.ts';
import { settleIntegerEdges } from './integer-edges.ts';
import { canonicaliseNans } from './nans.ts';
import { replaceNativeOps, useFastForms } from './native-ops.ts';
import { simplify } from './simplify.ts';

export interface LowerOptions {
  /** Gives up identical bits for the driver's own float behaviour. */
  readonly fast?: boolean;
  /** Flushes tiny floats to zero alike on every back end. */
  readonly flush?: boolean;
  /** Makes a GPU compute floats with integer operations. The results are the same. */
  readonly softFloat?: boolean;
  /** Switching it off shows what drivers do unguarded. */
  readonly guard?: boolean;
}

export function inFloatMode(kernel: Kernel, target: Target, options: LowerOptions): Kernel {
  const isExact = !options.fast || options.softFloat;
  let lowered = isExact ? kernel : useFastForms(kernel, target);
  if (target.ieee || options.softFloat) lowered = replaceNativeOps(lowered);
  if (isExact) lowered = canonicaliseNans(lowered);
  return options.flush ? flushTinyFloats(lowered) : lowered;
}

/** `lower`, for a target that has IEEE floats and lacks nothing. */
export function lowerIeee(kernel: Kernel, target: Target, options: LowerOptions = {}): Kernel {
  return simplify(settleIntegerEdges(inFloatMode(kernel, target, options)));
}
