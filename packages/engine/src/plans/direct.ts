import {
  buffersOf,
  needsOf,
  workgroupBytesOf,
  type DispatchCommand,
  type Kernel,
} from '@isobit/ir';
import { lengthAs } from '../arguments.ts';
import type { Launch, Plan, Runner } from '../runner.ts';
import { has, type Setting } from './setting.ts';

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

/** As one dispatch, if the device has all that the kernel uses. */
export function planNative(
  kernel: Kernel,
  setting: Setting,
  lowerings: readonly string[] = [],
): Plan | undefined {
  const { info, lower } = setting;
  const fits =
    has(setting, ...needsOf(kernel).map(({ feature }) => feature)) &&
    (kernel.workgroupSize ?? 0) <= info.limits.workgroupSize &&
    workgroupBytesOf(kernel) <= info.limits.workgroupBytes;
  return fits ? directPlan(kernel, lowerings, lower) : undefined;
}

export function directPlan(
  kernel: Kernel,
  lowerings: readonly string[],
  lower: Setting['lower'],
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
