import { apply, select, type Value } from '../builder/value.ts';
import type { Kernel } from '../nodes.ts';
import { isWide, scalarOf } from '../types.ts';
import { splatBits } from './fold.ts';
import { rewriteOps, type RoutineCache } from './rewrite.ts';

const settled: RoutineCache = new WeakMap();

/**
 * Removes the 32-bit integer cases on which the three languages disagree. Afterwards a shift count is
 * below 32, and `div` and `rem` on integers are unsigned with a divisor that is not zero.
 */
export function settleIntegerEdges(kernel: Kernel): Kernel {
  return rewriteOps(
    kernel,
    (op, [a, b], type) => {
      if (isWide(type)) return undefined;
      if (op === 'shl' || op === 'shr') return apply(op, a, apply('and', b, 31));
      if ((op !== 'div' && op !== 'rem') || scalarOf(type) === 'f32') return undefined;
      // Written for scalars; the builder applies the same operations lane by lane.
      if (scalarOf(type) === 'u32') return divideUnsigned(op, a as Value<'u32'>, b as Value<'u32'>);
      return divideSigned(op, a as Value<'i32'>, b as Value<'i32'>);
    },
    settled,
  );
}

function divideUnsigned(op: 'div' | 'rem', a: Value<'u32'>, b: Value<'u32'>): Value<'u32'> {
  // Dividing by 1 gives just what dividing by 0 should: the dividend, and no remainder.
  return apply(op, a, b.max(1));
}

function divideSigned(op: 'div' | 'rem', a: Value<'i32'>, b: Value<'i32'>): Value<'i32'> {
  const divisor = splatBits(b.operand())!;
  const shift = 31 - Math.clz32(divisor);
  // A shift rounds down, so a negative dividend is first raised by just under the divisor.
  if (op === 'div' && divisor === 1 << shift) return a.add(a.shr(31).and(divisor - 1)).shr(shift);
  const magnitude = divideUnsigned(op, a.abs().bitcast('u32'), b.abs().bitcast('u32')).bitcast(
    'i32',
  );
  const isNegative = (op === 'div' ? a.xor(b) : a).lt(0);
  return select(isNegative, magnitude.neg(), magnitude);
}
