import {
  buffersOf,
  checkOptionNames,
  compoundOf,
  hostBufferOf,
  memoryNamed,
  wordsOf,
  type HostBuffer,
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
  repeatsOf,
  viewFor,
  type Count,
  type CountOnDevice,
  type UntypedArguments,
} from './arguments.ts';
import { DeviceBuffer, wordRange } from './buffer.ts';
import { holdsFunction } from './composites.ts';
import { commandFor } from './plans/direct.ts';
import { installedLegaliser, isUntraced, packer } from './plans/planner.ts';
import type { Launch, Runner } from './runner.ts';

type Bound = Map<string, DeviceBuffer>;

/** Checks a call, makes the outputs that it left out, and queues the kernel's plan. */
export function dispatch(
  runner: Runner,
  kernel: Kernel,
  count: Count,
  args: UntypedArguments,
  isFirst: boolean,
): Record<string, DeviceBuffer> {
  const plan = runner.planOf(kernel);
  checkNames(kernel, args);
  const extent = extentOf(kernel, count);
  const repeats = repeatsOf(kernel, count);
  const most = extent[0] * extent[1] * extent[2];
  const uniforms = new Uint32Array(packUniforms(kernel, args, extent));
  const bound = checkedBuffers(runner, kernel, args, most, isOnDevice(count) ? count : undefined);

  const results: Record<string, DeviceBuffer> = {};
  for (const memory of buffersOf(kernel)) {
    const { name } = memory;
    const host = hostBufferOf(kernel, name);
    const type = host.packed ?? memory.type;
    if (host.contents) continue;
    if (host.declared && !bound.has(name)) {
      const { head, element } = host.declared;
      const asked = isOnDevice(count) ? most : [count].flat().reduce((a, b) => a * b);
      bound.set(name, typed(runner.allocate(type, (head + element * asked) / wordsOf(type)), host));
    }
    if ('slot' in memory && !bound.has(name)) {
      const length = (most * memory.slot * memory.stride) / wordsOf(type);
      // A count on the device may leave slots unwritten.
      bound.set(
        name,
        typed(runner[isOnDevice(count) ? 'allocate' : 'scratch'](type, length), host),
      );
    }
    if (memory.access !== 'input') results[name] = bound.get(name)!;
    const buffer = bound.get(name)!;
    bound.set(
      name,
      host.packed
        ? packer().view(runner, kernel, memory, host, buffer)
        : viewFor(host, type, buffer),
    );
  }
  if (most * repeats === 0) return results;

  const changes = Object.values(args).some(holdsFunction);
  if (changes) runner.queue.onReplay(() => uniforms.set(packUniforms(kernel, args, extent)));
  const launch = { count: isOnDevice(count) ? count : most, buffers: bound, uniforms, changes };
  const tables = (kernel.host?.buffers ?? []).flatMap(({ name, contents }) => {
    if (!contents) return [];
    const table = runner.buffer(Uint32Array.from(contents)).as(memoryNamed(kernel, name).type);
    bound.set(name, table);
    return table;
  });
  if (isFirst && !isUntraced(kernel)) reportRaces(runner, kernel, launch, most);
  const queuePlan = (): void => {
    if (!plan.isDirect) return runner.scope(() => plan.run(runner, launch));
    const command = commandFor(runner, plan.kernels()[0], launch);
    if (runner.queue.mayFuse(command)) {
      const streamed = [...bound.keys()].filter((name) => bound.get(name)!.isStreamed);
      runner.queue.fuser.note(command, { source: kernel, streamed });
    }
    runner.queue.push(command);
  };
  for (let round = 0; round < repeats; round++) {
    if (plan.isPacked) queuePlan();
    else runner.queue.lowering(() => [commandFor(runner, kernel, launch)], queuePlan);
  }
  for (const table of tables) table.dispose();
  return results;
}

function reportRaces(
  runner: Runner,
  kernel: Kernel,
  { buffers, uniforms }: Launch,
  count: number,
): void {
  const lengthOf = (name: string): number =>
    lengthAs(memoryNamed(kernel, name), buffers.get(name)!);
  const races = installedLegaliser()?.racesAt(kernel, { count, uniforms, lengthOf }) ?? [];
  const lines = races.map(({ at, problem }) => `kernel "${kernel.name}" at ${at}: ${problem}`);
  if (races.length > 0) runner.warnOnce(kernel, lines.join('\n'));
}

/** An output that the engine made, as the structs that the kernel writes. */
function typed(buffer: DeviceBuffer, { shape }: HostBuffer): DeviceBuffer {
  if (!shape) return buffer;
  buffer.lease.padding = true;
  const isVector = typeof shape !== 'string' && 'element' in shape && shape.length === 1;
  return isVector ? buffer : buffer.as(compoundOf(shape));
}

/** The buffers that the caller gave. Only outputs may be missing. */
function checkedBuffers(
  runner: Runner,
  kernel: Kernel,
  args: UntypedArguments,
  most: number,
  count?: CountOnDevice,
): Bound {
  const bound: Bound = new Map();
  const uses: { name: string; buffer: DeviceBuffer; written: boolean }[] = [];
  const use = (name: string, buffer: DeviceBuffer, written: boolean): void => {
    runner.queue.use(buffer.lease, `kernel "${kernel.name}": ${name}`);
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
    const host = hostBufferOf(kernel, memory.name);
    const { declared, contents } = host;
    const isOptional = memory.access === 'output' || declared?.optional || contents;
    if (given === undefined && isOptional) continue;
    const isPacked = host.packed && given instanceof DeviceBuffer;
    bound.set(
      memory.name,
      isPacked
        ? packer().check(kernel, memory, host, given, most)
        : checkBuffer(kernel, memory, given, most),
    );
    use(`"${memory.name}"`, bound.get(memory.name)!, memory.access !== 'input');
  }
  return bound;
}
