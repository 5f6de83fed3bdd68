import type { Kernel } from '../nodes.ts';
import { shareCommonSubexpressions } from './common-subexpressions.ts';
import { removeDeadCode } from './dead-code.ts';
import { fold } from './fold.ts';

/** The passes that make a kernel smaller without changing a bit of its results. */
export function simplify(kernel: Kernel): Kernel {
  return removeDeadCode(shareCommonSubexpressions(fold(kernel)));
}

/** The same without folding, which must wait until lowering has applied the float mode. */
export function tidy(kernel: Kernel): Kernel {
  return removeDeadCode(shareCommonSubexpressions(kernel));
}
