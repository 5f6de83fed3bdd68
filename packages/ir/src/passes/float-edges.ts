import { apply, coerce, select } from '../builder/value.ts';
import { correctedDiv, correctedSqrt, normalDiv } from '../maths/corrected.ts';
import { bitsOf, floatOf, MAGNITUDE, ONE } from '../maths/float-bits.ts';
import { wordLike, type Flag, type Float, type Int, type Word } from '../maths/lane-wise.ts';
import { saturate } from '../maths/soft-conversions.ts';
import { type Kernel } from '../nodes.ts';
import { scalarOf, withScalar, type Scalar } from '../types.ts';
import { rewriteOps } from './rewrite.ts';

/**
 * Replaces the float operations that shading languages leave inexact or undefined. It runs after
 * the guard, as what it adds gives the same bits however a compiler rearranges it.
 */
export function settleFloatEdges(kernel: Kernel): Kernel {
  return rewriteOps(kernel, (op, [a, b], type, owner) => {
    const [from, to] = [scalarOf(a.type), scalarOf(type)];
    if (op === 'sqrt') return correctedSqrt(a as Float);
    // A function that declares normal floats may still divide to make the others.
    const divide = owner === kernel && kernel.normalFloats ? normalDiv : correctedDiv;
    if (op === 'div' && to === 'f32') return divide(a as Float, b as Float);
    if (op !== 'convert' || (from === 'f32') === (to === 'f32')) return undefined;
    if (from === 'bool') return floatOf(select(a as Flag, wordLike(a, ONE), 0));
    if (to === 'f32') return nearestToInteger(a as Int);
    const bits = bitsOf(a as Float);
    if (to === 'bool') return bits.and(MAGNITUDE).ne(0);
    const truncate = (inRange: Flag): Word =>
      floatOf(select(inRange, bits, 0))
        .to(to as 'i32')
        .bitcast('u32');
    return saturate(bits, to === 'i32', truncate).bitcast(to);
  });
}

/** The same operations in fast mode, as the driver has them. */
export function approximateFloatEdges(kernel: Kernel): Kernel {
  return rewriteOps(kernel, (op, [a, b], type) => {
    if (scalarOf(a.type) !== 'f32') return undefined;
    if (op === 'sqrt') return apply('nativeSqrt', a);
    if (op === 'div') return apply('nativeDiv', a, b);
    const range = op === 'convert' && CONVERTIBLE[scalarOf(type)];
    return range ? (a as Float).clamp(...range).to(scalarOf(type)) : undefined;
  });
}

/** The lowest and highest floats that each integer type holds. */
const CONVERTIBLE: Partial<Record<Scalar, [number, number]>> = {
  i32: [-0x80000000, 0x7fffff80],
  u32: [0, 0xffffff00],
};

/** Both halves convert exactly, so the sum is the only rounding. Some drivers round a `u32` twice. */
function nearestToInteger(integer: Int): Float {
  const [high, low] = [integer.shr(16), integer.and(0xffff)];
  // Unhidden, a compiler may join the halves again.
  const scale: Float = apply('opaque', coerce(withScalar(integer.type, 'f32'), 0x10000));
  return high.bitcast('i32').to('f32').mul(scale).add(low.bitcast('i32').to('f32'));
}
