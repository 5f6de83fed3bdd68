import type { Block } from '../nodes.ts';
import type { Op } from '../ops.ts';
import { routinesIn, statementsIn } from '../walk.ts';

/** The operations in a kernel and its routines, so that a pass with nothing to do can be skipped. */
export function opsUsedBy(kernel: { readonly body: Block }): Set<Op> {
  const used = new Set<Op>();
  const bodies: Block[] = [kernel.body, ...routinesIn(kernel.body).map(({ body }) => body)];
  for (const statement of bodies.flatMap((body) => statementsIn(body))) {
    if (statement.kind === 'let' && statement.expression.kind === 'op')
      used.add(statement.expression.op);
  }
  return used;
}
