import type { Target } from '../device.ts';
import type { Kernel } from '../nodes.ts';
import { approximateFloatEdges, settleFloatEdges } from './float-edges.ts';
import { guardFloats, hideUnwritableLiterals } from './float-guard.ts';
import { orderFloatsAsIntegers } from './float-order.ts';
import { settleIntegerEdges } from './integer-edges.ts';
import { replaceLackingOps } from './lacking-ops.ts';
import { inFloatMode, type LowerOptions } from './lower-ieee.ts';
import { hideMagnitudeMasks } from './magnitude-masks.ts';
import { keepBranchesShallow } from './shallow-branches.ts';
import { simplify } from './simplify.ts';
import { softenFloats } from './soft-float.ts';
import { keepSubnormals } from './underflow/keep-subnormals.ts';
import { hideZeroVectors } from './zero-vectors.ts';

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
  let lowered = inFloatMode(kernel, target, options);
  if (!target.ieee) lowered = lowerFloats(simplify(lowered), target, options);
  lowered = simplify(settleIntegerEdges(lowered));
  const complete = replaceLackingOps(lowered, target.lacks);
  if (complete !== lowered) lowered = simplify(complete);
  if (target.ieee) return lowered;
  const shallow = keepBranchesShallow(lowered);
  if (shallow !== lowered) lowered = simplify(shallow);
  return hideMagnitudeMasks(hideZeroVectors(lowered));
}

function lowerFloats(kernel: Kernel, target: Target, options: LowerOptions): Kernel {
  if (options.softFloat) return softenFloats(kernel);
  if (options.fast) return hideUnwritableLiterals(approximateFloatEdges(kernel));
  let exact = orderFloatsAsIntegers(kernel);
  if (!options.flush && !target.keepsSubnormals) exact = keepSubnormals(exact, target);
  const guard = options.guard === false ? hideUnwritableLiterals : guardFloats;
  return settleFloatEdges(guard(simplify(exact)));
}
