/**
 * An adapter's features and limits. Programs choose their algorithms by these, and so their bits.
 * They are therefore the same on every back end, but for the size of a buffer.
 */
import type { EngineInfo } from '@isobit/engine';
import { SUBGROUP_SIZE } from '@isobit/ir';
import { operationError } from '../base/errors.ts';
import { listOf, size64 } from '../base/webidl.ts';
import { MOST_INVOCATIONS } from '../shaders/shader.ts';

export type Limits = Required<GPUSupportedLimits>;
type Numbers = Omit<Limits, '__brand'>;

export const FEATURES: readonly GPUFeatureName[] = [
  'bgra8unorm-storage',
  'core-features-and-limits',
  'float32-filterable',
  'shader-f16',
  'subgroups',
  'timestamp-query',
];

/** The specification's, which a device has unless it asks for more. */
const DEFAULTS: Numbers = {
  maxTextureDimension1D: 8192,
  maxTextureDimension2D: 8192,
  maxTextureDimension3D: 2048,
  maxTextureArrayLayers: 256,
  maxBindGroups: 4,
  maxBindGroupsPlusVertexBuffers: 24,
  maxImmediateSize: 64,
  maxBindingsPerBindGroup: 1000,
  maxDynamicUniformBuffersPerPipelineLayout: 8,
  maxDynamicStorageBuffersPerPipelineLayout: 4,
  maxSampledTexturesPerShaderStage: 16,
  maxSamplersPerShaderStage: 16,
  maxStorageBuffersPerShaderStage: 8,
  maxStorageBuffersInVertexStage: 8,
  maxStorageBuffersInFragmentStage: 8,
  maxStorageTexturesPerShaderStage: 4,
  maxStorageTexturesInVertexStage: 4,
  maxStorageTexturesInFragmentStage: 4,
  maxUniformBuffersPerShaderStage: 12,
  maxUniformBufferBindingSize: 65536,
  maxStorageBufferBindingSize: 128 << 20,
  minUniformBufferOffsetAlignment: 256,
  minStorageBufferOffsetAlignment: 256,
  maxVertexBuffers: 8,
  maxBufferSize: 256 << 20,
  maxVertexAttributes: 16,
  maxVertexBufferArrayStride: 2048,
  maxInterStageShaderVariables: 16,
  maxColorAttachments: 8,
  maxColorAttachmentBytesPerSample: 32,
  maxComputeWorkgroupStorageSize: 16384,
  maxComputeInvocationsPerWorkgroup: 256,
  maxComputeWorkgroupSizeX: 256,
  maxComputeWorkgroupSizeY: 256,
  maxComputeWorkgroupSizeZ: 64,
  maxComputeWorkgroupsPerDimension: 65535,
};

/** The engine lowers or pools whatever of these a device lacks. */
const RAISED: Partial<Numbers> = {
  maxDynamicStorageBuffersPerPipelineLayout: 8,
  maxStorageBuffersPerShaderStage: 16,
  maxStorageTexturesPerShaderStage: 8,
  maxComputeWorkgroupStorageSize: 32768,
  maxComputeInvocationsPerWorkgroup: MOST_INVOCATIONS,
  maxComputeWorkgroupSizeX: MOST_INVOCATIONS,
  maxComputeWorkgroupSizeY: MOST_INVOCATIONS,
};

const MOST_BUFFER_BYTES = 1 << 30;

export class GpuSupportedLimits {
  declare readonly __brand: 'GPUSupportedLimits';
}

function limitsOf(numbers: Numbers): Limits {
  const buffers = numbers.maxStorageBuffersPerShaderStage;
  const textures = numbers.maxStorageTexturesPerShaderStage;
  return Object.freeze(
    Object.assign(new GpuSupportedLimits(), numbers, {
      maxStorageBuffersInVertexStage: buffers,
      maxStorageBuffersInFragmentStage: buffers,
      maxStorageTexturesInVertexStage: textures,
      maxStorageTexturesInFragmentStage: textures,
    }),
  );
}

export function adapterLimits({ limits }: EngineInfo): Limits {
  const bytes = Math.min(limits.bufferBytes - (limits.bufferBytes % 4), MOST_BUFFER_BYTES);
  return limitsOf({
    ...DEFAULTS,
    ...RAISED,
    maxBufferSize: bytes,
    maxStorageBufferBindingSize: bytes,
  });
}

export function deviceLimits(
  adapter: Limits,
  required: GPUDeviceDescriptor['requiredLimits'],
): Limits {
  const numbers: Record<string, number> = { ...DEFAULTS };
  for (const name of ['maxBufferSize', 'maxStorageBufferBindingSize'] as const)
    numbers[name] = Math.min(numbers[name], adapter[name]);
  for (const [name, given] of Object.entries(required ?? {})) {
    if (given === undefined) continue;
    const [value, best] = [size64(name, given), adapter[name as keyof Numbers]];
    if (!Object.hasOwn(DEFAULTS, name)) throw operationError(`there is no limit ${name}`);
    const isAlignment = name.startsWith('min');
    if (isAlignment ? value < best : value > best)
      throw operationError(`the adapter's ${name} is ${best}, so it cannot be ${value}`);
    if (isAlignment && (value >= 2 ** 32 || value & (value - 1)))
      throw operationError(`${name} must be a power of two, not ${value}`);
    const own = name.replace(/In\w+Stage$/, 'PerShaderStage');
    if (!isAlignment) numbers[own] = Math.max(numbers[own], value);
  }
  return limitsOf(numbers as Numbers);
}

export class GpuSupportedFeatures extends Set<string> {}
export class WgslLanguageFeatures extends Set<string> {}

export function deviceFeatures(required: Iterable<GPUFeatureName> = []): GpuSupportedFeatures {
  // Web IDL makes a string of each, and TensorFlow.js relies on that.
  const names = listOf('requiredFeatures', required).map((name) => `${name}` as const);
  const missing = names.filter((name) => !FEATURES.includes(name));
  if (missing.length > 0) throw new TypeError(`the adapter lacks ${missing.join(', ')}`);
  return new GpuSupportedFeatures(['core-features-and-limits', ...names]);
}

export class GpuAdapterInfo implements GPUAdapterInfo {
  declare readonly __brand: 'GPUAdapterInfo';
  readonly vendor = 'isobit';
  readonly architecture = '';
  /** The back end. */
  readonly device: string;
  readonly description: string;
  readonly subgroupMinSize = SUBGROUP_SIZE;
  readonly subgroupMaxSize = SUBGROUP_SIZE;
  readonly isFallbackAdapter: boolean;

  constructor({ backend, adapter }: EngineInfo, isFallbackAdapter: boolean) {
    this.device = backend;
    this.description = adapter;
    this.isFallbackAdapter = isFallbackAdapter;
  }
}
