/** Lets a kernel's body run as another invocation than the one that the device takes it for. */
import { u32 } from '../builder/constructors.ts';
import { currentTrace } from '../builder/trace.ts';
import type { Block, Kernel } from '../nodes.ts';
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

/** Adds a body as the invocation `index` of workgroups of `size`, with `replace` for the rest. */
export function addAsInvocation(body: Block, index: Word, size: number, replace?: Replacer): void {
  addReplaced(body, (statement) => {
    if (statement.kind !== 'let' || statement.expression.kind !== 'builtin')
      return replace?.(statement);
    const { builtin } = statement.expression;
    if (builtin === 'index') return index;
    if (builtin !== 'count') return builtin === 'localIndex' ? index.rem(size) : index.div(size);
    if (!currentTrace().memories.some(({ name }) => name === GIVEN_COUNT))
      declareBuffer(GIVEN_COUNT, { access: 'input' });
    return loadWord(GIVEN_COUNT, u32(0));
  });
}

/** For a kernel whose workgroups show in its ids alone. Its count must then be rounded up for it. */
export function withoutWorkgroups({ workgroupSize = 1, ...kernel }: Kernel): Kernel {
  return derive(kernel, () => addAsInvocation(kernel.body, builtinWord('index'), workgroupSize));
}
