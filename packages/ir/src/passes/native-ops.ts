import { apply, define, Value } from '../builder/value.ts';
import type { Target } from '../device.ts';
import { literalLike, type Float } from '../maths/lane-wise.ts';
import type { Kernel, Routine } from '../nodes.ts';
import { OPS, type Op } from '../ops.ts';
import { opsUsedBy } from './ops-used.ts';
import { rewrite, rewriteOps } from './rewrite.ts';

const nativeOpsIn = (ops: Iterable<Op>): Op[] => [...ops].filter((op) => OPS[op].native);

/** Uses the fast form of each routine that has one, if the target can do it natively. */
export function useFastForms(kernel: Kernel, { ieee }: Target): Kernel {
  const isWorthwhile = (fast: Op | Routine): boolean =>
    !ieee ||
    nativeOpsIn(typeof fast === 'string' ? [fast] : opsUsedBy(fast)).every((op) => op in STAND_INS);
  return rewrite(kernel, (statement) => {
    if (statement.kind !== 'let' || statement.expression.kind !== 'call') return undefined;
    const { routine, args } = statement.expression;
    if (!routine.fast || !isWorthwhile(routine.fast)) return undefined;
    if (typeof routine.fast !== 'string')
      return define(routine.result, { kind: 'call', routine: routine.fast, args });
    const [first, ...rest] = args.map((arg) => new Value(arg));
    return apply(routine.fast, first, ...rest);
  });
}

/** What an IEEE target does in one or two instructions. It is given no other native operation. */
const STAND_INS: Partial<Record<Op, (a: Float, b: Float) => Float>> = {
  nativeDiv: (a, b) => a.div(b),
  nativeSqrt: (a) => a.sqrt(),
  nativeRsqrt: (a) => literalLike(a, 1).div(a.sqrt()),
};

/** For targets with no approximations of their own. */
export function replaceNativeOps(kernel: Kernel): Kernel {
  if (nativeOpsIn(opsUsedBy(kernel)).length === 0) return kernel;
  return rewriteOps(kernel, (op, args) => STAND_INS[op]?.(...(args as [Float, Float])));
}
