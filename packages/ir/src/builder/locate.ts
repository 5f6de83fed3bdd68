/** Finds the user's line for every statement, which is too slow to do while a kernel is first built. */
import { narrow } from '../narrow-types.ts';
import type { Block, Kernel, Routine, Statement } from '../nodes.ts';
import { mapBlocks, statementsIn } from '../walk.ts';
import { traceAgain } from './checked-trace.ts';
import { userLocation } from './location.ts';

export interface Located {
  readonly kernel: Kernel;
  /** It was built from isobit's own code alone, as the primitives are. */
  readonly isShipped: boolean;
}

const outline = (statement: Statement): string =>
  statement.kind === 'let' ? statement.expression.kind + statement.result.id : statement.kind;

/** Builds the kernel and its functions once more. A body that then comes out otherwise keeps the lines that it has. */
export function located(source: Kernel): Located {
  const written = narrow.sourceOf?.(source);
  if (written) {
    const { kernel, isShipped } = located(written);
    return { kernel: narrow.widen!(kernel), isShipped };
  }
  // Where none of the user's code runs, the nearest line of theirs is the one that called this.
  const caller = userLocation();
  const routines = new Map<Routine, Routine>();

  function linesOf(body: Block): (string | undefined)[] | undefined {
    const [first, second] = [statementsIn(body), statementsIn(traceAgain(body) ?? [])];
    const isSame = first.map(outline).join() === second.map(outline).join();
    return isSame ? second.map(({ at }) => (at === caller ? undefined : at)) : undefined;
  }

  function withLines(body: Block, lines = linesOf(body)): Block {
    let position = 0;
    const visit = (block: Block): Block =>
      block.map((original) => {
        const statement = lines ? { ...original, at: lines[position++] } : original;
        if (statement.kind !== 'let' || statement.expression.kind !== 'call')
          return mapBlocks(statement, visit);
        const { routine } = statement.expression;
        if (!routines.has(routine))
          routines.set(routine, { ...routine, body: withLines(routine.body) });
        return {
          ...statement,
          expression: { ...statement.expression, routine: routines.get(routine)! },
        };
      });
    return visit(body);
  }

  const lines = linesOf(source.body);
  return {
    kernel: { ...source, body: withLines(source.body, lines) },
    isShipped: caller !== undefined && lines !== undefined && !lines.some(Boolean),
  };
}
