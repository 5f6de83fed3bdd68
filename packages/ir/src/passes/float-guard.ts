import { apply, define, Value } from '../builder/value.ts';
import { isConstant, type Kernel, type Operand } from '../nodes.ts';
import type { Op } from '../ops.ts';
import { scalarOf } from '../types.ts';
import { mapOperands, operandsOf } from '../walk.ts';
import { currentTrace } from '../builder/trace.ts';
import { rewrite } from './rewrite.ts';

/** The operations whose rounding a driver could fuse or reorder. */
const ROUNDING: readonly Op[] = ['add', 'sub', 'mul', 'convert'];

const isFloat = ({ type }: Operand): boolean => scalarOf(type) === 'f32';
const isFloatLiteral = (operand: Operand): boolean => isConstant(operand) && isFloat(operand);

/**
 * Hides each rounded result and each float literal from the driver's compiler, which would
 * otherwise fuse `a * b + c`, reassociate sums, and drop the sign of `x * 0`.
 */
export function guardFloats(kernel: Kernel): Kernel {
  const hide = (operand: Operand): Operand =>
    isFloatLiteral(operand) ? apply('opaque', new Value(operand)).operand() : operand;
  return rewrite(kernel, (original) => {
    const isOpaque =
      original.kind === 'let' &&
      original.expression.kind === 'op' &&
      original.expression.op === 'opaque';
    // A literal that is only stored meets no arithmetic.
    if (isOpaque || original.kind === 'store') return undefined;
    const statement = operandsOf(original).some(isFloatLiteral)
      ? mapOperands(original, hide)
      : original;
    if (statement.kind === 'let' && isFloat(statement.result)) {
      const { expression, result } = statement;
      if (expression.kind === 'op' && ROUNDING.includes(expression.op)) {
        return apply('opaque', define(result.type, expression));
      }
    }
    currentTrace().add(statement);
    return 'replaced';
  });
}
