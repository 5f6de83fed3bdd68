/**
 * A user's emits in a loop of unknown length. Those that commute become atomics. The others are counted
 * by one kernel, and then written as records, each invocation's from where a scan says that they start.
 */
import { isShared } from '../analysis/contention.ts';
import type { CollectiveMemory } from '../analysis/emits.ts';
import { u32 } from '../builder/constructors.ts';
import { variable } from '../builder/control.ts';
import { define } from '../builder/value.ts';
import { buffersOf, type Kernel, type Memory, type StatementOf } from '../nodes.ts';
import { scalarOf } from '../types.ts';
import { someStatement } from '../walk.ts';
import {
  addReplaced,
  asInput,
  builtinWord,
  declareBuffer,
  derive,
  freeNameIn,
  loadWord,
  storeValue,
  wordOf,
} from './derive.ts';
import { sliceFor, type Slice } from './slice.ts';
import { usesSubgroups } from './subgroups.ts';

export interface OpenEmits {
  /** `counts` has each invocation's number of emits, and `starts` the exclusive scan of that. */
  readonly names: Record<'counts' | 'starts' | 'indices' | 'values', string>;
  readonly counting: Slice;
  /** The whole kernel, with these emits as stores. */
  readonly recording: Kernel;
}

export const openCollectiveOf = (kernel: Kernel): CollectiveMemory | undefined =>
  buffersOf(kernel).find(
    (memory): memory is CollectiveMemory => 'emits' in memory && memory.emits === Infinity,
  );

export const commutes = ({ op, type }: CollectiveMemory): boolean =>
  op !== 'store' && ['i32', 'u32'].includes(scalarOf(type));

/** `prepare` adds what goes first, and gives what takes an emit's place. */
function withEmitsReplaced(
  kernel: Kernel,
  memory: CollectiveMemory,
  replacement: Memory,
  prepare: () => (emit: StatementOf<'emit'>) => void,
): Kernel {
  const memories = kernel.memories.map((each) => (each === memory ? replacement : each));
  return derive({ ...kernel, memories }, () => {
    const replace = prepare();
    addReplaced(kernel.body, (statement) => {
      if (statement.kind !== 'emit' || statement.memory !== memory.name) return undefined;
      replace(statement);
      return 'replaced';
    });
  });
}

export function withEmitsAsAtomics(kernel: Kernel, memory: CollectiveMemory): Kernel {
  const atomics = { ...asInput(memory), access: 'storage', atomic: true } as const;
  const update = {
    kind: 'atomic',
    op: memory.op as 'add',
    memory: memory.name,
    offset: 0,
  } as const;
  return withEmitsReplaced(kernel, memory, atomics, () => ({ index, value }) => {
    define(memory.type, { ...update, index, args: [value] });
  });
}

export function openEmitsOf(source: Kernel, memory: CollectiveMemory): OpenEmits {
  // Both kernels must go the same way, whatever the source allows. The records alone cannot collide.
  const anyOrder = !source.memories.some(isShared) && !someStatement(source.body, usesSubgroups);
  const kernel = { ...source, anyOrder: anyOrder || undefined };
  const named = (role: string): string => freeNameIn(kernel, memory.name + role);
  const [counts, starts, indices, values] = ['Counts', 'Starts', 'Indices', 'Values'].map(named);

  const counting = withEmitsReplaced(kernel, memory, asInput(memory), () => {
    declareBuffer(counts, { access: 'output', slot: 1 });
    const count = variable(u32(0), 'emitted');
    return () => {
      count.set(count.add(1));
      storeValue(counts, u32(0), count);
    };
  });
  const recording = withEmitsReplaced(kernel, memory, asInput(memory), () => {
    declareBuffer(starts, { access: 'input' });
    declareBuffer(indices, { access: 'storage' });
    declareBuffer(values, { access: 'storage' }, memory.type);
    const position = variable(loadWord(starts, builtinWord('index')), 'position');
    return ({ index, value }) => {
      storeValue(indices, position, wordOf(index));
      storeValue(values, position, wordOf(value));
      position.set(position.add(1));
    };
  });
  const names = { counts, starts, indices, values };
  return { names, counting: sliceFor(counting, [counts]), recording };
}
