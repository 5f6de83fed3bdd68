import {
  buffersOf,
  checkOptionNames,
  compoundOf,
  lanesOf,
  u32,
  type BufferMemory,
  type DeviceCount,
  type DispatchCommand,
  type Kernel,
} from '@isobit/ir';
import {
  checkBuffer,
  checkNames,
  extentOf,
  isOnDevice,
  lengthAs,
  packUniforms,
  refuse,
  viewFor,
  type Count,
  type CountOnDevice,
  type UntypedArguments,
} from './arguments.ts';
import { DeviceBuffer, wordRange } from './buffer.ts';
import { operationFor } from './collectives/combine-records.ts';
import { FLAGS, watchedCollectives } from './collectives/emit-bounds.ts';
import { NO_INDEX } from './collectives/lower-collectives.ts';
import type { Compiled } from './compiler.ts';
import { holdsFunction } from './composites.ts';
import type { Engine } from './engine.ts';

type Bound = Map<string, DeviceBuffer>;

/** Checks a call and queues it, followed by the passes that finish its collectives. */
export function dispatch(
  engine: Engine,
  source: Kernel,
  compiled: Compiled,
  count: Count,
  args: UntypedArguments,
): Record<string, DeviceBuffer> {
  checkNames(source, args);
  const extent = extentOf(source, count);
  const most = extent[0] * extent[1] * extent[2];
  const uniforms = Uint32Array.from(packUniforms(source, args, extent));
  const bound = checkedBuffers(engine, source, args, most, isOnDevice(count) ? count : undefined);
  const groupSize = source.workgroupSize ?? 1;

  const results: Record<string, DeviceBuffer> = {};
  for (const memory of buffersOf(source)) {
    if (memory.access === 'input' || memory.partOf) continue;
    if (memory.declared && !bound.has(memory.name)) {
      const { head, element } = memory.declared;
      const asked = isOnDevice(count) ? most : [count].flat().reduce((a, b) => a * b);
      const length = (head + element * asked) / lanesOf(memory.type);
      bound.set(memory.name, typed(engine.allocate(memory.type, length), memory));
    }
    if ('slot' in memory && !bound.has(memory.name)) {
      const length = (most * memory.slot * memory.stride) / lanesOf(memory.type);
      // A count on the device may leave slots unwritten.
      bound.set(
        memory.name,
        typed(
          isOnDevice(count)
            ? engine.allocate(memory.type, length)
            : engine.scratch(memory.type, length),
          memory,
        ),
      );
    }
    results[memory.name] = bound.get(memory.name)!;
    if (memory.access === 'collective' && !source.scheduled) engine.choose(operationFor(memory.op));
  }
  if (most === 0) return results;
  for (const memory of buffersOf(source)) {
    bound.set(memory.name, viewFor(memory, bound.get(memory.partOf ?? memory.name)!));
  }

  const noteRun = watchBounds(engine, compiled.source, bound);

  engine.scope(() => {
    for (const { memory, indices, values } of compiled.recorded) {
      const records = Math.ceil(most / groupSize) * groupSize * memory.emits;
      bound
        .set(indices, engine.scratch(u32, records))
        .set(values, engine.scratch(memory.type, records));
      if (isOnDevice(count)) engine.fill(bound.get(indices)!, NO_INDEX);
    }
    const buffers = buffersOf(compiled.kernel).map((memory) => {
      const buffer = bound.get(memory.name)!;
      return {
        allocation: engine.queue.use(buffer.lease, memory.name),
        length: lengthAs(memory, buffer),
      };
    });
    const changes = Object.values(args).some(holdsFunction);
    const command: DispatchCommand = {
      kind: 'dispatch',
      kernel: compiled.kernel,
      count: isOnDevice(count) ? onDevice(count) : most,
      buffers,
      uniforms,
    };
    if (buffersOf(compiled.source).every(({ access }) => access !== 'collective')) {
      const streamed = [...bound.keys()].filter((name) => bound.get(name)!.isStreamed);
      engine.queue.fuser.note(command, { source: compiled.source, streamed });
    }
    const refresh = (): void => {
      if (changes) uniforms.set(packUniforms(source, args, extent));
      noteRun?.();
    };
    engine.queue.push(command, changes || noteRun ? refresh : undefined);
    noteRun?.();
    for (const { memory, indices, values } of compiled.recorded) {
      const target = bound.get(memory.name)!;
      const records = {
        op: memory.op,
        indices: bound.get(indices)!.as(u32),
        values: bound.get(values)!,
        target,
      };
      if (target.length > 0) engine.choose(operationFor(memory.op))!(engine, records);
    }
  });
  return results;
}

/** An output that the engine made, as the structs that the kernel writes. */
function typed(buffer: DeviceBuffer, { shape }: BufferMemory): DeviceBuffer {
  if (!shape) return buffer;
  buffer.lease.padding = true;
  const isVector = typeof shape !== 'string' && 'element' in shape && shape.length === 1;
  return isVector ? buffer : buffer.as(compoundOf(shape));
}

/** Binds the flags of a kernel that may emit past a bound, and gives what to call at each run. */
function watchBounds(engine: Engine, kernel: Kernel, bound: Bound): (() => void) | undefined {
  const targets = watchedCollectives(kernel).map(({ name }) => bound.get(name)!.lease);
  if (targets.length === 0) return undefined;
  const { queue } = engine;
  bound.set(FLAGS, new DeviceBuffer(queue.boundFlags.of(kernel), 'u32', targets.length));
  return () => queue.boundFlags.note(kernel, targets);
}

function onDevice({ buffer, index = 0, max }: CountOnDevice): DeviceCount {
  return { allocation: buffer.lease.allocation, index, max };
}

/** The buffers that the caller gave. Only outputs may be missing. */
function checkedBuffers(
  engine: Engine,
  kernel: Kernel,
  args: UntypedArguments,
  most: number,
  count?: CountOnDevice,
): Bound {
  const bound: Bound = new Map();
  const uses: { name: string; buffer: DeviceBuffer; written: boolean }[] = [];
  const use = (name: string, buffer: DeviceBuffer, written: boolean): void => {
    engine.queue.use(buffer.lease, `kernel "${kernel.name}": ${name}`);
    const clash = uses.find(
      (other) => other.buffer.lease === buffer.lease && (written || other.written),
    );
    if (clash)
      refuse(
        kernel,
        `${clash.name} and ${name} are the same buffer, and it is written; use inout() or a second buffer`,
      );
    uses.push({ name, buffer, written });
  };

  if (count) {
    if (!(count.buffer instanceof DeviceBuffer) || count.buffer.type !== 'u32')
      refuse(kernel, 'a count must live in a buffer of u32');
    checkOptionNames('the count', count, ['buffer', 'index', 'max']);
    use('the count', count.buffer, false);
    wordRange(count.buffer, count.index ?? 0, 1);
  }
  for (const memory of buffersOf(kernel)) {
    const given = Object.hasOwn(args, memory.name) ? args[memory.name] : undefined;
    const isOptional = memory.access === 'output' || memory.declared?.optional || memory.partOf;
    if (given === undefined && isOptional) continue;
    bound.set(memory.name, checkBuffer(kernel, memory, given, most));
    use(`"${memory.name}"`, bound.get(memory.name)!, memory.access !== 'input');
  }
  return bound;
}
