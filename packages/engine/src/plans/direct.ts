import { buffersOf, type DispatchCommand, type Kernel } from '@isobit/ir';
import { lengthAs } from '../arguments.ts';
import type { Launch, Plan, Runner } from '../runner.ts';

export function commandFor(runner: Runner, kernel: Kernel, launch: Launch): DispatchCommand {
  const { count, uniforms } = launch;
  const buffers = buffersOf(kernel).map((memory) => {
    const buffer = launch.buffers.get(memory.name)!;
    return {
      allocation: runner.queue.use(buffer.lease, memory.name),
      length: lengthAs(memory, buffer),
    };
  });
  if (typeof count === 'number') return { kind: 'dispatch', kernel, count, buffers, uniforms };
  const { buffer, index = 0, max } = count;
  const allocation = runner.queue.use(buffer.lease, 'the count');
  return { kind: 'dispatch', kernel, count: { allocation, index, max }, buffers, uniforms };
}

/** For a kernel that the device can run as it stands. */
export function planDirect(
  kernel: Kernel,
  lower: (kernel: Kernel) => Kernel,
  ...lowerings: string[]
): Plan {
  const isIdle = buffersOf(kernel).every(({ access }) => access === 'input');
  let lowered: Kernel | undefined;
  return {
    lowerings,
    isDirect: true,
    kernels: () => [(lowered ??= lower(kernel))],
    run(runner, launch) {
      if (isIdle || launch.count === 0) return;
      runner.queue.push(commandFor(runner, (lowered ??= lower(kernel)), launch));
    },
  };
}
