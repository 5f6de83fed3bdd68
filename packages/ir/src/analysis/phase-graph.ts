/** Which of a kernel's phases may run next to which. */
import type { Block } from '../nodes.ts';
import { blocksOf, isJump, isLoop, statementsIn } from '../walk.ts';
import { piecesOf } from './phases.ts';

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
