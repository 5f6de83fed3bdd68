import { apply } from '../builder/value.ts';
import { MAGNITUDE } from '../maths/float-bits.ts';
import { isConstant, type Kernel } from '../nodes.ts';
import { shareCommonSubexpressions } from './common-subexpressions.ts';
import { rewriteOps } from './rewrite.ts';

/**
 * Mesa may hold any word as a float, and LLVM then compiles `(word & 0x7fffffff) == 0` as a float's
 * test, which takes small words for zero. It cannot, if it does not know the mask.
 */
export function hideMagnitudeMasks(kernel: Kernel): Kernel {
  let hidAny = false;
  const rewritten = rewriteOps(kernel, (op, args) => {
    if (op !== 'and') return undefined;
    const position = args
      .map((arg) => arg.operand())
      .findIndex((operand) => isConstant(operand) && operand.bits.includes(MAGNITUDE));
    if (position < 0) return undefined;
    hidAny = true;
    return apply(op, args[1 - position], apply('opaque', args[position]));
  });
  return hidAny ? shareCommonSubexpressions(rewritten) : kernel;
}
