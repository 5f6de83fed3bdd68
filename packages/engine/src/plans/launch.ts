/** What plans do with a launch on its way to the kernels that they are made of. */
import {
  buffersOf,
  GIVEN_COUNT,
  input,
  kernel,
  output,
  roundUp,
  u32,
  uniform,
  variants,
  type Kernel,
  type Slice,
} from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import type { Launch, Plan, Runner } from '../runner.ts';

export const mostOf = ({ count }: Launch): number =>
  typeof count === 'number' ? count : count.max;

/** The most invocations that run, in whole workgroups. */
export const invocationsOf = (launch: Launch, { workgroupSize = 1 }: Kernel): number =>
  roundUp(mostOf(launch), workgroupSize);

export function withBuffers(
  launch: Launch,
  more: Iterable<readonly [string, DeviceBuffer]>,
): Launch {
  return { ...launch, buffers: new Map([...launch.buffers, ...more]) };
}

export function withMoreUniforms(runner: Runner, launch: Launch, words: readonly number[]): Launch {
  if (words.length === 0) return launch;
  const uniforms = Uint32Array.of(...launch.uniforms, ...words);
  if (launch.changes) runner.queue.onReplay(() => uniforms.set(launch.uniforms));
  return { ...launch, uniforms };
}

export function copyOf(runner: Runner, buffer: DeviceBuffer): DeviceBuffer {
  const copy = runner.scratch(u32, buffer.byteLength / 4);
  runner.copy(buffer.as(u32), copy);
  return copy;
}

/** Runs a slice's plan, which changes only the buffers that it was cut for. */
export function runSlice(runner: Runner, { copied }: Slice, plan: Plan, launch: Launch): void {
  runner.scope(() => {
    const copies = copied.map((name) => [name, copyOf(runner, launch.buffers.get(name)!)] as const);
    plan.run(runner, withBuffers(launch, copies));
  });
}

const readCount = /* @__PURE__ */ variants(() =>
  kernel(
    'readCount',
    {
      index: uniform(u32),
      most: uniform(u32),
      size: uniform(u32),
      share: uniform(u32),
      held: input(u32),
      counts: output(u32, { slot: 2 }),
    },
    ({ index, most, size, share, held, counts }) => {
      const count = held.at(index).min(most);
      counts.set(count, 0);
      counts.set(count.add(size).sub(1).div(size).mul(share), 1);
    },
  ),
);

/**
 * Runs `share` invocations for each `size` of the count or part of that, and gives the kernel the
 * count as it was.
 */
export function withCountGiven(
  runner: Runner,
  launch: Launch,
  target: Kernel,
  size: number,
  share = size,
): Launch {
  const { count } = launch;
  const max = Math.ceil(mostOf(launch) / size) * share;
  // Once it is given, the launch's own count is another lowering's.
  const isAsked =
    buffersOf(target).some(({ name }) => name === GIVEN_COUNT) && !launch.buffers.has(GIVEN_COUNT);
  if (typeof count === 'number') {
    const given = isAsked ? [[GIVEN_COUNT, runner.allocate(u32, 1, count)] as const] : [];
    return { ...withBuffers(launch, given), count: max };
  }
  const args = { index: count.index ?? 0, most: count.max, size, share, held: count.buffer };
  const { counts } = runner.run(readCount(), 1, args);
  const given = isAsked ? [[GIVEN_COUNT, counts] as const] : [];
  return { ...withBuffers(launch, given), count: { buffer: counts, index: 1, max } };
}

/** A plan that runs some others. */
export function planOver(
  lowering: string | undefined,
  parts: readonly Plan[],
  run: Plan['run'],
): Plan {
  const lowerings = [
    ...new Set([...(lowering ? [lowering] : []), ...parts.flatMap((part) => part.lowerings)]),
  ];
  const onCpu = parts.find((part) => part.onCpu)?.onCpu;
  return { lowerings, onCpu, kernels: () => parts.flatMap((part) => part.kernels()), run };
}

/** Makes the plan for a kernel that a lowering has made. */
export type Planner = (kernel: Kernel) => Plan;
