import {
  KernelError,
  referenceDevice,
  type DeviceInfo,
  type Kernel,
  type LowerOptions,
} from '@isobit/ir';
import { GPU_LOWERING } from './plans/gpu-lowering.ts';
import { install, plannerFor } from './plans/planner.ts';
import { typicalOf } from './textures/variants.ts';
import { WIDE_LOWERINGS } from './wide/plan.ts';

/** The code that back ends make of a kernel, found with no device: a piece for each of its passes. */
export interface Translations {
  readonly wgsl: readonly string[];
  readonly glsl: readonly string[];
  readonly wasm: Uint8Array;
}

type Traits = Pick<DeviceInfo, 'backend' | 'features' | 'target' | 'readsOldContents'>;

function lowerFor(traits: Traits, kernel: Kernel, options: LowerOptions): Kernel[] {
  // The interpreter's limits are roomy, so only what no device of the kind has is lowered.
  const info = { ...referenceDevice().info, ...traits };
  install({ ...WIDE_LOWERINGS, ...GPU_LOWERING });
  const plan = plannerFor(info, traits.target, { ...options, dropsMessages: true })(
    typicalOf(kernel),
  );
  if (plan.onCpu)
    throw new KernelError(kernel.name, `from ${traits.backend} it goes to the CPU: ${plan.onCpu}`);
  return plan.kernels();
}

export const translators: {
  readonly [L in keyof Translations]: (
    kernel: Kernel,
    options: LowerOptions,
  ) => Promise<Translations[L]>;
} = {
  async wgsl(kernel, options) {
    const { toWgsl, WGSL_TARGET: target } = await import('@isobit/webgpu');
    const features = ['stores', 'atomics', 'workgroups', 'subgroups'] as const;
    return lowerFor({ backend: 'webgpu', features, target }, kernel, options).map((each) =>
      toWgsl(each),
    );
  },
  async glsl(kernel, options) {
    const { toGlsl, GLSL_TARGET: target } = await import('@isobit/webgl2');
    const traits = {
      backend: 'webgl2',
      features: ['scatter'],
      target,
      readsOldContents: true,
    } as const;
    const passes = lowerFor(traits, kernel, options).flatMap((each) => toGlsl(each).passes);
    return passes.map(({ fragment }) => fragment);
  },
  async wasm(kernel, options) {
    const { compileToWasm, createCpuDevice } = await import('@isobit/cpu');
    const device = await createCpuDevice({ threads: 1 });
    await device.dispose();
    // On one thread, a plan is a single dispatch but for the records of its collectives.
    return compileToWasm(lowerFor(device.info, kernel, options)[0]);
  },
};
