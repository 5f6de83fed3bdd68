import { isConstant, type Block, type StatementOf } from '../nodes.ts';

/** How many rounds a loop can take: `Infinity` unless its bounds are constants. */
function mostRounds(loop: StatementOf<'loop' | 'for'>): number {
  if (loop.kind === 'loop' || !isConstant(loop.to)) return Infinity;
  const from = isConstant(loop.from) ? loop.from.bits[0] : 0;
  return Math.max(0, Math.ceil((loop.to.bits[0] - from) / loop.step));
}

/** The most emits to `memory` that one run of a block can make. */
export function mostEmits(block: Block, memory: string): number {
  let total = 0;
  for (const statement of block) {
    if (statement.kind === 'emit' && statement.memory === memory) total++;
    if (statement.kind === 'if') {
      total += Math.max(mostEmits(statement.accept, memory), mostEmits(statement.reject, memory));
    }
    if (statement.kind === 'loop' || statement.kind === 'for') {
      const perRound = mostEmits(statement.body, memory);
      const rounds = mostRounds(statement);
      if (perRound > 0 && rounds > 0) total += perRound * rounds;
    }
  }
  return total;
}
