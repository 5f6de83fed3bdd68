import { Ids, wordConstant } from '../ids.ts';
import { isConstant, type Block, type Kernel, type Statement, type StatementOf } from '../nodes.ts';
import type { Op } from '../ops.ts';
import { mapBlocks, statementsIn } from '../walk.ts';
import { Copier } from './copy.ts';
import { roundsOf } from './unroll.ts';

/**
 * Turns a loop over a workgroup that has rows into a loop over each row, if that is `width` long or
 * more. The row is then the same in all lanes, and the column rises evenly.
 */
export function loopOverRows(kernel: Kernel, width: number): Kernel {
  const ids = Ids.beside(kernel.body);

  function nest(loop: StatementOf<'for'>, rounds: number): Statement {
    /** The constant by which a statement shifts or masks the counter. */
    function amountOf(statement: Statement, op: Op): number | undefined {
      if (statement.kind !== 'let' || statement.expression.kind !== 'op') return undefined;
      const [value, amount] = statement.expression.args;
      const isOnCounter = !isConstant(value) && value.id === loop.counter.id;
      return statement.expression.op === op && isOnCounter && isConstant(amount)
        ? amount.bits[0]
        : undefined;
    }
    const shifts = statementsIn(loop.body).flatMap((each) => amountOf(each, 'shr') ?? []);
    const shift = Math.min(...shifts);
    const length = 2 ** shift;
    if (length < width || length >= rounds || rounds % length > 0) return loop;

    const [row, column] = [ids.fresh('u32'), ids.fresh('u32')];
    const round: Statement[] = [];
    const args = [ids.compute(round, 'mul', row, wordConstant(length)), column];
    round.push({ kind: 'let', result: loop.counter, expression: { kind: 'op', op: 'add', args } });
    new Copier(ids, (statement, _, copier) => {
      const isRow = amountOf(statement, 'shr') === shift;
      if (!isRow && amountOf(statement, 'and') !== length - 1) return false;
      copier.replace((statement as StatementOf<'let'>).result, isRow ? row : column);
      return true;
    }).copy(loop.body, round);
    const body = [{ ...loop, counter: column, to: wordConstant(length), body: round }];
    return { ...loop, counter: row, to: wordConstant(rounds / length), schedule: undefined, body };
  }

  const visit = (block: Block): Block =>
    block.map((statement) => {
      if (statement.kind !== 'for' || !statement.schedule) return mapBlocks(statement, visit);
      const rounds = roundsOf(statement);
      return rounds ? nest(statement, rounds) : statement;
    });
  return { ...kernel, body: visit(kernel.body) };
}
