/**
 * Shader compilers turn a vector of zeros into SPIR-V's null constant. Once that has been through a
 * swizzle or a `min`, SwiftShader's optimiser folds integer operations on it wrongly: `~zeros.zzx`
 * becomes zero. So no such vector is left where a compiler could carry it forward.
 */
import { currentTrace } from '../builder/trace.ts';
import { apply, coerce, define, Value } from '../builder/value.ts';
import { isConstant, memoryNamed, type Kernel, type Operand, type Statement } from '../nodes.ts';
import type { Op } from '../ops.ts';
import { lanesOf, scalarOf, withScalar, type Type } from '../types.ts';
import { mapOperands, operandsOf } from '../walk.ts';
import { shareCommonSubexpressions } from './common-subexpressions.ts';
import { rewrite } from './rewrite.ts';

const PASSING_ON: readonly Op[] = ['min', 'max', 'select'];

const isAtRisk = (type: Type): boolean => lanesOf(type) > 1 && scalarOf(type) !== 'f32';
const isZeros = (operand: Operand): boolean =>
  isConstant(operand) && isAtRisk(operand.type) && operand.bits.every((word) => word === 0);

function hidden(operand: Operand): Operand {
  if (!isZeros(operand)) return operand;
  if (scalarOf(operand.type) !== 'bool') return apply('opaque', new Value(operand)).operand();
  const words: Value<'u32'> = apply('opaque', coerce(withScalar(operand.type, 'u32'), 0));
  return words.ne(0).operand();
}

function passesOperandsOn(statement: Statement): boolean {
  if (statement.kind !== 'let' || statement.expression.kind !== 'op') return true;
  return PASSING_ON.includes(statement.expression.op);
}

export function hideZeroVectors(kernel: Kernel): Kernel {
  let hidAny = false;
  const rewritten = rewrite(kernel, (statement) => {
    if (statement.kind === 'let' && statement.expression.kind === 'load') {
      const { expression, result } = statement;
      const memory = memoryNamed(kernel, expression.memory);
      // Such a load may be seen to be out of range, and so to give zeros.
      const isInSight = memory.space !== 'buffer' || isConstant(expression.index);
      if (!isInSight || !isAtRisk(result.type)) return undefined;
      hidAny = true;
      return apply('opaque', define(result.type, expression));
    }
    if (!passesOperandsOn(statement) || !operandsOf(statement).some(isZeros)) return undefined;
    hidAny = true;
    currentTrace().add(mapOperands(statement, hidden));
    return 'replaced';
  });
  return hidAny ? shareCommonSubexpressions(rewritten) : kernel;
}
