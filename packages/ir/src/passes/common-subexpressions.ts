import {
  isConstant,
  memoryNamed,
  type Block,
  type Expression,
  type Kernel,
  type Operand,
  type Reference,
  type Routine,
  type Statement,
} from '../nodes.ts';
import { mapBlocks, mapOperands } from '../walk.ts';
import { mapBodies, type RoutineCache } from './rewrite.ts';

const shared: RoutineCache = new WeakMap();

/** Computes each value once, where an identical expression is already in scope. */
export function shareCommonSubexpressions(kernel: Kernel): Kernel {
  return mapBodies(kernel, (body) => shareWithin(kernel, body), shared);
}

function keyOfOperands(operands: readonly Operand[]): string {
  let key = '';
  for (const each of operands)
    key += isConstant(each) ? ` ${each.type}:${each.bits}` : ` ${each.id}`;
  return key;
}

function shareWithin(kernel: Kernel, body: Block): Block {
  const available = new Map<string, Reference>();
  const replacements = new Map<number, Reference>();
  const routines = new Map<Routine, number>();
  // Advances whenever a variable may have changed, so that no earlier read of one is reused.
  let epoch = 0;

  const replace = (operand: Operand): Operand =>
    isConstant(operand) ? operand : (replacements.get(operand.id) ?? operand);

  function keyOf(expression: Expression): string | undefined {
    switch (expression.kind) {
      case 'atomic':
      case 'subgroup':
      case 'vote':
        return undefined;
      case 'op':
        return expression.op + keyOfOperands(expression.args);
      case 'shuffle':
        return `shuffle ${expression.lanes}${keyOfOperands(expression.args)}`;
      case 'get':
        return `${expression.variable.id}@${epoch}`;
      case 'call':
        if (!routines.has(expression.routine)) routines.set(expression.routine, routines.size);
        return `call ${routines.get(expression.routine)}${keyOfOperands(expression.args)}`;
      case 'load': {
        const memory = memoryNamed(kernel, expression.memory);
        return memory.space === 'buffer' && memory.access === 'input'
          ? JSON.stringify(expression)
          : undefined;
      }
      default:
        return JSON.stringify(expression);
    }
  }

  function share(block: Block): Block {
    const kept: Statement[] = [];
    const added: string[] = [];
    for (const original of block) {
      if (original.kind === 'set' || 'body' in original) epoch++;
      const statement = mapBlocks(
        replacements.size > 0 ? mapOperands(original, replace) : original,
        share,
      );
      const expressionKey = statement.kind === 'let' ? keyOf(statement.expression) : undefined;
      if (statement.kind === 'let' && expressionKey) {
        const key = statement.result.type + expressionKey;
        const earlier = available.get(key);
        if (earlier) {
          replacements.set(statement.result.id, earlier);
          continue;
        }
        available.set(key, statement.result);
        added.push(key);
      }
      kept.push(statement);
    }
    for (const key of added) available.delete(key);
    return kept;
  }

  return share(body);
}
