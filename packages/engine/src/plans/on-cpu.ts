/** The last resort: a dispatch's buffers go to the CPU, which runs its invocations in order. */
import { buffersOf, u32, type Kernel } from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import type { Launch, Plan, Runner } from '../runner.ts';
import { defer } from './defer.ts';

const sequential = new WeakMap<Kernel, Kernel>();

/** For deferred work, whose `launch` it takes. `runner` is the engine that deferred it. */
export async function runOnCpu(
  runner: Runner,
  kernel: Kernel,
  launch: Launch,
  reason: string,
): Promise<void> {
  runner.queue.profiler.countOnCpu(kernel.name, reason);
  runner.warnOnce(kernel, `kernel "${kernel.name}" runs on the CPU: ${reason}`);
  if (!sequential.has(kernel)) sequential.set(kernel, { ...kernel, sequence: 'whole' });
  const memories = buffersOf(kernel);
  const originals = memories.map(({ name }) => launch.buffers.get(name)!.as(u32));
  const { count } = launch;
  const [cpu, asked, ...contents] = await Promise.all([
    runner.helper('cpu'),
    typeof count === 'number'
      ? count
      : count.buffer.read(count.index ?? 0, 1).then(([word]) => Math.min(word, count.max)),
    ...originals.map((buffer) => buffer.read()),
  ]);
  const copies = contents.map((words): DeviceBuffer<'u32'> => {
    const copy = cpu.scratch(u32, words.length);
    copy.write(words);
    return copy;
  });
  const buffers = new Map(memories.map(({ name }, slot) => [name, copies[slot]]));
  cpu.scope(() =>
    cpu.planOf(sequential.get(kernel)!).run(cpu, { ...launch, count: asked, buffers }),
  );
  for (const [slot, { access }] of memories.entries()) {
    if (access !== 'input') originals[slot].write(await copies[slot].read());
    copies[slot].dispose();
  }
}

export function planOnCpu(kernel: Kernel, reason: string): Plan {
  return {
    lowerings: [],
    onCpu: reason,
    kernels: () => [],
    run: (runner, launch) =>
      defer(runner, launch, (_, own) => runOnCpu(runner, kernel, own, reason)),
  };
}
