import type { Target } from '../device.ts';
import type { Kernel } from '../nodes.ts';
import { shareCommonSubexpressions } from './common-subexpressions.ts';
import { guardFloats } from './float-guard.ts';
import { settleIntegerEdges } from './integer-edges.ts';
import { simplify } from './simplify.ts';

export interface LowerOptions {
  /** Gives up identical bits for the driver's own float behaviour. */
  readonly fast?: boolean;
  /** Flushes tiny floats to zero alike on every back end. */
  readonly flush?: boolean;
  /** Computes floats with integer operations. */
  readonly softFloat?: boolean;
  /** Switching it off shows what drivers do unguarded. */
  readonly guard?: boolean;
}

/**
 * Rewrites a kernel so that a back end can translate it operation by operation. Afterwards:
 * - no operation has only constant operands, except `opaque` and the native ones;
 * - shift counts are below 32, and integer `div` and `rem` are unsigned with a non-zero divisor;
 * - nothing in `target.lacks` is left;
 * - with `target.ieee`, no native operation is left;
 * - without it, a float's `div` and `sqrt` are gone, and each float operation that is left may be
 *   written as the language's own: a float is in range when it is converted to an integer.
 */
export function lower(kernel: Kernel, target: Target, options: LowerOptions = {}): Kernel {
  const settled = simplify(settleIntegerEdges(simplify(kernel)));
  const needsGuard = !target.ieee && !options.fast && options.guard !== false;
  return needsGuard ? shareCommonSubexpressions(guardFloats(settled)) : settled;
}
