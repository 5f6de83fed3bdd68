import { piecesOf } from '../analysis/phases.ts';
import type { Block, Statement, StatementOf } from '../nodes.ts';
import type { Invocation } from './invocation.ts';

/** A barrier, or a subgroup operation or vote whose result the caller must give each invocation. */
export interface Meeting {
  readonly statement: StatementOf<'barrier' | 'let'>;
  /** Those that reach it. */
  readonly active: readonly Invocation[];
}

/** Runs the invocations of a workgroup through a block, each phase in the order given. */
export function* runTogether(block: Block, entering: readonly Invocation[]): Generator<Meeting> {
  for (const piece of piecesOf(block)) {
    const active = entering.filter(({ jump }) => !jump);
    if (active.length === 0) return;
    if ('meeting' in piece) yield* meet(piece.meeting, active);
    else for (const invocation of active) invocation.jump = invocation.run(piece.phase);
  }
}

function* meet(statement: Statement, active: readonly Invocation[]): Generator<Meeting> {
  if (statement.kind === 'if') {
    const accepts = (invocation: Invocation): boolean => invocation.word(statement.condition) !== 0;
    const rejecting = active.filter((invocation) => !accepts(invocation));
    yield* runTogether(statement.accept, active.filter(accepts));
    yield* runTogether(statement.reject, rejecting);
  } else if (statement.kind === 'loop' || statement.kind === 'for') {
    for (let round = 0, going = active; going.length > 0; round++) {
      going = going.filter((invocation) => invocation.startRound(statement, round));
      yield* runTogether(statement.body, going);
      going = going.filter((invocation) => {
        const { jump } = invocation;
        if (jump !== 'return') invocation.jump = undefined;
        return jump !== 'return' && jump !== 'break';
      });
    }
  } else {
    yield { statement: statement as Meeting['statement'], active };
  }
}
