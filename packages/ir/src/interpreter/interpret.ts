import { tooManyEmits } from '../analysis/emits.ts';
import { buffersOf, memoryNamed, type Builtin, type Kernel } from '../nodes.ts';
import { evaluateOp } from '../ops.ts';
import { lanesOf } from '../types.ts';
import {
  Invocation,
  type Meeting,
  type Observer,
  type Surroundings,
  type Words,
} from './invocation.ts';

export interface InterpretedDispatch {
  readonly count: number;
  /** Each buffer's words, in the order of `buffersOf(kernel)`. They are updated in place. */
  readonly buffers: readonly Uint32Array[];
  /** Each uniform's lanes, in order. */
  readonly uniforms?: ArrayLike<number>;
}

const SUBGROUP_SIZE = 4;

/**
 * Runs a kernel in the plainest way, which defines what it means. Invocations run in order, each
 * as far as its next barrier, so for a kernel that races this is one allowed outcome of several.
 */
export function interpret(
  kernel: Kernel,
  dispatch: InterpretedDispatch,
  observerOf?: (index: number) => Observer,
): void {
  const size = kernel.workgroupSize ?? 1;
  const buffers = new Map(
    buffersOf(kernel).map(({ name }, slot) => [name, dispatch.buffers[slot]]),
  );
  const packed = Array.from(dispatch.uniforms ?? []);
  const uniforms = new Map(
    kernel.uniforms.map(({ name, type }) => [name, packed.splice(0, lanesOf(type))]),
  );

  const landings: (() => void)[] = [];
  for (let group = 0; group * size < dispatch.count; group++) {
    const shared = new Map([...buffers, ...zeroedArrays(kernel, 'workgroup')]);
    // Emits land in the order of their invocations, however barriers interleave those.
    const emits = Array.from({ length: size }, (): (() => void)[] => []);
    const members = Array.from({ length: size }, (_, local) => {
      const builtins: Record<Builtin, number> = {
        index: group * size + local,
        count: dispatch.count,
        localIndex: local,
        workgroupIndex: group,
        subgroupLane: local % SUBGROUP_SIZE,
        subgroupSize: SUBGROUP_SIZE,
      };
      const surroundings = surroundingsOf(kernel, shared, uniforms, builtins, emits[local]);
      const observe = observerOf?.(builtins.index);
      return new Invocation({ ...surroundings, observe }).run(kernel.body);
    });
    for (let answers: number[] = []; ;) {
      const steps = members.map((member, local) => member.next(answers[local]));
      if (steps.every(({ done }) => done)) break;
      answers = answer(steps.map(({ value }) => value as Meeting));
    }
    for (const emit of emits.flat()) landings.push(emit);
  }
  for (const land of landings) land();
}

function zeroedArrays(kernel: Kernel, space: 'local' | 'workgroup'): [string, Uint32Array][] {
  return kernel.memories.flatMap((memory) =>
    memory.space === space ? [[memory.name, new Uint32Array(memory.length * memory.stride)]] : [],
  );
}

function surroundingsOf(
  kernel: Kernel,
  shared: ReadonlyMap<string, Uint32Array>,
  uniforms: ReadonlyMap<string, Words>,
  builtins: Record<Builtin, number>,
  emits: (() => void)[],
): Surroundings {
  // Indexing a typed array past its end reads nothing and writes nothing, as the IR's rule asks.
  const views = new Map([...shared, ...zeroedArrays(kernel, 'local')]);
  const emitted = new Map<string, number>();
  for (const memory of buffersOf(kernel)) {
    if (!('slot' in memory)) continue;
    const words = memory.slot * memory.stride;
    const slot = shared
      .get(memory.name)!
      .subarray(builtins.index * words, (builtins.index + 1) * words);
    views.set(memory.name, memory.access === 'output' ? slot.fill(0) : slot);
  }

  const surroundings: Surroundings = {
    builtin: (name) => builtins[name],
    uniform: (name) => uniforms.get(name)!,
    length: (name) => shared.get(name)!.length / memoryNamed(kernel, name).stride,
    load(name, index, offset, lanes) {
      const first = index * memoryNamed(kernel, name).stride + offset;
      return Array.from({ length: lanes }, (_, lane) => views.get(name)![first + lane] ?? 0);
    },
    store(name, index, offset, value) {
      const first = index * memoryNamed(kernel, name).stride + offset;
      value.forEach((word, lane) => (views.get(name)![first + lane] = word));
    },
    clear: (name) => void views.get(name)!.fill(0),
    emit(name, index, value) {
      const memory = memoryNamed(kernel, name);
      emitted.set(name, (emitted.get(name) ?? 0) + 1);
      if (!('emits' in memory)) return;
      if (emitted.get(name)! > memory.emits) throw tooManyEmits(kernel, memory);
      const { op, type } = memory;
      emits.push(() => {
        const earlier = surroundings.load(name, index, 0, value.length);
        surroundings.store(
          name,
          index,
          0,
          op === 'store' ? value : evaluateOp(op, [earlier, value], type, type),
        );
      });
    },
  };
  return surroundings;
}

/** What each member of a workgroup gets from the subgroup operation at which they have met. */
function answer(meetings: Meeting[]): number[] {
  const calls = meetings.filter((meeting) => meeting !== 'barrier');
  return calls.map(({ op, type, args }, local) => {
    const lane = local % SUBGROUP_SIZE;
    const values = calls
      .slice(local - lane, local - lane + SUBGROUP_SIZE)
      .map((call) => call.args[0]);
    if (op === 'shuffle') return values[args[1] % SUBGROUP_SIZE] ?? 0;
    if (op === 'exclusiveAdd')
      return values.slice(0, lane).reduce((sum, value) => (sum + value) >>> 0, 0);
    return values.reduce((total, value) => evaluateOp(op, [[total], [value]], type, type)[0]);
  });
}
