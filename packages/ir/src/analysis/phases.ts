/** Cuts a body where the invocations of a workgroup meet. */
import type { Block, Statement } from '../nodes.ts';
import { blocksOf } from '../walk.ts';

/** Statements that each invocation runs by itself, or one at or in which invocations meet. */
export type Piece = { readonly phase: Block } | { readonly meeting: Statement };

const holders = new WeakMap<Statement, boolean>();

/** Whether a statement is a barrier, a vote or a subgroup operation, or has one inside. */
export function holdsMeeting(statement: Statement): boolean {
  if (statement.kind === 'let')
    return statement.expression.kind === 'subgroup' || statement.expression.kind === 'vote';
  const blocks = blocksOf(statement);
  if (blocks.length === 0) return statement.kind === 'barrier';
  if (!holders.has(statement))
    holders.set(
      statement,
      blocks.some((block) => block.some(holdsMeeting)),
    );
  return holders.get(statement)!;
}

const cuts = new WeakMap<Block, Piece[]>();

/** Phases and meetings take turns. The first and last are phases, and any may be empty. */
export function piecesOf(block: Block): readonly Piece[] {
  if (cuts.has(block)) return cuts.get(block)!;
  let phase: Statement[] = [];
  const pieces: Piece[] = [{ phase }];
  for (const statement of block) {
    if (holdsMeeting(statement)) pieces.push({ meeting: statement }, { phase: (phase = []) });
    else phase.push(statement);
  }
  cuts.set(block, pieces);
  return pieces;
}
