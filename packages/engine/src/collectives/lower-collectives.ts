import {
  buffersOf,
  currentTrace,
  define,
  range,
  rewriteInto,
  traceBeside,
  u32,
  Value,
  variable,
  type CollectiveMemory,
  type Kernel,
  type Memory,
  type StatementOf,
} from '@isobit/ir';

/** A collective whose emits a kernel writes to two outputs of its own, under these names. */
export interface RecordedCollective {
  readonly memory: CollectiveMemory;
  readonly indices: string;
  readonly values: string;
}

/** The index of a record that was never emitted. */
export const NO_INDEX = 0xffffffff;

/**
 * Removes a kernel's emits. Where atomics can combine them they become atomics. Otherwise each
 * invocation writes them to its own slot as records, and its collective stays only for its length.
 */
export function lowerCollectives(
  kernel: Kernel,
  byAtomics: (memory: CollectiveMemory) => boolean,
): { kernel: Kernel; recorded: RecordedCollective[] } {
  const collectives = buffersOf(kernel).filter((memory) => memory.access === 'collective');

  const trace = traceBeside(kernel.name, kernel.body);
  trace.uniforms.push(...kernel.uniforms);
  trace.memories.push(...kernel.memories);
  const recorded: RecordedCollective[] = [];
  const emitters = new Map<string, Emitter>();
  const body = trace.block(() => {
    for (const memory of collectives) {
      const isAtomic = byAtomics(memory);
      if (!isAtomic) recorded.push(declareRecords(memory));
      emitters.set(memory.name, isAtomic ? atomicEmitter(memory) : recordEmitter(recorded.at(-1)!));
    }
    rewriteInto(trace, kernel.body, (statement) => {
      if (statement.kind !== 'emit') return undefined;
      emitters.get(statement.memory)!(statement);
      return 'replaced';
    });
  });

  const memories = trace.memories.map((memory): Memory => {
    if (!('emits' in memory)) return memory;
    const { space, name, type, stride } = memory;
    const isRecorded = recorded.some((records) => records.memory === memory);
    return {
      space,
      name,
      type,
      stride,
      ...(isRecorded ? { access: 'input' } : { access: 'storage', atomic: true }),
    };
  });
  return { kernel: { ...kernel, memories, body }, recorded };
}

type Emitter = (emit: StatementOf<'emit'>) => void;

function atomicEmitter({ name, op, type }: CollectiveMemory): Emitter {
  return ({ index, value }) => {
    define(type, {
      kind: 'atomic',
      op: op as Exclude<typeof op, 'store'>,
      memory: name,
      index,
      offset: 0,
      args: [value],
    });
  };
}

function declareRecords(memory: CollectiveMemory): RecordedCollective {
  const trace = currentTrace();
  const declare = (suffix: string, { type, stride }: Pick<Memory, 'type' | 'stride'>): string => {
    const name = trace.freeName(memory.name + suffix);
    trace.memories.push({
      space: 'buffer',
      access: 'output',
      name,
      type,
      stride,
      slot: memory.emits,
    });
    return name;
  };
  return {
    memory,
    indices: declare('Indices', { type: 'u32', stride: 1 }),
    values: declare('Values', memory),
  };
}

function recordEmitter({ memory, indices, values }: RecordedCollective): Emitter {
  const store = (records: string, position: Value<'u32'>, value: Value): void =>
    currentTrace().add({
      kind: 'store',
      memory: records,
      index: position.operand(),
      offset: 0,
      value: value.operand(),
    });
  const clear = (position: Value<'u32'>): void => store(indices, position, u32(NO_INDEX));
  if (memory.emits > 4) range(0, memory.emits, clear);
  else for (let position = 0; position < memory.emits; position++) clear(u32(position));

  // A fixed position lets a back end keep the record in registers.
  if (memory.emits === 1) {
    return ({ index, value }) => {
      store(indices, u32(0), new Value(index));
      store(values, u32(0), new Value(value));
    };
  }
  const emitted = variable(u32(0), `${memory.name}Emitted`);
  return ({ index, value }) => {
    store(indices, emitted, new Value(index));
    store(values, emitted, new Value(value));
    emitted.set(emitted.add(1));
  };
}
