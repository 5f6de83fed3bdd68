import { Context, type Setting } from '../base/context.ts';
import {
  ERRORS,
  GpuPipelineError,
  GpuUncapturedErrorEvent,
  type GpuError,
} from '../base/errors.ts';
import { oneOf } from '../base/webidl.ts';
import { GpuBindGroup } from '../binding/bind-group.ts';
import { createBindGroupLayout, GpuPipelineLayout } from '../binding/layouts.ts';
import { GpuCommandEncoder } from '../commands/encoder.ts';
import { GpuQueue } from '../commands/queue.ts';
import {
  GpuExternalTexture,
  GpuRenderBundleEncoder,
  GpuRenderPipeline,
  ignoringCommands,
  NO_RENDERING,
} from '../commands/rendering.ts';
import { GpuBuffer } from '../resources/buffer.ts';
import { GpuQuerySet } from '../resources/query-set.ts';
import { GpuComputePipeline } from '../shaders/pipeline.ts';
import { GpuShaderModule } from '../shaders/shader-module.ts';
import { GpuSampler } from '../textures/sampler.ts';
import { GpuTexture } from '../textures/texture.ts';

/** A mistake in a loop would otherwise flood the console. */
const MOST_LOGGED_ERRORS = 100;

/** `GPUDevice` also types the listeners of its one event. */
const Events = EventTarget as new () => EventTarget &
  Pick<GPUDevice, 'addEventListener' | 'removeEventListener'>;

export class GpuDevice extends Events implements GPUDevice {
  label: string;
  readonly features: GPUSupportedFeatures;
  readonly limits: GPUSupportedLimits;
  readonly adapterInfo: GPUAdapterInfo;
  readonly queue: GPUQueue;
  readonly lost: Promise<GPUDeviceLostInfo>;
  onuncapturederror: GPUDevice['onuncapturederror'] = null;
  readonly #context: Context;
  #loggedErrors = 0;

  constructor(setting: Setting, adapterInfo: GPUAdapterInfo, descriptor: GPUDeviceDescriptor) {
    super();
    this.#context = new Context(setting, (error) => this.#announce(error));
    this.label = String(descriptor.label ?? '');
    this.features = setting.features;
    this.limits = setting.limits;
    this.adapterInfo = adapterInfo;
    this.queue = new GpuQueue(this.#context, descriptor.defaultQueue);
    this.lost = this.#context.lost;
    this.addEventListener('uncapturederror', (event) =>
      this.onuncapturederror?.(event as GPUUncapturedErrorEvent),
    );
  }

  get __brand(): 'GPUDevice' {
    return 'GPUDevice';
  }

  get context(): Context {
    return this.#context;
  }

  destroy(): undefined {
    for (const buffer of this.#context.mapped) buffer.unmap();
    this.#context.lose('destroyed', 'the device was destroyed');
  }

  createBuffer(descriptor: GPUBufferDescriptor): GPUBuffer {
    return new GpuBuffer(this.#context, descriptor);
  }

  createTexture(descriptor: GPUTextureDescriptor): GPUTexture {
    return new GpuTexture(this.#context, descriptor);
  }

  createSampler(descriptor?: GPUSamplerDescriptor): GPUSampler {
    return new GpuSampler(this.#context, descriptor ?? {});
  }

  createBindGroupLayout(descriptor: GPUBindGroupLayoutDescriptor): GPUBindGroupLayout {
    return createBindGroupLayout(this.#context, descriptor);
  }

  createPipelineLayout(descriptor: GPUPipelineLayoutDescriptor): GPUPipelineLayout {
    return new GpuPipelineLayout(this.#context, descriptor);
  }

  createBindGroup(descriptor: GPUBindGroupDescriptor): GPUBindGroup {
    return new GpuBindGroup(this.#context, descriptor);
  }

  createShaderModule(descriptor: GPUShaderModuleDescriptor): GPUShaderModule {
    return new GpuShaderModule(this.#context, descriptor);
  }

  createComputePipeline(descriptor: GPUComputePipelineDescriptor): GPUComputePipeline {
    const pipeline = new GpuComputePipeline(this.#context, descriptor);
    if (pipeline.refusal) this.#context.report(pipeline.refusal);
    return pipeline;
  }

  async createComputePipelineAsync(
    descriptor: GPUComputePipelineDescriptor,
  ): Promise<GPUComputePipeline> {
    const pipeline = new GpuComputePipeline(this.#context, descriptor);
    if (!pipeline.refusal || this.#context.isLost) return pipeline;
    const { message, filter } = pipeline.refusal;
    throw new GpuPipelineError(message, { reason: filter === 'validation' ? filter : 'internal' });
  }

  createCommandEncoder(descriptor?: GPUCommandEncoderDescriptor): GPUCommandEncoder {
    return new GpuCommandEncoder(this.#context, descriptor ?? {});
  }

  createQuerySet(descriptor: GPUQuerySetDescriptor): GPUQuerySet {
    return new GpuQuerySet(this.#context, descriptor);
  }

  pushErrorScope(filter: GPUErrorFilter): undefined {
    this.#context.pushScope(oneOf('filter', filter, Object.keys(ERRORS) as GPUErrorFilter[]));
  }

  async popErrorScope(): Promise<GPUError | null> {
    return this.#context.popScope();
  }

  createRenderPipeline(descriptor: GPURenderPipelineDescriptor): GPURenderPipeline {
    return new GpuRenderPipeline(this.#context, descriptor, 'createRenderPipeline');
  }

  async createRenderPipelineAsync(): Promise<GPURenderPipeline> {
    throw new GpuPipelineError(NO_RENDERING, { reason: 'validation' });
  }

  createRenderBundleEncoder(descriptor: GPURenderBundleEncoderDescriptor): GPURenderBundleEncoder {
    const call = 'createRenderBundleEncoder';
    return ignoringCommands(new GpuRenderBundleEncoder(this.#context, descriptor, call));
  }

  importExternalTexture(descriptor: GPUExternalTextureDescriptor): GPUExternalTexture {
    return new GpuExternalTexture(this.#context, descriptor, 'importExternalTexture');
  }

  #announce(error: GpuError): void {
    const event = new GpuUncapturedErrorEvent('uncapturederror', { error, cancelable: true });
    if (this.dispatchEvent(event) && this.#loggedErrors++ < MOST_LOGGED_ERRORS)
      this.#context.warn(`isobit: uncaptured WebGPU error: ${error.message}`);
  }
}
