import { isConstant, type Block, type Kernel, type Statement } from '../nodes.ts';
import { blocksOf, hasEffect, isJump, mapBlocks, operandsOf, statementsIn } from '../walk.ts';
import { mapBodies } from './rewrite.ts';

/** Drops what cannot run or cannot affect a buffer. Buffers and uniforms stay declared. */
export function removeDeadCode(kernel: Kernel): Kernel {
  const arrays = new Set(
    kernel.memories.filter(({ space }) => space !== 'buffer').map(({ name }) => name),
  );
  const pruned = mapBodies(kernel, (body) => prune(reachable(body), arrays));
  const used = new Set(statementsIn(pruned.body).map(memoryOf));
  return {
    ...pruned,
    memories: kernel.memories.filter(({ name }) => !arrays.has(name) || used.has(name)),
  };
}

function memoryOf(statement: Statement): string | undefined {
  const holder = statement.kind === 'let' ? statement.expression : statement;
  return 'memory' in holder ? holder.memory : undefined;
}

function reachable(block: Block): Block {
  const jump = block.findIndex(isJump);
  return (jump < 0 ? block : block.slice(0, jump + 1)).map((statement) =>
    mapBlocks(statement, reachable),
  );
}

function prune(body: Block, arrays: ReadonlySet<string>): Block {
  const live = new Set<Statement>();
  /** Ids and array names that a live statement reads. */
  const read = new Set<number | string | undefined>();

  function isNeeded(statement: Statement, loop: Statement | undefined): boolean {
    switch (statement.kind) {
      case 'let':
        return read.has(statement.result.id) || hasEffect(statement.expression);
      case 'var':
      case 'set':
        return read.has(statement.variable.id);
      case 'store':
        return !arrays.has(statement.memory) || read.has(statement.memory);
      case 'break':
      case 'continue':
        return live.has(loop!);
      case 'if':
      case 'for':
      case 'loop':
        return blocksOf(statement).some((block) => block.some((inner) => live.has(inner)));
      default:
        return true;
    }
  }

  function mark(block: Block, loop: Statement | undefined): void {
    for (const statement of block.toReversed()) {
      for (const nested of blocksOf(statement))
        mark(nested, statement.kind === 'if' ? loop : statement);
      if (live.has(statement) || !isNeeded(statement, loop)) continue;
      live.add(statement);
      for (const operand of operandsOf(statement)) if (!isConstant(operand)) read.add(operand.id);
      if (statement.kind !== 'let') continue;
      read.add(
        statement.expression.kind === 'get'
          ? statement.expression.variable.id
          : memoryOf(statement),
      );
    }
  }

  for (let known = -1; known !== live.size;) {
    known = live.size;
    mark(body, undefined);
  }
  const keep = (block: Block): Block =>
    block.filter((s) => live.has(s)).map((s) => mapBlocks(s, keep));
  return keep(body);
}
