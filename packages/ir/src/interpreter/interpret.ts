import { tooManyEmits, type CollectiveMemory } from '../analysis/emits.ts';
import { buffersOf, memoryNamed, SUBGROUP_SIZE, type Builtin, type Kernel } from '../nodes.ts';
import { evaluateOp } from '../ops.ts';
import { scalarOf, wordsOf } from '../types.ts';
import { evaluateAnyOp } from '../wide/evaluate.ts';
import { combineDoubles, combineFloatWords } from './float-emits.ts';
import { Invocation, type Observer, type Surroundings, type Words } from './invocation.ts';
import { runTogether, type Meeting } from './together.ts';

export interface InterpretedDispatch {
  readonly count: number;
  /** Each buffer's words, in the order of `buffersOf(kernel)`. They are updated in place. */
  readonly buffers: readonly Uint32Array[];
  /** Each uniform's lanes, in order. */
  readonly uniforms?: ArrayLike<number>;
  /** Takes the opposite of the defined order, as far as the kernel's `sequence` lets a device. */
  readonly isReversed?: boolean;
}

/** Runs a kernel in the plainest way, which defines what it means. */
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
    kernel.uniforms.map(({ name, type }) => [name, packed.splice(0, wordsOf(type))]),
  );

  const landings: Emit[] = [];
  const groups = Math.ceil(dispatch.count / size);
  const reverses = (level: Kernel['sequence']): boolean =>
    !!dispatch.isReversed && kernel.sequence !== 'whole' && kernel.sequence !== level;
  for (let turn = 0; turn < groups; turn++) {
    const group = reverses('whole') ? groups - 1 - turn : turn;
    const shared = new Map([...buffers, ...zeroedArrays(kernel, 'workgroup')]);
    // Emits land in the order of their invocations, however barriers interleave those.
    const emits = Array.from({ length: size }, (): Emit[] => []);
    const invocations = Array.from({ length: size }, (_, local) => {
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
      return new Invocation({ ...surroundings, observe });
    });
    if (reverses('workgroups')) invocations.reverse();
    for (const meeting of runTogether(kernel.body, invocations)) {
      const { statement } = meeting;
      const width = statement.kind === 'let' ? wordsOf(statement.result.type) : 1;
      const results = Array.from({ length: width }, (_, word) => resultsOf(meeting, word));
      meeting.active.forEach((invocation, k) =>
        invocation.pass(
          statement,
          results.map((words) => words[k]),
        ),
      );
    }
    for (const emit of emits.flat()) landings.push(emit);
  }
  for (const memory of buffersOf(kernel)) {
    if (memory.access !== 'collective') continue;
    land(
      memory,
      buffers.get(memory.name)!,
      landings.filter(({ name }) => name === memory.name),
    );
  }
}

interface Emit {
  readonly name: string;
  readonly index: number;
  readonly value: Words;
}

function land(
  { op, type, stride }: CollectiveMemory,
  target: Uint32Array,
  emits: readonly Emit[],
): void {
  const scalar = scalarOf(type);
  const size = wordsOf(scalar);
  const byLane = new Map<number, Words[]>();
  for (const { index, value } of emits) {
    for (let part = 0; part < value.length; part += size) {
      const word = index * stride + part;
      if (word < target.length && !byLane.has(word)) byLane.set(word, []);
      byLane.get(word)?.push(value.slice(part, part + size));
    }
  }
  for (const [word, emitted] of byLane) {
    const all = [[...target.subarray(word, word + size)], ...emitted];
    if (op === 'store') target.set(emitted.at(-1)!, word);
    else if (scalar === 'f32') target[word] = combineFloatWords(op, target[word], emitted.flat());
    else if (scalar === 'f64') target.set(combineDoubles(op, all.flat()), word);
    else
      target.set(
        all.reduce((a, b) => evaluateAnyOp(op, [a, b], type, type)),
        word,
      );
  }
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
  emits: Emit[],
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

  return {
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
      emits.push({ name, index, value });
    },
  };
}

/** One word of what each invocation gets from a meeting. */
function resultsOf({ statement, active }: Meeting, word: number): number[] {
  if (statement.kind !== 'let' || !('args' in statement.expression)) return [];
  const { expression, result } = statement;
  const entries = active.map((invocation) => {
    const local = invocation.surroundings.builtin('localIndex');
    const [value, source] = expression.args.map(
      (arg, k) => invocation.words(arg)[k === 0 ? word : 0],
    );
    return {
      subgroup: Math.floor(local / SUBGROUP_SIZE),
      lane: local % SUBGROUP_SIZE,
      value,
      source,
    };
  });
  if (expression.kind !== 'subgroup')
    return entries.map(() => Number(entries.some(({ value }) => value)));
  const [{ op }, scalar] = [expression, scalarOf(result.type)];
  const sum = (words: number[]): number => words.reduce((a, b) => (a + b) >>> 0, 0);
  return entries.map((own) => {
    const lanes = entries.filter(({ subgroup }) => subgroup === own.subgroup);
    if (op === 'shuffle')
      return lanes.find(({ lane }) => lane === own.source % SUBGROUP_SIZE)?.value ?? 0;
    if (op === 'ballot') return sum(lanes.map(({ lane, value }) => value << lane));
    if (op === 'exclusiveAdd')
      return sum(lanes.map(({ lane, value }) => (lane < own.lane ? value : 0)));
    return lanes
      .map(({ value }) => value)
      .reduce((a, b) => evaluateOp(op, [[a], [b]], scalar, scalar)[0]);
  });
}
