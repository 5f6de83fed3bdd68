import { IndexAnalysis, isWord } from '../analysis/indices.ts';
import { isConstant, type Block, type Kernel, type Operand, type Statement } from '../nodes.ts';
import { definitionsIn, mapBlocks, mapOperands } from '../walk.ts';

/**
 * Value numbering by polynomials: an integer that equals an earlier one is replaced by it. That
 * undoes the cutting of an index into coordinates which are only put together again.
 */
export function shareEqualIndices(kernel: Kernel): Kernel {
  const indices = new IndexAnalysis(definitionsIn(kernel.body));
  const available = new Map<string, Operand>();
  const replacements = new Map<number, Operand>();
  const replace = (operand: Operand): Operand =>
    isConstant(operand) ? operand : (replacements.get(operand.id) ?? operand);

  const keyOf = (value: Operand): string => `${value.type} ${indices.polynomialOf(value).key}`;

  function share(block: Block): Block {
    const added: string[] = [];
    const kept = block.flatMap((original): Statement | [] => {
      const statement = mapOperands(original, replace);
      if (statement.kind === 'for') available.set(keyOf(statement.counter), statement.counter);
      if (statement.kind !== 'let') return mapBlocks(statement, share);
      const { result } = statement;
      if (!isWord(result)) return statement;
      const key = keyOf(result);
      const earlier = available.get(key);
      if (earlier) {
        replacements.set(result.id, earlier);
        return [];
      }
      available.set(key, result);
      added.push(key);
      return statement;
    });
    for (const key of added) available.delete(key);
    return kept;
  }
  return { ...kernel, body: share(kernel.body) };
}
