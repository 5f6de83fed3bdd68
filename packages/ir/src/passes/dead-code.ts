import { zeroConstant } from '../ids.ts';
import type { Block, Kernel, Statement } from '../nodes.ts';
import { exitsIn, hasEffect, isJump, isLoop, mapBlocks, referencesOf } from '../walk.ts';
import { mapBodies, type RoutineCache } from './rewrite.ts';

const prunedRoutines: RoutineCache = new WeakMap();

/** Drops what cannot run or cannot affect a buffer. Buffers and uniforms stay declared. */
export function removeDeadCode(kernel: Kernel): Kernel {
  const arrays = new Set(
    kernel.memories.filter(({ space }) => space !== 'buffer').map(({ name }) => name),
  );
  const needed = new Set<Need>();
  const pruned = mapBodies(
    kernel,
    (body, routine) => {
      if (!routine) return prune(reachable(body), arrays, needed);
      const kept = prune(reachable(body), arrays, new Set());
      // A routine ends in a `return`, even if no path comes to it.
      return kept.at(-1)?.kind === 'return'
        ? kept
        : [...kept, { kind: 'return', value: zeroConstant(routine.result) }];
    },
    prunedRoutines,
  );
  return {
    ...pruned,
    memories: kernel.memories.filter(({ name }) => !arrays.has(name) || needed.has(name)),
  };
}

/** Of a statement whose nested blocks hold nothing unreachable. */
function neverEnds(statement: Statement | undefined): boolean {
  if (!statement) return false;
  if (statement.kind === 'if')
    return neverEnds(statement.accept.at(-1)) && neverEnds(statement.reject.at(-1));
  return statement.kind === 'loop' ? !exitsIn(statement.body).includes('break') : isJump(statement);
}

/** Without what follows a statement that every path jumps out of. */
export function reachable(block: Block): Block {
  const kept: Statement[] = [];
  for (const statement of block) {
    kept.push(statement.kind === 'let' ? statement : mapBlocks(statement, reachable));
    if (statement.kind !== 'let' && neverEnds(kept.at(-1))) break;
  }
  return kept;
}

/** An id, a label, an array's name or a loop, which live code reads or lies in. */
type Need = number | string | Statement;

/** `body` without what is neither `needed` nor leads to something that `acts`. */
export function prune(
  body: Block,
  arrays: ReadonlySet<string>,
  needed: Set<Need>,
  acts = hasEffect,
): Block {
  /** What a statement was dropped for, although an earlier one may yet need it. */
  const assumedDead = new Set<Need>();
  const isNeeded = (need: Need): boolean => needed.has(need) || !assumedDead.add(need);

  function isLive(statement: Statement, loop: Statement | undefined): boolean {
    switch (statement.kind) {
      case 'let':
        return needed.has(statement.result.id) || acts(statement.expression);
      case 'var':
      case 'set':
        return isNeeded(statement.variable.id);
      case 'store':
      case 'clear':
        return !arrays.has(statement.memory) || isNeeded(statement.memory);
      case 'break':
      case 'continue':
        return isNeeded(loop!);
      case 'leave':
        return isNeeded(statement.label);
      case 'if':
        return statement.accept.length + statement.reject.length > 0;
      default:
        return !('body' in statement) || statement.body.length > 0;
    }
  }

  function sweep(block: Block, loop: Statement | undefined): Block {
    const kept: Statement[] = [];
    for (let position = block.length - 1; position >= 0; position--) {
      const original = block[position];
      const statement =
        original.kind === 'let'
          ? original
          : mapBlocks(original, (nested) => sweep(nested, isLoop(original) ? original : loop));
      if (!isLive(statement, loop)) continue;
      kept.push(statement);
      for (const { id } of referencesOf(statement)) needed.add(id);
      if (statement.kind === 'block') needed.add(statement.label);
      else if (isLoop(original)) needed.add(original);
      else if (statement.kind === 'let' && 'memory' in statement.expression)
        needed.add(statement.expression.memory);
    }
    return kept.reverse();
  }

  for (;;) {
    assumedDead.clear();
    const kept = sweep(body, undefined);
    if (![...assumedDead].some((need) => needed.has(need))) return kept;
  }
}
