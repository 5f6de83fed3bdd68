/**
 * A pass reads what the passes before it left, whatever it writes itself. So a barrier that only keeps
 * reads ahead of later writes needs no pass of its own, on a device with no free stores.
 */
import { isShared } from '../analysis/contention.ts';
import { holdsMeeting, piecesOf } from '../analysis/phases.ts';
import { memoryNamed, type Block, type Kernel, type Statement } from '../nodes.ts';
import { isLoop, mapBlocks, statementsIn } from '../walk.ts';

/** With more, the stores might have to be counted, and then the pass might go to the CPU. */
const MOST_STORES = 16;

export function withoutReadBarriers(kernel: Kernel): Kernel {
  const sharedStoresIn = (block: Block): Statement[] =>
    statementsIn(block).filter(
      (each) => each.kind === 'store' && isShared(memoryNamed(kernel, each.memory)),
    );
  const canMerge = (before: Block, after: Block): boolean =>
    sharedStoresIn(before).length === 0 &&
    sharedStoresIn(after).length <= MOST_STORES &&
    sharedStoresIn(statementsIn(after).filter(isLoop)).length === 0 &&
    !statementsIn([...before, ...after]).some(
      (each) => each.kind === 'let' && each.expression.kind === 'atomic',
    );

  function merged(block: Block): Block {
    const pieces = piecesOf(block);
    let open: Block = [];
    return pieces.flatMap((piece, position): Statement | Block => {
      if ('phase' in piece) {
        open = [...open, ...piece.phase];
        return piece.phase;
      }
      const { phase: next } = pieces[position + 1] as { phase: Block };
      if (
        piece.meeting.kind === 'barrier' &&
        open.length > 0 &&
        next.length > 0 &&
        canMerge(open, next)
      )
        return [];
      open = [];
      // With no barrier left in it, a loop's rounds would run into one another.
      return mapBlocks(piece.meeting, (inner) => {
        const kept = merged(inner);
        return inner.some(holdsMeeting) && !kept.some(holdsMeeting)
          ? [...kept, { kind: 'barrier' }]
          : kept;
      });
    });
  }
  return { ...kernel, body: merged(kernel.body) };
}
