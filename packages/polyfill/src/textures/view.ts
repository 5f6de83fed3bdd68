import type { DeviceTexture } from '@isobit/engine';
import type { FormatInfo } from '@isobit/ir';
import { refuse } from '../base/errors.ts';
import { TextureUsage } from '../base/flags.ts';
import { GpuObject, type Resource } from '../base/object.ts';
import { oneOf, optional, size32 } from '../base/webidl.ts';
import { checkFormatUsage, type TextureTraits } from './descriptor.ts';
import { meet, type Run } from './extent.ts';
import { ASPECTS, isColour, planesIn, planesOf, VIEW_DIMENSIONS } from './formats.ts';

/** What a view needs of its texture. */
export interface Viewed extends GpuObject, Resource {
  readonly traits: TextureTraits;
  plane(format: FormatInfo): DeviceTexture;
}

const FIXED_LAYERS: Partial<Record<GPUTextureViewDimension, number>> = {
  '1d': 1,
  '2d': 1,
  '3d': 1,
  cube: 6,
};

export class GpuTextureView extends GpuObject implements GPUTextureView {
  readonly texture: Viewed;
  readonly dimension: GPUTextureViewDimension;
  readonly usage: number;
  readonly levels: Run;
  readonly layers: Run;
  /** As the view reads them. */
  #planes: readonly FormatInfo[] = [];
  #onDevice: DeviceTexture | undefined;

  constructor(texture: Viewed, given: GPUTextureViewDescriptor) {
    super(texture.context, given);
    const { traits } = texture;
    const held = traits.dimension === '2d' ? traits.size[2] : 1;
    const aspect = oneOf('aspect', given.aspect ?? 'all', ASPECTS);
    const run = (
      base: keyof typeof given,
      size: keyof typeof given,
      all: number,
      fixed?: number,
    ): Run => {
      const first = size32(base, given[base] ?? 0);
      return { first, count: optional(size32, size, given[size]) ?? fixed ?? all - first };
    };
    if (given.format !== undefined) planesOf(given.format);
    if (!/^[rgba01]{4}$/.test(given.swizzle ?? 'rgba'))
      throw new TypeError('a swizzle is four of r, g, b, a, 0 and 1');
    const usual = held > 1 ? '2d-array' : traits.dimension;
    this.texture = texture;
    this.dimension = oneOf('dimension', given.dimension ?? usual, VIEW_DIMENSIONS);
    this.usage = size32('usage', given.usage ?? 0) || traits.usage;
    this.levels = run('baseMipLevel', 'mipLevelCount', traits.mipLevelCount);
    this.layers = run('baseArrayLayer', 'arrayLayerCount', held, FIXED_LAYERS[this.dimension]);
    this.initialise('createView', () => {
      texture.checkUsableOn(this.context);
      this.#planes = this.#planesFor(aspect, given.format);
      if ((given.swizzle ?? 'rgba') !== 'rgba') refuse('isobit/webgpu has no swizzles');
      checkRun('mip levels', this.levels, traits.mipLevelCount);
      checkRun('layers', this.layers, held);
      this.#checkDimension();
    });
  }

  get __brand(): 'GPUTextureView' {
    return 'GPUTextureView';
  }

  /** For a binding, which takes one aspect. */
  get format(): FormatInfo {
    if (this.#planes.length > 1) refuse(`${this.title} has two aspects, so choose one`);
    return this.#planes[0];
  }

  get onDevice(): DeviceTexture {
    const { format, dimension, levels, layers } = this;
    return (this.#onDevice ??= this.texture.plane(format).view({
      format: format.name,
      dimension,
      baseMipLevel: levels.first,
      mipLevelCount: levels.count,
      baseArrayLayer: layers.first,
      arrayLayerCount: layers.count,
    }));
  }

  overlaps({ texture, levels, layers }: GpuTextureView): boolean {
    return texture === this.texture && meet(levels, this.levels) && meet(layers, this.layers);
  }

  #planesFor(aspect: GPUTextureAspect, asked: GPUTextureFormat | undefined): FormatInfo[] {
    const { format: own, viewFormats, usage } = this.texture.traits;
    const planes = planesIn(own, aspect);
    const usual = planes.length === 1 ? planes[0].name : own;
    const format = asked ?? usual;
    if (format !== usual && !(isColour(own) && viewFormats.includes(format)))
      refuse(`${format} is not the format of ${this.texture.title}, nor one of its viewFormats`);
    const isTransient = usage & TextureUsage.TRANSIENT_ATTACHMENT;
    if (this.usage & ~usage || (isTransient && this.usage !== usage))
      refuse(`a view of ${this.texture.title} cannot have the usage ${this.usage}`);
    checkFormatUsage(this.context, format, this.usage);
    return planesOf(format);
  }

  #checkDimension(): void {
    const { dimension, layers, texture } = this;
    const { size, sampleCount, dimension: own } = texture.traits;
    const needed = dimension === '1d' || dimension === '3d' ? dimension : '2d';
    if (own !== needed || (sampleCount > 1 && dimension !== '2d'))
      refuse(`${texture.title} cannot be viewed as ${dimension}`);
    const isWhole =
      dimension === 'cube-array'
        ? layers.count % 6 === 0
        : layers.count === (FIXED_LAYERS[dimension] ?? layers.count);
    if (!isWhole) refuse(`a ${dimension} view cannot have ${layers.count} layers`);
    if (dimension.startsWith('cube') && size[0] !== size[1])
      refuse("a cube's faces must be square");
  }
}

function checkRun(what: string, { first, count }: Run, held: number): void {
  if (count < 1 || first + count > held)
    refuse(`a view cannot have ${count} ${what} from ${first}, in a texture that has ${held}`);
}
