/** Program slicing: the part of a kernel that decides what it writes to some buffers. */
import { canFollow, canMeet, isWrite, sitesOf } from '../analysis/sites.ts';
import { buffersOf, memoryNamed, type Block, type Kernel, type Statement } from '../nodes.ts';
import { removeDeadCode } from '../passes/dead-code.ts';
import { accessOf, mapBlocks, statementsIn } from '../walk.ts';
import { writtenBy } from './derive.ts';
import { withOwnMemories } from './slots.ts';

export interface Slice {
  readonly kernel: Kernel;
  /** Other buffers that it must write, to read them back. It runs on copies of them. */
  readonly copied: readonly string[];
}

export function sliceFor(kernel: Kernel, roots: readonly string[]): Slice {
  const readBack = readsOfWrites(kernel);
  const kept = new Set(roots);
  const body = upToLast(kernel.body, (statement) => kept.has(writtenBy(statement)!));
  for (;;) {
    const needsBarriers = kept.size > roots.length;
    const isKept = (name: string): boolean =>
      kept.has(name) || memoryNamed(kernel, name).space === 'local';
    const prune = (block: Block): Block =>
      block.flatMap((statement): Statement | [] => {
        if (statement.kind === 'barrier' && !needsBarriers) return [];
        const target = writtenBy(statement);
        if (target === undefined || isKept(target)) return mapBlocks(statement, prune);
        if (statement.kind !== 'let') return [];
        const { memory, index, offset } = accessOf(statement)!;
        return { ...statement, expression: { kind: 'load', memory, index, offset } };
      });
    const slice = removeDeadCode({ ...kernel, body: prune(body) });
    const wanted = statementsIn(slice.body).flatMap((statement) =>
      statement.kind === 'let' ? (readBack.get(statement.result.id) ?? []) : [],
    );
    if (wanted.every(isKept)) {
      const final = withOwnMemories(slice, roots);
      const written = buffersOf(final).filter(({ access }) => access !== 'input');
      const copied = written.map(({ name }) => name).filter((name) => !roots.includes(name));
      return { kernel: final, copied };
    }
    for (const name of wanted) kept.add(name);
  }
}

/** The memory of each value that may be read after this dispatch has written it. */
function readsOfWrites(kernel: Kernel): Map<number, string> {
  const reads = new Map<number, string>();
  for (const [memory, sites] of sitesOf(kernel).written) {
    const writes = sites.filter(isWrite);
    for (const site of sites) {
      if (site.statement.kind !== 'let') continue;
      if (site.isAtomic || writes.some((write) => canFollow(site, write) && canMeet(site, write)))
        reads.set(site.statement.result.id, memory);
    }
  }
  return reads;
}

/** Drops what no wanted statement can follow, which may be a `return` that depends on anything. */
function upToLast(block: Block, isWanted: (statement: Statement) => boolean): Block {
  const end = block.findLastIndex((statement) => statementsIn([statement]).some(isWanted));
  if (end < 0) return [];
  const last = block[end];
  return [
    ...block.slice(0, end),
    last.kind === 'if' ? mapBlocks(last, (inner) => upToLast(inner, isWanted)) : last,
  ];
}
