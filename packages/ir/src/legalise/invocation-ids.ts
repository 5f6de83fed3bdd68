/** Lets a kernel's body run as another invocation than the one that the device takes it for. */
import { bool, u32 } from '../builder/constructors.ts';
import { variable } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import type { Block, Kernel } from '../nodes.ts';
import { foldComparisons } from '../passes/bounds/comparisons.ts';
import { foldIntegers } from '../passes/fold.ts';
import { tidy } from '../passes/simplify.ts';
import { addWithoutExits } from '../passes/exits.ts';
import { countedLoop } from '../passes/rewrite.ts';
import {
  addReplaced,
  builtinWord,
  declareBuffer,
  derive,
  loadWord,
  type Replacer,
  type Word,
} from './derive.ts';

/** An input whose first word is the count that the caller gave. No shader can declare this name. */
export const GIVEN_COUNT = 'given count';

function givenCount(): Word {
  if (!currentTrace().memories.some(({ name }) => name === GIVEN_COUNT))
    declareBuffer(GIVEN_COUNT, { access: 'input' });
  return loadWord(GIVEN_COUNT, u32(0));
}

/** Adds a body as the invocation `index` of workgroups of `size`, with `replace` for the rest. */
export function addAsInvocation(body: Block, index: Word, size: number, replace?: Replacer): void {
  addReplaced(body, (statement) => {
    if (statement.kind !== 'let' || statement.expression.kind !== 'builtin')
      return replace?.(statement);
    const { builtin } = statement.expression;
    if (builtin === 'index') return index;
    if (builtin !== 'count') return builtin === 'localIndex' ? index.rem(size) : index.div(size);
    return givenCount();
  });
}

/** For a kernel whose workgroups show in its ids alone. Its count must then be rounded up for it. */
export function withoutWorkgroups({ workgroupSize = 1, ...kernel }: Kernel): Kernel {
  const plain = derive(kernel, () =>
    addAsInvocation(kernel.body, builtinWord('index'), workgroupSize),
  );
  return tidy(foldIntegers(foldComparisons(foldIntegers(plain))));
}

/**
 * One invocation runs `length` neighbours in order, which leaves that many fewer to be ordered. For a
 * kernel with no workgroups, slots or local arrays.
 */
export function inRuns(kernel: Kernel, length: number): Kernel {
  return derive(kernel, () => {
    const first = builtinWord('index').mul(length);
    countedLoop(u32(0), givenCount().sub(first).min(length), (step) => {
      const hasReturned = variable(bool(false), 'hasReturned');
      const body = currentTrace().block(() => addAsInvocation(kernel.body, first.add(step), 1));
      addWithoutExits(body, {
        raise: () => hasReturned.set(true),
        isDown: () => hasReturned.not(),
      });
    });
  });
}
