import { blocksOf, isJump, mapBlocks, type Block, type Statement } from '@isobit/ir';

const breaksOut = (block: Block): boolean =>
  block.some(
    (each) => each.kind === 'break' || (each.kind === 'if' && blocksOf(each).some(breaksOut)),
  );

function neverEnds(statement: Statement): boolean {
  if (statement.kind === 'if') return blocksOf(statement).every((block) => block.some(neverEnds));
  return statement.kind === 'loop' ? !breaksOut(statement.body) : isJump(statement);
}

/** Without what follows a statement that every path jumps out of, since compilers warn of it. */
export function reachable(block: Block): Block {
  const kept = block.map((statement) => mapBlocks(statement, reachable));
  const last = kept.findIndex(neverEnds);
  return last < 0 ? kept : kept.slice(0, last + 1);
}
