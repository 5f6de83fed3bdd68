import { adapterAdvice, findGlesAdapter, findGpu } from '#platform';
import { SUBMIT_STEPS, UnavailableError, type DeviceInfo, type Feature } from '@isobit/ir';
import { WGSL_TARGET } from '../wgsl/shader.ts';

const OPTIONAL_FEATURES = { subgroups: 'subgroups', timestamps: 'timestamp-query' } as const;

const RAISED_LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxUniformBufferBindingSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
  'maxComputeWorkgroupStorageSize',
  'maxComputeWorkgroupsPerDimension',
] as const;

/** Some drivers hold byte offsets in signed words, so bindings stay well short of 2 GiB. */
const MOST_BINDING_BYTES = 0x40000000;
const MOST_BUFFER_BYTES = 0x100000000;
/** wgpu may offer a million, far more than one bind group holds. */
const MOST_BINDINGS = 256;

const SOFTWARE = /swiftshader|llvmpipe|lavapipe|softpipe|software|basic.render|\bwarp\b/i;

/** A device with all that its adapter can give, in compatibility mode if that is all there is. */
export async function requestDevice(
  dawn: readonly string[] | undefined,
  compatibility: boolean | undefined,
): Promise<GPUDevice> {
  const gpu = await findGpu(dawn);
  const request = (featureLevel: string): Promise<GPUAdapter | null> =>
    gpu.requestAdapter({ powerPreference: 'high-performance', featureLevel });
  try {
    let adapter = compatibility ? null : await request('core');
    if (compatibility !== false) adapter ??= await request('compatibility');
    if (compatibility !== false && !dawn) adapter ??= await findGlesAdapter();
    if (!adapter) throw new UnavailableError(`WebGPU found no adapter: ${adapterAdvice()}`);
    const { features, limits } = adapter;
    return await adapter.requestDevice({
      label: 'isobit',
      requiredFeatures: Object.values(OPTIONAL_FEATURES).filter((name) => features.has(name)),
      requiredLimits: Object.fromEntries(RAISED_LIMITS.map((name) => [name, limits[name]])),
    });
  } catch (cause) {
    if (cause instanceof UnavailableError) throw cause;
    throw new UnavailableError(`WebGPU gave no device: ${(cause as Error).message}`, { cause });
  }
}

export function describeDevice({ adapterInfo, features, limits }: GPUDevice): DeviceInfo {
  const { vendor, architecture, device, description, isFallbackAdapter } = adapterInfo ?? {};
  const adapter = [vendor, device || architecture, description].filter(Boolean).join(', ');
  const optional = Object.entries(OPTIONAL_FEATURES).filter(([, each]) => features.has(each));
  const largest = Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize);
  const bindingBytes = Math.min(largest - (largest % 16), MOST_BINDING_BYTES);
  const bindings = Math.min(limits.maxStorageBuffersPerShaderStage, MOST_BINDINGS);
  return {
    backend: 'webgpu',
    adapter: adapter || 'unnamed adapter',
    software: Boolean(isFallbackAdapter) || SOFTWARE.test(`${adapter} ${architecture}`),
    features: ['stores', 'atomics', 'workgroups', ...optional.map(([each]) => each as Feature)],
    limits: {
      // A kernel can then read one buffer of the largest size and write another.
      bufferBytes: Math.min(bindingBytes * Math.floor(bindings / 2), MOST_BUFFER_BYTES),
      bindingBytes,
      bindings,
      outputs: bindings,
      gridSide: limits.maxComputeWorkgroupsPerDimension,
      workgroupSize: Math.min(
        limits.maxComputeInvocationsPerWorkgroup,
        limits.maxComputeWorkgroupSizeX,
      ),
      workgroupBytes: limits.maxComputeWorkgroupStorageSize,
      submitSteps: SUBMIT_STEPS,
    },
    target: WGSL_TARGET,
    threads: 1,
  };
}
