/** Takes the jumps out of a block that is to be run as a part of something larger. */
import { when } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import type { Value } from '../builder/value.ts';
import type { Block, Statement } from '../nodes.ts';
import { exitsOf, isJump, isLoop, mapBlocks } from '../walk.ts';

/** Whether a jump leaves this statement. `inLoop` says that a loop around it takes `break`s. */
export function hasExit(statement: Statement, inLoop = false): boolean {
  return exitsOf(statement).some((exit) => exit === 'return' || !inLoop);
}

/** The block with each jump that leaves it replaced by what `write` adds. */
export function replaceExits(
  block: Block,
  write: (jump: Statement) => void,
  inLoop = false,
): Block {
  return block.flatMap((statement) => {
    if (!hasExit(statement, inLoop)) return statement;
    if (isJump(statement)) return currentTrace().block(() => write(statement));
    return mapBlocks(statement, (inner) => replaceExits(inner, write, inLoop || isLoop(statement)));
  });
}

export interface ExitFlag {
  /** Notes that a jump was taken. */
  raise(jump: Statement): void;
  isDown(): Value<'bool'>;
}

/** Adds a block to the trace. Where it would be left, it raises a flag and skips to its end. */
export function addWithoutExits(block: Block, flag: ExitFlag, inLoop = false): void {
  const trace = currentTrace();
  for (const [position, statement] of block.entries()) {
    if (!hasExit(statement, inLoop)) {
      trace.add(statement);
      continue;
    }
    if (isJump(statement)) {
      flag.raise(statement);
      if (inLoop) trace.add({ kind: 'break' });
      return;
    }
    trace.add(
      mapBlocks(statement, (inner) =>
        trace.block(() => addWithoutExits(inner, flag, inLoop || isLoop(statement))),
      ),
    );
    if (inLoop && isLoop(statement)) when(flag.isDown().not(), () => trace.add({ kind: 'break' }));
    if (inLoop || position === block.length - 1) continue;
    return when(flag.isDown(), () => addWithoutExits(block.slice(position + 1), flag));
  }
}
