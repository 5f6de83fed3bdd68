/** What the engine asks about a kernel before it chooses the lowerings. */
import { contentionOf } from '../analysis/contention.ts';
import { ownSlot } from '../analysis/ownership.ts';
import { canMeet, isWrite, sitesOf } from '../analysis/sites.ts';
import { dependenceOf } from '../analysis/uniformity.ts';
import { buffersOf, type Kernel, type Statement } from '../nodes.ts';
import { tidy } from '../passes/simplify.ts';
import { isLoop, routinesIn, statementsIn } from '../walk.ts';
import { withoutAtomicMarks } from './atomic-memory.ts';
import { NeedsSequence } from './derive.ts';
import { MOST_SLOT_WORDS } from './store-plan.ts';

const preparedKernels = new WeakMap<Kernel, Kernel>();

/** A kernel as the analyses want it: with no dead code, which would look like a use of a result. */
export function prepared(kernel: Kernel): Kernel {
  if (!preparedKernels.has(kernel)) preparedKernels.set(kernel, tidy(withoutAtomicMarks(kernel)));
  return preparedKernels.get(kernel)!;
}

/** Ordering costs about this many statements an invocation. */
const MOST_LIGHT_STATEMENTS = 150;

/** Whether one thread runs it in order sooner than several would with the passes that order it. */
export function isLight({ body }: Kernel): boolean {
  const statements = [{ body }, ...routinesIn(body)].flatMap((each) => statementsIn(each.body));
  const loops = statements
    .filter(isLoop)
    .filter((loop) => !statementsIn(loop.body).some(isExchange));
  return loops.length === 0 && statements.length <= MOST_LIGHT_STATEMENTS;
}

const isExchange = (statement: Statement): boolean =>
  statement.kind === 'let' &&
  statement.expression.kind === 'atomic' &&
  statement.expression.op === 'compareExchange';

/** Whether it has storage, and each invocation keeps to its own slot of all of that. */
export function hasOwnSlotsAlone(kernel: Kernel): boolean {
  const stored = buffersOf(kernel).filter(({ access }) => access === 'storage');
  if (kernel.workgroupSize !== undefined || stored.length === 0) return false;
  const { values, written } = sitesOf(kernel);
  return stored.every(({ name, stride }) => {
    const slot = written.has(name) && ownSlot(written.get(name)!, values);
    return slot && slot * stride <= MOST_SLOT_WORDS;
  });
}

/**
 * Throws where an atomic's result tells an invocation that it may now read what others wrote, as when
 * the last workgroup to finish adds up the rest. Replaying the results would not make them wait.
 */
export function checkNoHandOver(kernel: Kernel): void {
  const { ordered, exposed } = contentionOf(kernel);
  const atomics = new Set(
    ordered
      .flatMap(({ memory, sites }) => (memory.space === 'buffer' ? sites : []))
      .map(({ statement }) => statement),
  );
  if (atomics.size === 0) return;
  const { divergent } = dependenceOf(kernel.body, (statement) => atomics.has(statement));
  for (const { memory, sites } of exposed) {
    const stores = memory.space === 'buffer' ? sites.filter(isWrite) : [];
    const load = sites.find(
      (site) =>
        !isWrite(site) &&
        divergent.has(site.statement) &&
        stores.some((store) => store.index.key !== site.index.key && canMeet(site, store)),
    );
    if (load)
      throw new NeedsSequence(`an atomic decides when "${memory.name}" is read`, load.statement.at);
  }
}
