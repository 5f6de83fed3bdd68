import type { Context } from '../base/context.ts';
import { checkAtMost, checkMultiple, refuse } from '../base/errors.ts';
import { TextureUsage } from '../base/flags.ts';
import { GpuObject } from '../base/object.ts';
import { instance, listOf, optional, size32, size64 } from '../base/webidl.ts';
import { GpuExternalTexture } from '../commands/rendering.ts';
import { GpuBuffer } from '../resources/buffer.ts';
import { sampleTypesOf } from '../textures/formats.ts';
import { GpuSampler } from '../textures/sampler.ts';
import { GpuTexture } from '../textures/texture.ts';
import { GpuTextureView } from '../textures/view.ts';
import { GpuBindGroupLayout, type GroupShape } from './layouts.ts';
import type { Slot, SlotType } from './slots.ts';

export interface BufferBinding {
  readonly buffer: GpuBuffer;
  readonly offset: number;
  readonly size: number;
}

export type BoundResource = BufferBinding | GpuSampler | GpuTextureView | GpuExternalTexture;

export interface Bound {
  readonly slot: Slot;
  readonly resource: BoundResource;
}

const EXTERNAL_FORMATS = ['rgba8unorm', 'bgra8unorm', 'rgba16float'];

export class GpuBindGroup extends GpuObject implements GPUBindGroup {
  #shape: GroupShape | undefined;
  /** In the order of their bindings. */
  #bound: readonly Bound[] = [];

  constructor(context: Context, descriptor: GPUBindGroupDescriptor) {
    super(context, descriptor);
    const layout = instance('layout', descriptor.layout, GpuBindGroupLayout);
    const entries = listOf('entries', descriptor.entries).map(({ binding, resource }) => ({
      binding: size32('binding', binding),
      resource: resourceIn(resource),
    }));
    this.initialise('createBindGroup', () => {
      const { slots } = (this.#shape = layout.shapeOn(context));
      const stray = entries.find((each) => !slots.some(({ binding }) => binding === each.binding));
      if (stray) {
        const hint = this.#shape.owner ? ", and 'auto' leaves out what a shader never uses" : '';
        refuse(`${layout.title} has no binding ${stray.binding}${hint}`);
      }
      this.#bound = slots.map((slot) => {
        const given = entries.filter(({ binding }) => binding === slot.binding);
        if (given.length !== 1)
          refuse(`binding ${slot.binding} needs one entry, not ${given.length}`);
        checkResource(context, slot, given[0].resource);
        return { slot, resource: given[0].resource };
      });
    });
  }

  get __brand(): 'GPUBindGroup' {
    return 'GPUBindGroup';
  }

  get shape(): GroupShape {
    return this.#shape!;
  }

  /** Its resources, moved by their dynamic offsets. */
  boundAt(context: Context, offsets: readonly number[]): readonly Bound[] {
    this.checkUsableOn(context);
    const dynamic = this.#bound.filter(
      ({ slot: { type } }) => type.kind === 'buffer' && type.hasDynamicOffset,
    );
    if (dynamic.length !== offsets.length)
      refuse(`${this.title} takes ${dynamic.length} dynamic offsets, not ${offsets.length}`);
    return this.#bound.map((bound) => {
      if (!dynamic.includes(bound)) return bound;
      const given = bound.resource as BufferBinding;
      const resource = { ...given, offset: given.offset + offsets[dynamic.indexOf(bound)] };
      checkResource(context, bound.slot, resource);
      return { slot: bound.slot, resource };
    });
  }
}

function resourceIn(given: GPUBindingResource): BoundResource {
  if (given instanceof GpuTexture) return given.createView();
  if (given instanceof GpuSampler || given instanceof GpuTextureView) return given;
  if (given instanceof GpuExternalTexture) return given;
  const binding = (given instanceof GpuBuffer ? { buffer: given } : given) as GPUBufferBinding;
  const buffer = instance('a resource', binding?.buffer, GpuBuffer);
  const offset = size64('offset', binding.offset ?? 0);
  const size = optional(size64, 'size', binding.size) ?? Math.max(buffer.size - offset, 0);
  return { buffer, offset, size };
}

function checkResource(context: Context, { binding, type }: Slot, resource: BoundResource): void {
  if (type.kind === 'buffer' && 'buffer' in resource) return checkBuffer(context, type, resource);
  if (type.kind === 'sampler' && resource instanceof GpuSampler)
    return checkSampler(context, type.type, resource);
  if (resource instanceof GpuExternalTexture) resource.checkUsableOn(context);
  if (type.kind !== 'buffer' && type.kind !== 'sampler' && resource instanceof GpuTextureView)
    return checkView(context, type, resource);
  refuse(`binding ${binding} takes a ${type.kind}`);
}

function checkBuffer(
  context: Context,
  { type, minBindingSize }: SlotType & { kind: 'buffer' },
  { buffer, offset, size }: BufferBinding,
): void {
  const kind = type === 'uniform' ? 'Uniform' : 'Storage';
  buffer.checkUse(context, type === 'uniform' ? 'UNIFORM' : 'STORAGE', offset, size);
  const least = Math.max(minBindingSize, 1);
  if (size < least) refuse(`${size} bytes of ${buffer.title} are bound, and ${least} are needed`);
  checkAtMost("a binding's size", size, context.limits[`max${kind}BufferBindingSize`]);
  checkMultiple("a binding's offset", offset, context.limits[`min${kind}BufferOffsetAlignment`]);
  if (type !== 'uniform') checkMultiple("a storage binding's size", size, 4);
}

function checkSampler(context: Context, type: GPUSamplerBindingType, sampler: GpuSampler): void {
  sampler.checkUsableOn(context);
  const compares = sampler.state.compare !== undefined;
  if (compares !== (type === 'comparison') || (type === 'non-filtering' && sampler.isFiltering))
    refuse(`${sampler.title} is not a ${type} sampler`);
}

function checkView(
  context: Context,
  type: Exclude<SlotType, { kind: 'buffer' | 'sampler' }>,
  view: GpuTextureView,
): void {
  view.checkUsableOn(context);
  const { format, levels, title } = view;
  const usage = type.kind === 'storageTexture' ? 'STORAGE_BINDING' : 'TEXTURE_BINDING';
  if (!(view.usage & TextureUsage[usage])) refuse(`${title} lacks the usage ${usage}`);
  const dimension = type.kind === 'externalTexture' ? '2d' : type.viewDimension;
  if (view.dimension !== dimension) refuse(`${title} is ${view.dimension}, not ${dimension}`);
  const isMultisampled = view.texture.traits.sampleCount > 1;
  if (isMultisampled !== (type.kind === 'texture' && type.multisampled))
    refuse(`${title} is ${isMultisampled ? '' : 'not '}multisampled, unlike its binding`);
  if (type.kind === 'texture') {
    if (sampleTypesOf(format, context.features).includes(type.sampleType)) return;
    refuse(`${title} is of ${format.name}, which cannot be sampled as ${type.sampleType}`);
  }
  const formats: string[] = type.kind === 'storageTexture' ? [type.format] : EXTERNAL_FORMATS;
  if (!formats.includes(format.name))
    refuse(`${title} is of ${format.name}, not ${formats.join(' or ')}`);
  if (levels.count > 1)
    refuse(`${title} has ${levels.count} mip levels, and its binding takes one`);
}
