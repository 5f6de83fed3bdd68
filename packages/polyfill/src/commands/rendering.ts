/** Rendering is out of scope. Its calls give invalid objects, as invalid calls do, and say why. */
import type { Context } from '../base/context.ts';
import { Refusal, refuse } from '../base/errors.ts';
import { GpuObject } from '../base/object.ts';
import { GpuBindGroupLayout } from '../binding/layouts.ts';
import { Pass } from './pass.ts';
import type { Recorder } from './recorder.ts';

export const NO_RENDERING = 'rendering is not supported: isobit/webgpu implements compute only';

abstract class Unsupported extends GpuObject {
  constructor(context: Context, descriptor: GPUObjectDescriptorBase | undefined, call: string) {
    super(context, descriptor);
    this.initialise(call, () => refuse(NO_RENDERING));
  }
}

export class GpuRenderPipeline extends Unsupported implements GPURenderPipeline {
  get __brand(): 'GPURenderPipeline' {
    return 'GPURenderPipeline';
  }

  getBindGroupLayout(): GPUBindGroupLayout {
    return new GpuBindGroupLayout(this.context, {}, 'getBindGroupLayout', () =>
      refuse(NO_RENDERING),
    );
  }
}

export class GpuExternalTexture extends Unsupported implements GPUExternalTexture {
  get __brand(): 'GPUExternalTexture' {
    return 'GPUExternalTexture';
  }
}

export class GpuRenderBundle extends Unsupported implements GPURenderBundle {
  get __brand(): 'GPURenderBundle' {
    return 'GPURenderBundle';
  }
}

export class GpuRenderBundleEncoder extends Unsupported {
  get __brand(): 'GPURenderBundleEncoder' {
    return 'GPURenderBundleEncoder';
  }

  finish(descriptor?: GPURenderBundleDescriptor): GPURenderBundle {
    return new GpuRenderBundle(this.context, descriptor, 'finish');
  }
}

export class GpuRenderPassEncoder extends Pass {
  constructor(encoder: Recorder, descriptor: GPUObjectDescriptorBase, hasBegun: boolean) {
    super(encoder, descriptor, hasBegun);
    this.invalidate(new Refusal(`beginRenderPass: ${NO_RENDERING}`));
    this.context.report(this.refusal!);
  }

  get __brand(): 'GPURenderPassEncoder' {
    return 'GPURenderPassEncoder';
  }
}

const COMMANDS = [
  'setPipeline',
  'setBindGroup',
  'setImmediates',
  'setIndexBuffer',
  'setVertexBuffer',
  'setViewport',
  'setScissorRect',
  'setBlendConstant',
  'setStencilReference',
  'draw',
  'drawIndexed',
  'drawIndirect',
  'drawIndexedIndirect',
  'beginOcclusionQuery',
  'endOcclusionQuery',
  'executeBundles',
  'pushDebugGroup',
  'popDebugGroup',
  'insertDebugMarker',
] as const;

/** An invalid encoder ignores its commands. */
export function ignoringCommands<T extends object>(
  encoder: T,
): T & Record<(typeof COMMANDS)[number], () => undefined> {
  const ignored = Object.fromEntries(COMMANDS.map((name) => [name, () => undefined]));
  return Object.assign(encoder, ignored as Record<(typeof COMMANDS)[number], () => undefined>);
}
