import { holdsMeeting } from '../analysis/phases.ts';
import { Ids, wordConstant } from '../ids.ts';
import { isConstant, type Constant, type Kernel, type StatementOf } from '../nodes.ts';
import { accessOf, exitsIn, statementsIn } from '../walk.ts';
import { Copier } from './copy.ts';

/** The most statements that a loop may grow to. */
const MOST_UNROLLED = 48;
/** The same, where that may let scalars replace a local array. */
const MOST_UNROLLED_FOR_ARRAYS = 400;

/** What a cost model takes for a loop whose rounds it cannot count. */
export const ASSUMED_ROUNDS = 16;

/** How often a loop with constant bounds goes round. */
export function roundsOf({ from, to, step }: StatementOf<'for'>): number | undefined {
  if (!isConstant(from) || !isConstant(to) || to.bits[0] + step > 0xffffffff) return undefined;
  return Math.max(Math.ceil((to.bits[0] - from.bits[0]) / step), 0);
}

export function localArraysOf({ memories }: Kernel): Set<string> {
  return new Set(memories.flatMap(({ space, name }) => (space === 'local' ? name : [])));
}

/** Writes out the rounds of short loops with constant bounds, unless invocations meet in them. */
export function unrollLoops(kernel: Kernel): Kernel {
  const localArrays = localArraysOf(kernel);

  function isShort({ body, schedule }: StatementOf<'for'>, rounds: number): boolean {
    if (schedule || rounds > MOST_UNROLLED_FOR_ARRAYS || body.some(holdsMeeting)) return false;
    const inner = statementsIn(body);
    const usesArray = inner.some((statement) => localArrays.has(accessOf(statement)?.memory ?? ''));
    const size = inner.reduce(
      (total, each) => (each.kind === 'for' ? total * (roundsOf(each) ?? Infinity) : total),
      inner.length || 1,
    );
    return (
      rounds * size <= (usesArray ? MOST_UNROLLED_FOR_ARRAYS : MOST_UNROLLED) &&
      !exitsIn(body).some((exit) => exit === 'break' || exit === 'continue')
    );
  }

  const copier = new Copier(new Ids(), (loop, into) => {
    if (loop.kind !== 'for') return false;
    const rounds = roundsOf(loop);
    if (rounds === undefined || !isShort(loop, rounds)) return false;
    const [first] = (loop.from as Constant).bits;
    for (let round = 0; round < rounds; round++) {
      copier.replace(loop.counter, wordConstant(first + round * loop.step));
      copier.copy(loop.body, into);
    }
    return true;
  });
  return { ...kernel, body: copier.copy(kernel.body) };
}
