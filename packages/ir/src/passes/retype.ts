import type { Block, Kernel, Operand, Routine, Statement } from '../nodes.ts';
import type { Type } from '../types.ts';
import { mapBlocks, mapOperands } from '../walk.ts';
import { rewriteOps } from './rewrite.ts';

/** Gives values and declarations the types of their words, once they are only moved and bitcast. */
export function retype(kernel: Kernel, wordType: (type: Type) => Type): Kernel {
  const asWords = <T extends { type: Type }>(typed: T): T => ({
    ...typed,
    type: wordType(typed.type),
  });

  const routines = new Map<Routine, Routine>();

  function retypeRoutine(routine: Routine): Routine {
    const { parameters, result, body } = routine;
    if (!routines.has(routine)) {
      routines.set(routine, {
        ...routine,
        parameters: parameters.map(asWords),
        result: wordType(result),
        body: retypeBlock(body),
      });
    }
    return routines.get(routine)!;
  }

  function retypeStatement(statement: Statement): Statement {
    if ('variable' in statement) return { ...statement, variable: asWords(statement.variable) };
    if (statement.kind !== 'let') return mapBlocks(statement, retypeBlock);
    let { expression } = statement;
    if (expression.kind === 'get')
      expression = { ...expression, variable: asWords(expression.variable) };
    if (expression.kind === 'call')
      expression = { ...expression, routine: retypeRoutine(expression.routine) };
    return { ...statement, result: asWords(statement.result), expression };
  }

  function retypeBlock(block: Block): Block {
    return block.map((statement) => retypeStatement(mapOperands(statement, asWords<Operand>)));
  }

  const retyped = {
    ...kernel,
    uniforms: kernel.uniforms.map(asWords),
    memories: kernel.memories.map(asWords),
    body: retypeBlock(kernel.body),
  };
  return rewriteOps(retyped, (op, [value], type) =>
    op === 'bitcast' && value.type === type ? value : undefined,
  );
}
