/** The names that WebGPU adds to the global object. */
import * as errors from '../base/errors.ts';
import * as flags from '../base/flags.ts';
import { GpuBindGroup } from '../binding/bind-group.ts';
import { GpuBindGroupLayout, GpuPipelineLayout } from '../binding/layouts.ts';
import { GpuComputePassEncoder } from '../commands/compute-pass.ts';
import { GpuCommandEncoder } from '../commands/encoder.ts';
import { GpuQueue } from '../commands/queue.ts';
import { GpuCommandBuffer } from '../commands/recorder.ts';
import * as rendering from '../commands/rendering.ts';
import { GpuBuffer } from '../resources/buffer.ts';
import { GpuQuerySet } from '../resources/query-set.ts';
import { GpuCompilationInfo, GpuCompilationMessage } from '../shaders/messages.ts';
import { GpuComputePipeline } from '../shaders/pipeline.ts';
import { GpuShaderModule } from '../shaders/shader-module.ts';
import { GpuSampler } from '../textures/sampler.ts';
import { GpuTexture } from '../textures/texture.ts';
import { GpuTextureView } from '../textures/view.ts';
import { GpuCanvasContext } from './canvas.ts';
import * as capabilities from './capabilities.ts';
import { GpuDevice } from './device.ts';
import { Gpu, GpuAdapter } from './gpu.ts';

const FLAGS = {
  GPUBufferUsage: flags.BufferUsage,
  GPUColorWrite: flags.ColorWrite,
  GPUMapMode: flags.MapMode,
  GPUShaderStage: flags.ShaderStage,
  GPUTextureUsage: flags.TextureUsage,
};

const INTERFACES = {
  GPU: Gpu,
  GPUAdapter: GpuAdapter,
  GPUAdapterInfo: capabilities.GpuAdapterInfo,
  GPUBindGroup: GpuBindGroup,
  GPUBindGroupLayout: GpuBindGroupLayout,
  GPUBuffer: GpuBuffer,
  GPUCanvasContext: GpuCanvasContext,
  GPUCommandBuffer: GpuCommandBuffer,
  GPUCommandEncoder: GpuCommandEncoder,
  GPUCompilationInfo: GpuCompilationInfo,
  GPUCompilationMessage: GpuCompilationMessage,
  GPUComputePassEncoder: GpuComputePassEncoder,
  GPUComputePipeline: GpuComputePipeline,
  GPUDevice: GpuDevice,
  GPUDeviceLostInfo: errors.GpuDeviceLostInfo,
  GPUError: errors.GpuError,
  GPUExternalTexture: rendering.GpuExternalTexture,
  GPUInternalError: errors.GpuInternalError,
  GPUOutOfMemoryError: errors.GpuOutOfMemoryError,
  GPUPipelineError: errors.GpuPipelineError,
  GPUPipelineLayout: GpuPipelineLayout,
  GPUQuerySet: GpuQuerySet,
  GPUQueue: GpuQueue,
  GPURenderBundle: rendering.GpuRenderBundle,
  GPURenderBundleEncoder: rendering.GpuRenderBundleEncoder,
  GPURenderPassEncoder: rendering.GpuRenderPassEncoder,
  GPURenderPipeline: rendering.GpuRenderPipeline,
  GPUSampler: GpuSampler,
  GPUShaderModule: GpuShaderModule,
  GPUSupportedFeatures: capabilities.GpuSupportedFeatures,
  GPUSupportedLimits: capabilities.GpuSupportedLimits,
  GPUTexture: GpuTexture,
  GPUTextureView: GpuTextureView,
  GPUUncapturedErrorEvent: errors.GpuUncapturedErrorEvent,
  GPUValidationError: errors.GpuValidationError,
  WGSLLanguageFeatures: capabilities.WgslLanguageFeatures,
};

export function define(target: object, name: PropertyKey, value: unknown): void {
  Object.defineProperty(target, name, { value, writable: true, configurable: true });
}

/** Programs tell errors and resources apart by their classes' names, which a minifier would change. */
export function nameInterfaces(): void {
  for (const [name, Class] of Object.entries(INTERFACES)) {
    define(Class, 'name', name);
    define(Class.prototype, Symbol.toStringTag, name);
  }
}

export function installGlobals(): void {
  for (const [name, value] of Object.entries({ ...FLAGS, ...INTERFACES }))
    define(globalThis, name, value);
}
