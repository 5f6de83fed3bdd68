import { referenceDevice, type DeviceInfo, type Kernel, type LowerOptions } from '@isobit/ir';
import { compilerFor } from './compiler.ts';

/** The code that back ends make of a kernel, found with no device. Only the CPU's is binary. */
export interface Translations {
  readonly wgsl: string;
  /** The fragment shader of each pass. */
  readonly glsl: readonly string[];
  readonly wasm: Uint8Array;
}

type Traits = Pick<DeviceInfo, 'backend' | 'features' | 'target'>;

function lowerFor(traits: Traits, kernel: Kernel, options: LowerOptions): Kernel {
  // The interpreter's limits are roomy, so only what no device of the kind can run is refused.
  const info = { ...referenceDevice().info, ...traits };
  return compilerFor(info, traits.target, options)(kernel).kernel;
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
    return toWgsl(lowerFor({ backend: 'webgpu', features, target }, kernel, options));
  },
  async glsl(kernel, options) {
    const { toGlsl, GLSL_TARGET: target } = await import('@isobit/webgl2');
    const lowered = lowerFor({ backend: 'webgl2', features: ['scatter'], target }, kernel, options);
    return toGlsl(lowered).passes.map(({ fragment }) => fragment);
  },
  async wasm(kernel, options) {
    const { compileToWasm, createCpuDevice } = await import('@isobit/cpu');
    const device = await createCpuDevice({ threads: 1 });
    await device.dispose();
    return compileToWasm(lowerFor(device.info, kernel, options));
  },
};
