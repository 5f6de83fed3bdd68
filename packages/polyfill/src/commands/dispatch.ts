/** Runs a pipeline's kernel on the engine. */
import { withRanges, type BufferRange } from '@isobit/engine';
import { DeviceError, IsobitError, roundUp } from '@isobit/ir';
import type { ResourceInfo } from '@isobit/wgsl';
import type { Context } from '../base/context.ts';
import { Refusal } from '../base/errors.ts';
import type { BoundResource, BufferBinding } from '../binding/bind-group.ts';
import type { Memory } from '../resources/memory.ts';
import type { Stage } from '../shaders/pipeline.ts';
import type { ShaderKernel } from '../shaders/shader.ts';
import type { GpuSampler } from '../textures/sampler.ts';
import type { GpuTextureView } from '../textures/view.ts';
import { fitting } from './oversized.ts';

/** All of a dispatch but its size. */
export interface Dispatch {
  readonly stage: Stage;
  /** By the shader's names. */
  readonly resources: ReadonlyMap<string, BoundResource>;
  readonly immediates: Uint8Array | undefined;
}

/** No more of a binding than the shader's type can reach. */
export function reachable({ type }: ResourceInfo, binding: BufferBinding): BufferBinding {
  const most = type.kind === 'buffer' ? Math.min(binding.size, type.mostBytes) : binding.size;
  return { ...binding, size: roundUp(most, 4) };
}

export function runDispatch(context: Context, dispatch: Dispatch, groups: readonly number[]): void {
  if (groups.includes(0)) return;
  const { stage } = dispatch;
  const count = groups.map((each, axis) => each * (stage.workgroup[axis] ?? 1));
  try {
    const values = uniformsFor(stage.kernel, dispatch);
    const kernel = values ? stage.kernel : stage.kernelWithBoundUniforms();
    run(context, kernel, count, dispatch, values ?? uniformsFor(kernel, dispatch)!);
  } catch (error) {
    if (!(error instanceof IsobitError) || error instanceof DeviceError) throw error;
    context.report(new Refusal(`a dispatch could not run: ${error.message}`, 'internal'));
  }
}

/** The same, with counts that the device has written read back first. */
export function runIndirect(
  context: Context,
  dispatch: Dispatch,
  memory: Memory,
  offset: number,
): Promise<void> | void {
  const runWith = (bytes: ArrayBuffer): void => {
    const groups = [...new Uint32Array(bytes)];
    if (Math.max(...groups) <= context.limits.maxComputeWorkgroupsPerDimension)
      runDispatch(context, dispatch, groups);
  };
  const known = memory.known(offset, 12);
  return known ? runWith(known.slice().buffer) : memory.read(offset, 12).then(runWith);
}

/** The uniforms that a kernel takes by value, unless only the device knows one of them. */
function uniformsFor(
  { bindings }: ShaderKernel,
  { resources, immediates }: Dispatch,
): Record<string, unknown> | undefined {
  const values: Record<string, unknown> = {};
  for (const { name, role } of bindings) {
    if (role !== 'uniform') continue;
    const bound = resources.get(name) as BufferBinding | undefined;
    const bytes = bound ? bound.buffer.memory.known(bound.offset, bound.size) : immediates;
    if (!bytes) return undefined;
    values[name] = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }
  return values;
}

function run(
  { engine }: Context,
  kernel: ShaderKernel,
  count: readonly number[],
  { resources }: Dispatch,
  args: Record<string, unknown>,
): void {
  const bound = kernel.bindings.filter(({ role }) => role !== 'uniform');
  const ranges = bound.map(({ name, role }): BufferRange => {
    const { buffer, offset, size } = resources.get(name) as BufferBinding;
    const isWritten = role === 'written';
    const words = isWritten ? buffer.memory.forWriting(offset, size) : buffer.memory.forReading();
    return { buffer: words, start: offset / 4, length: size / 4, isWritten };
  });
  for (const { name } of kernel.host!.textures ?? []) {
    const handle = resources.get(name) as GpuSampler | GpuTextureView;
    args[name] = 'state' in handle ? handle.state : handle.onDevice;
  }
  withRanges(engine, ranges, (buffers) => {
    bound.forEach(({ name }, k) => (args[name] = buffers[k]));
    engine.run(fitting(engine, kernel, count, args), count, args);
  });
}
