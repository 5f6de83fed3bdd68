/** Cuts a body where the invocations of a workgroup meet. */
import type { Block, Statement } from '../nodes.ts';
import { blocksOf, isJump, isLoop, statementsIn } from '../walk.ts';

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

/** A phase, numbered in program order. */
export interface Phase {
  readonly position: number;
  /** Whether it lies in a loop that holds a meeting, and so may run many times. */
  readonly repeats: boolean;
  /** The phases that may run just before or after it with no barrier between, itself included. */
  readonly unfenced: Set<Phase>;
}

export function phasesOf(body: Block): Map<Block, Phase> {
  const phases = new Map<Block, Phase>();
  /** `open` are the phases since the last barrier. Those from which a loop is left join `leaving`. */
  function visit(block: Block, entering: Phase[], leaving: Phase[] | undefined): Phase[] {
    let open = entering;
    for (const piece of piecesOf(block)) {
      if ('phase' in piece) {
        const fresh = { position: phases.size, repeats: !!leaving, unfenced: new Set<Phase>() };
        const phase = phases.get(piece.phase) ?? fresh;
        phases.set(piece.phase, phase);
        open = [...new Set([...open, phase])];
        for (const other of open) {
          other.unfenced.add(phase);
          phase.unfenced.add(other);
        }
        if (statementsIn(piece.phase).some(isJump)) leaving?.push(...open);
        continue;
      }
      const { meeting } = piece;
      if (meeting.kind === 'barrier') open = [];
      if (meeting.kind === 'if')
        open = blocksOf(meeting).flatMap((inner) => visit(inner, open, leaving));
      if (!isLoop(meeting)) continue;
      const left: Phase[] = [];
      const afterOne = visit(meeting.body, open, left);
      const afterMore = visit(meeting.body, [...afterOne, ...left], left);
      open = meeting.kind === 'for' ? [...open, ...afterMore, ...left] : left;
    }
    return open;
  }
  visit(body, [], undefined);
  return phases;
}
