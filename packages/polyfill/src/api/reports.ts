import type { KernelReport, Profile } from '@isobit/engine';
import { instance } from '../base/webidl.ts';
import { GpuComputePipeline } from '../shaders/pipeline.ts';
import { GpuDevice } from './device.ts';

/** How a pipeline's device runs it: its lowerings, its data races, and why it goes to the CPU if it does. */
export async function reportOf(given: GPUComputePipeline): Promise<KernelReport> {
  const pipeline = instance('pipeline', given, GpuComputePipeline);
  const { context } = pipeline;
  return context.engine.report(pipeline.stageOn(context).kernel);
}

/** Waits for the work submitted so far, and reports on it as `engine.profile` does. */
export async function profileOf(
  device: GPUDevice,
  options: { readonly reset?: boolean } = {},
): Promise<Profile> {
  const { timeline, engine } = instance('device', device, GpuDevice).context;
  return timeline.ask(() => engine.profile(options));
}
