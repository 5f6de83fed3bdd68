import { buffersOf, type Block, type Kernel, type Statement, type StatementOf } from '../nodes.ts';
import { blocksOf, definedId, isLoop, isPure, mapBlocks, referencesOf } from '../walk.ts';

/** The variables that each loop sets, in its own body or deeper. */
function assignmentsByLoop(body: Block): Map<Statement, Set<number>> {
  const assignments = new Map<Statement, Set<number>>();
  function visit(block: Block, open: readonly Set<number>[]): void {
    for (const statement of block) {
      if (statement.kind === 'let') continue;
      if (statement.kind === 'set') for (const changed of open) changed.add(statement.variable.id);
      if (isLoop(statement)) assignments.set(statement, new Set());
      const inner = isLoop(statement) ? [...open, assignments.get(statement)!] : open;
      for (const nested of blocksOf(statement)) visit(nested, inner);
    }
  }
  visit(body, []);
  return assignments;
}

interface OpenLoop {
  /** The block that the loop will be appended to. */
  readonly before: Statement[];
  readonly changed: ReadonlySet<number>;
}

/** Loop-invariant code motion: moves each value out of the loops that cannot change it. */
export function hoistInvariants(kernel: Kernel): Kernel {
  const inputs = new Set(
    buffersOf(kernel).flatMap(({ access, name }) => (access === 'input' ? name : [])),
  );
  const assignments = assignmentsByLoop(kernel.body);
  /** How many loops enclose each definition, once it has moved. */
  const depths = new Map<number, number>();
  const loops: OpenLoop[] = [];

  function depthOf(statement: StatementOf<'let'>, isConditional: boolean): number {
    const { expression } = statement;
    let least = 0;
    if (expression.kind === 'get') {
      least = loops.findLastIndex(({ changed }) => changed.has(expression.variable.id)) + 1;
    } else if (expression.kind === 'load') {
      // The proof that a load is in bounds holds only where it stands.
      if (isConditional || expression.inBounds || !inputs.has(expression.memory))
        return loops.length;
    } else if (!isPure(expression)) {
      return loops.length;
    }
    for (const { id } of referencesOf(statement)) least = Math.max(least, depths.get(id) ?? 0);
    return least;
  }

  function hoist(block: Block, isConditional: boolean): Block {
    const kept: Statement[] = [];
    for (const statement of block) {
      if (statement.kind === 'let') {
        const depth = depthOf(statement, isConditional);
        depths.set(statement.result.id, depth);
        (loops[depth]?.before ?? kept).push(statement);
        continue;
      }
      const changed = assignments.get(statement);
      if (changed) loops.push({ before: kept, changed });
      const id = definedId(statement);
      if (id !== undefined) depths.set(id, loops.length);
      const moved = mapBlocks(statement, (nested) =>
        hoist(nested, !changed && (isConditional || statement.kind === 'if')),
      );
      if (changed) loops.pop();
      kept.push(moved);
    }
    return kept;
  }

  return { ...kernel, body: hoist(kernel.body, false) };
}
