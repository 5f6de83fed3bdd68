import { createTexture, type DeviceTexture } from '@isobit/engine';
import type { FormatInfo } from '@isobit/ir';
import type { Context } from '../base/context.ts';
import { refuse } from '../base/errors.ts';
import { GpuObject, type Resource } from '../base/object.ts';
import { checkTraits, traitsIn, type TextureTraits } from './descriptor.ts';
import { planesOf } from './formats.ts';
import { GpuTextureView, type Viewed } from './view.ts';

export class GpuTexture extends GpuObject implements GPUTexture, Resource, Viewed {
  readonly width: number;
  readonly height: number;
  readonly depthOrArrayLayers: number;
  readonly mipLevelCount: number;
  readonly sampleCount: number;
  readonly dimension: GPUTextureDimension;
  readonly format: GPUTextureFormat;
  readonly usage: number;
  readonly traits: TextureTraits;
  /** A multisampled texture can only ever hold zeros, for which one sample is enough. */
  #planes: readonly DeviceTexture[] = [];
  #isDestroyed = false;

  constructor(context: Context, descriptor: GPUTextureDescriptor) {
    super(context, descriptor);
    const traits = (this.traits = traitsIn(descriptor));
    const { size, mipLevelCount } = traits;
    [this.width, this.height, this.depthOrArrayLayers] = size;
    this.mipLevelCount = mipLevelCount;
    this.sampleCount = traits.sampleCount;
    this.dimension = traits.dimension;
    this.format = traits.format;
    this.usage = traits.usage;
    this.initialise('createTexture', () => {
      checkTraits(context, traits);
      const dimension = traits.dimension === '2d' ? '2d-array' : traits.dimension;
      const planeOf = ({ name }: FormatInfo): DeviceTexture =>
        createTexture(context.engine, { format: name, size, dimension, mipLevelCount });
      this.#planes = context.allocate(() => planesOf(traits.format).map(planeOf)) ?? [];
    });
  }

  get __brand(): 'GPUTexture' {
    return 'GPUTexture';
  }

  createView(descriptor?: GPUTextureViewDescriptor): GpuTextureView {
    return new GpuTextureView(this, descriptor ?? {});
  }

  destroy(): undefined {
    this.#isDestroyed = true;
    this.context.enqueue(() => this.#planes.forEach((plane) => plane.dispose()));
  }

  checkAvailable(): void {
    if (this.#isDestroyed) refuse(`${this.title} has been destroyed`);
  }

  plane({ aspect }: FormatInfo): DeviceTexture {
    return this.#planes[aspect === 'stencil' ? this.#planes.length - 1 : 0];
  }
}
