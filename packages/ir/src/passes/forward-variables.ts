import { isConstant, type Block, type Kernel, type Operand, type Statement } from '../nodes.ts';
import { isWide } from '../types.ts';
import { isLoop, mapBlocks, mapOperands, statementsIn } from '../walk.ts';

const assignedIn = (statement: Statement): number[] =>
  statementsIn([statement]).flatMap((each) => (each.kind === 'set' ? each.variable.id : []));

/**
 * Copy propagation: replaces each read of an integer variable by the one value that can reach it, so
 * that the index analyses see through it. A variable that a loop carries is left to `cursorsIn`.
 */
export function forwardVariables(kernel: Kernel): Kernel {
  const replacements = new Map<number, Operand>();
  const replace = (operand: Operand): Operand =>
    isConstant(operand) ? operand : (replacements.get(operand.id) ?? operand);

  /** `held` has the variables that are followed, with no value where several may reach. */
  function forward(block: Block, held: Map<number, Operand | undefined>): Block {
    return block.flatMap((original): Statement | [] => {
      const statement = mapOperands(original, replace);
      if (statement.kind === 'let') {
        const { expression, result } = statement;
        const value = expression.kind === 'get' && held.get(expression.variable.id);
        if (value) replacements.set(result.id, value);
        return value ? [] : statement;
      }
      if ('variable' in statement) {
        const { id, type } = statement.variable;
        if (statement.kind === 'var' ? type[0] !== 'f' && !isWide(type) : held.has(id))
          held.set(id, statement.value);
        return statement;
      }
      const assigned = assignedIn(statement).filter((id) => held.has(id));
      if (isLoop(statement)) for (const id of assigned) held.delete(id);
      const forwarded = mapBlocks(statement, (nested) => forward(nested, new Map(held)));
      for (const id of assigned) held.set(id, undefined);
      return forwarded;
    });
  }
  return { ...kernel, body: forward(kernel.body, new Map()) };
}
