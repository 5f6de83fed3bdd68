import { IndexAnalysis } from '../../analysis/indices.ts';
import { constantOf, Ranges } from '../../analysis/ranges.ts';
import { Ids } from '../../ids.ts';
import { isConstant, type Kernel, type Operand, type Statement } from '../../nodes.ts';
import { definitionsIn, mapBlocks, mapOperands } from '../../walk.ts';

/** Folds the comparisons that constant bounds decide, such as those that keep an index in its slot. */
export function foldComparisons(kernel: Kernel): Kernel {
  // Only constant bounds are read, so no statement that the analysis writes is kept.
  const ranges = new Ranges(new Ids(), new IndexAnalysis(definitionsIn(kernel.body)), false);
  const decided = new Map<number, Operand>();
  const replace = (operand: Operand): Operand =>
    isConstant(operand) ? operand : (decided.get(operand.id) ?? operand);

  function fold(original: Statement): Statement {
    const statement = decided.size > 0 ? mapOperands(original, replace) : original;
    if (statement.kind !== 'let') return mapBlocks(statement, (nested) => nested.map(fold));
    if (statement.expression.kind !== 'op') return statement;
    const { op, args } = statement.expression;
    if (op === 'select' && args[0].type === 'bool' && isConstant(args[0])) {
      decided.set(statement.result.id, args[args[0].bits[0] ? 1 : 2]);
    } else if (op === 'lt' && args[1].type === 'u32' && isConstant(args[1])) {
      const isBelow = constantOf(ranges.of(args[0]).high)! < args[1].bits[0];
      if (isBelow) decided.set(statement.result.id, { type: 'bool', bits: [1] });
    }
    return statement;
  }
  return { ...kernel, body: kernel.body.map(fold) };
}
