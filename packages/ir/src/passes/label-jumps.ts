import { Ids } from '../ids.ts';
import type { Block, Kernel, Statement } from '../nodes.ts';
import { exitsIn, isLoop, mapBlocks, someStatement } from '../walk.ts';
import { mapBodies, type RoutineCache } from './rewrite.ts';

/** `body` in a block, unless nothing leaves it early. */
export function inBlock(label: number, body: Block): Block {
  const last = body.at(-1);
  const trimmed = last?.kind === 'leave' && last.label === label ? body.slice(0, -1) : body;
  return exitsIn(trimmed).includes(label) ? [{ kind: 'block', label, body: trimmed }] : trimmed;
}

const labelled: RoutineCache = new WeakMap();

/** Turns each `break` and `continue` into a `leave`, so that loops can be unrolled and vectorised. */
export function labelJumps(kernel: Kernel): Kernel {
  return mapBodies(
    kernel,
    (body, routine) => {
      if (!someStatement(body, ({ kind }) => kind === 'break' || kind === 'continue')) return body;
      const ids = Ids.beside(body, routine?.parameters);

      function label(block: Block, labels: { break?: number; continue?: number }): Block {
        return block.flatMap((statement): Statement | Block => {
          const { kind } = statement;
          if (kind === 'break' || kind === 'continue') {
            labels[kind] ??= ids.next();
            return { kind: 'leave', label: labels[kind] };
          }
          if (!isLoop(statement)) return mapBlocks(statement, (nested) => label(nested, labels));
          const own: typeof labels = {};
          let round = label(statement.body, own);
          if (own.continue !== undefined) round = inBlock(own.continue, round);
          const loop = { ...statement, body: round };
          return own.break === undefined ? loop : { kind: 'block', label: own.break, body: [loop] };
        });
      }
      return label(body, {});
    },
    labelled,
  );
}
