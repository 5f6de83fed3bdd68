import { KernelError } from '../errors.ts';
import {
  isConstant,
  type Block,
  type BufferMemory,
  type Kernel,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import { blocksOf, statementsIn } from '../walk.ts';

export type CollectiveMemory = Extract<BufferMemory, { access: 'collective' }>;

/** How many rounds a loop can take: `Infinity` unless its bounds are constants. */
function mostRounds(loop: StatementOf<'loop' | 'for'>): number {
  if (loop.kind === 'loop' || !isConstant(loop.to)) return Infinity;
  const from = isConstant(loop.from) ? loop.from.bits[0] : 0;
  return Math.max(0, Math.ceil((loop.to.bits[0] - from) / loop.step));
}

/** The most emits to `memory` that one run of a block can make. */
export function mostEmits(block: Block, memory: string): number {
  const { passing, returning } = emitsOnPaths(block, memory);
  return Math.max(passing ?? 0, returning);
}

const isLoopJump = ({ kind }: Statement): boolean => kind === 'break' || kind === 'continue';

/** The most emits on a path that passes through a block, if any does, and on one that returns. */
function emitsOnPaths(block: Block, memory: string): { passing?: number; returning: number } {
  let [passing, returning] = [0, 0];
  for (const statement of block) {
    if (statement.kind === 'emit' && statement.memory === memory) passing++;
    // A path may have jumped to the next round before it got here.
    if (statement.kind === 'return' && !statementsIn(block).some(isLoopJump))
      return { returning: Math.max(returning, passing) };
    const inner = blocksOf(statement).map((each) => emitsOnPaths(each, memory));
    if (inner.length === 0) continue;
    const [before, once] = [passing, Math.max(...inner.map((each) => each.passing ?? 0))];
    const rounds =
      statement.kind === 'loop' || statement.kind === 'for' ? mostRounds(statement) : 1;
    if (once > 0 && rounds > 0) passing += once * rounds;
    const last = Math.max(...inner.map((each) => each.returning));
    if (last > 0) returning = Math.max(returning, (rounds > 1 ? passing : before) + last);
  }
  return { passing, returning };
}

/** What a run fails with when an invocation passes a collective's bound. */
export function tooManyEmits(kernel: Kernel, memory: CollectiveMemory): KernelError {
  const { name, emits } = memory;
  const problem = `an invocation emitted to "${name}" more than ${emits} times, so raise its collective()'s { emits }`;
  const emit = statementsIn(kernel.body).find((s) => s.kind === 'emit' && s.memory === name);
  return new KernelError(kernel.name, problem, emit?.at);
}
