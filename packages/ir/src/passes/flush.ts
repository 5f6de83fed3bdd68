import { currentTrace } from '../builder/trace.ts';
import { define, select } from '../builder/value.ts';
import { bitsOf, floatOf, MAGNITUDE, SIGN, SMALLEST_NORMAL } from '../maths/float-bits.ts';
import type { Float } from '../maths/lane-wise.ts';
import { isConstant, type Expression, type Kernel, type Operand } from '../nodes.ts';
import { OPS, type Op } from '../ops.ts';
import { scalarOf } from '../types.ts';
import { mapOperands } from '../walk.ts';
import { rewrite } from './rewrite.ts';

const MAY_UNDERFLOW: readonly Op[] = ['add', 'sub', 'mul', 'div', 'bitcast'];

/**
 * Turns each float of magnitude 2^-126 or less into a zero of its sign, where it enters a kernel
 * and where it is computed. 2^-126 itself goes because a smaller result may round up to it, and
 * drivers differ on whether they flush before rounding or after.
 */
export function flushTinyFloats(kernel: Kernel): Kernel {
  return rewrite(kernel, (original) => {
    const statement = mapOperands(original, flushLiteral);
    if (statement.kind === 'let' && scalarOf(statement.result.type) === 'f32') {
      const { result, expression, at } = statement;
      if (mayBeTiny(expression)) return flush(define(result.type as 'f32', expression, at));
    }
    currentTrace().add(statement);
    return 'replaced';
  });
}

function mayBeTiny(expression: Expression): boolean {
  if (expression.kind !== 'op') return expression.kind === 'load' || expression.kind === 'uniform';
  if (scalarOf(expression.args[0].type) === 'f64') return true;
  return MAY_UNDERFLOW.includes(expression.op) || OPS[expression.op].native === true;
}

function flush(x: Float): Float {
  const bits = bitsOf(x);
  // Compared as i32, which SIMD instruction sets do in one step.
  const isKept = bits.and(MAGNITUDE).bitcast('i32').gt(SMALLEST_NORMAL);
  return floatOf(select(isKept, bits, bits.and(SIGN)));
}

function flushLiteral(operand: Operand): Operand {
  if (!isConstant(operand) || scalarOf(operand.type) !== 'f32') return operand;
  const flushed = (bits: number): number =>
    (bits & MAGNITUDE) > SMALLEST_NORMAL ? bits : (bits & SIGN) >>> 0;
  return { ...operand, bits: operand.bits.map(flushed) };
}
