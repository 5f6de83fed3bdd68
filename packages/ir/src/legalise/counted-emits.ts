/**
 * Emits with no bound, on a device whose invocations write only their own slots. One kernel counts
 * them. Another has an invocation for each four records, which finds whose they are, and runs that
 * invocation again as far as the last of the four.
 */
import type { CollectiveMemory } from '../analysis/emits.ts';
import { u32, u32x4 } from '../builder/constructors.ts';
import { variable, when } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import { partitionPoint } from '../maths/search.ts';
import { buffersOf, type Kernel } from '../nodes.ts';
import type { SlotMemory } from '../passes/own-slots.ts';
import {
  addReplaced,
  builtinWord,
  declareBuffer,
  derive,
  freeNameIn,
  lengthOf,
  loadWord,
  NOWHERE,
  storeValue,
  wordOf,
} from './derive.ts';
import { addAsInvocation } from './invocation-ids.ts';
import { sliceFor, type Slice } from './slice.ts';
import { copySlotIn, withUnwrittenAsInputs } from './slots.ts';
import { MOST_REMEMBERED } from './store-plan.ts';
import type { PortableStores } from './stores.ts';

export const RECORDS_IN_QUAD = 4;
/** The work grows as the square of one invocation's emits, so past this the CPU is far quicker. */
const MOST_COUNTED_EMITS = 1024;

export interface CountedCollective {
  readonly memory: CollectiveMemory;
  /** Counting stops once an invocation is past this many quads. */
  readonly mostQuads: number;
  /** `quads` has each invocation's number of them, and `starts` the exclusive scan of that. */
  readonly names: Record<'quads' | 'starts' | 'indices' | 'values', string>;
  readonly recording: Kernel;
  /** Further names that `recording` has for the kernel's buffers. */
  readonly aliases: ReadonlyMap<string, string>;
}

export interface CountedEmits {
  readonly counting: Slice;
  readonly collectives: readonly CountedCollective[];
  /** The kernel without those emits. It runs after the others, as they read what it changes. */
  readonly rest: Kernel;
}

export function countedEmitsOf({ kernel, logged }: PortableStores): CountedEmits | undefined {
  const unbounded = buffersOf(kernel).filter(
    (memory): memory is CollectiveMemory => 'emits' in memory && memory.emits === Infinity,
  );
  if (unbounded.length === 0) return undefined;
  const collectives = unbounded.map((memory) => {
    const named = (role: string): string => freeNameIn(kernel, memory.name + role);
    const names = {
      quads: named('Quads'),
      starts: named('QuadStarts'),
      indices: named('Indices'),
      values: named('Values'),
    };
    const mostQuads =
      (logged.has(memory.name) ? MOST_REMEMBERED : MOST_COUNTED_EMITS) / RECORDS_IN_QUAD;
    return { memory, names, mostQuads, ...recordingOf(kernel, memory, names) };
  });
  const positionOf = (name: string): number =>
    unbounded.findIndex((memory) => memory.name === name);

  const counting = derive(kernel, () => {
    const counts = collectives.map(({ names }) => {
      declareBuffer(names.quads, { access: 'output', slot: 1 });
      return variable(u32(RECORDS_IN_QUAD - 1), 'emitted');
    });
    addReplaced(kernel.body, (statement) => {
      const position = statement.kind === 'emit' ? positionOf(statement.memory) : -1;
      if (position < 0) return undefined;
      const [count, { names, mostQuads }] = [counts[position], collectives[position]];
      count.set(count.add(1));
      const quads = count.div(RECORDS_IN_QUAD);
      storeValue(names.quads, u32(0), quads);
      when(quads.gt(mostQuads), () => currentTrace().add({ kind: 'return' }));
      return 'replaced';
    });
  });
  const rest = derive(kernel, () =>
    addReplaced(kernel.body, (statement) =>
      statement.kind === 'emit' && positionOf(statement.memory) >= 0 ? 'replaced' : undefined,
    ),
  );
  return {
    counting: sliceFor(
      counting,
      collectives.map(({ names }) => names.quads),
    ),
    collectives,
    rest: withUnwrittenAsInputs(rest),
  };
}

function recordingOf(
  source: Kernel,
  memory: CollectiveMemory,
  { starts, indices, values }: CountedCollective['names'],
): Pick<CountedCollective, 'recording' | 'aliases'> {
  const { kernel: slice, copied } = sliceFor(source, [memory.name]);
  const { workgroupSize = 1, ...kernel } = slice;
  const aliases = new Map<string, string>();
  const recording = derive(kernel, () => {
    const trace = currentTrace();
    declareBuffer(starts, { access: 'input' });
    declareBuffer(indices, { access: 'output', slot: RECORDS_IN_QUAD });
    declareBuffer(values, { access: 'output', slot: RECORDS_IN_QUAD }, memory.type);
    const quad = builtinWord('index');
    const owner = partitionPoint(u32(0), lengthOf(starts), (k) => loadWord(starts, k).le(quad)).sub(
      1,
    );
    const storers = new Map<string, ReturnType<typeof copySlotIn>>();
    for (const slotted of buffersOf(kernel).filter(({ name }) => copied.includes(name))) {
      const name = trace.freeName(`${slotted.name}Before`);
      aliases.set(name, slotted.name);
      storers.set(slotted.name, copySlotIn(slotted as SlotMemory, name, owner));
    }
    storeValue(indices, u32(0), u32x4(NOWHERE));
    // It counts up from below zero, and until it gets there its stores fall outside the slot.
    const position = variable(loadWord(starts, owner).sub(quad).mul(RECORDS_IN_QUAD), 'position');
    addAsInvocation(kernel.body, owner, workgroupSize, (statement) => {
      if (statement.kind === 'store' && storers.has(statement.memory)) {
        storers.get(statement.memory)!(statement);
        return 'replaced';
      }
      if (statement.kind !== 'emit') return undefined;
      storeValue(indices, position, wordOf(statement.index));
      storeValue(values, position, wordOf(statement.value));
      position.set(position.add(1));
      when(position.eq(RECORDS_IN_QUAD), () => trace.add({ kind: 'return' }));
      return 'replaced';
    });
  });
  return { recording: withUnwrittenAsInputs(recording), aliases };
}
