import { apply, select, type Value } from '../builder/value.ts';
import { bitsOf, floatOf, INFINITY, MAGNITUDE, SMALLEST_NORMAL } from '../maths/float-bits.ts';
import type { Flag, Float } from '../maths/lane-wise.ts';
import { softCompare } from '../maths/soft-conversions.ts';
import { isConstant, type Kernel } from '../nodes.ts';
import { OPS, type Op } from '../ops.ts';
import { scalarOf } from '../types.ts';
import { rewriteOps } from './rewrite.ts';

/**
 * Decides the order of floats with integers. A GPU may take a subnormal for zero, and its compiler
 * may take `!(a < b)` for `a >= b`, which is wrong for NaN.
 */
export function orderFloatsAsIntegers(kernel: Kernel): Kernel {
  return rewriteOps(kernel, (op, args, _, owner) => {
    if (owner.normalFloats || scalarOf(args[0].type) !== 'f32') return undefined;
    const [a, b] = args as Float[];
    if (OPS[op].yields === 'bool') return compare(op, a, b);
    if (op === 'min') return select(compare('lt', b, a), b, a);
    if (op === 'max') return select(compare('lt', a, b), b, a);
    return op === 'floor' || op === 'ceil' ? apply(op, awayFromZero(a)) : undefined;
  });
}

function compare(op: Op, a: Float, b: Float): Flag {
  if (op === 'ne' && isSame(a, b)) return bitsOf(a).and(MAGNITUDE).bitcast('i32').gt(INFINITY);
  return softCompare(op, bitsOf(a), bitsOf(b));
}

function isSame(a: Value, b: Value): boolean {
  const [first, second] = [a.operand(), b.operand()];
  return !isConstant(first) && !isConstant(second) && first.id === second.id;
}

/** A subnormal as a normal float between the same whole numbers. */
function awayFromZero(x: Float): Float {
  const bits = bitsOf(x);
  const isSubnormal = bits.and(MAGNITUDE).sub(1).lt(SMALLEST_NORMAL);
  return floatOf(select(isSubnormal, bits.or(SMALLEST_NORMAL), bits));
}
