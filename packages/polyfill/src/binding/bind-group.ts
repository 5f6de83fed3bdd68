import type { Context } from '../base/context.ts';
import { checkAtMost, checkMultiple, refuse } from '../base/errors.ts';
import { GpuObject } from '../base/object.ts';
import { instance, listOf, optional, size32, size64 } from '../base/webidl.ts';
import { GpuBuffer } from '../resources/buffer.ts';
import { GpuSampler } from '../textures/sampler.ts';
import { GpuBindGroupLayout, type GroupShape } from './layouts.ts';
import type { Slot, SlotType } from './slots.ts';

export interface BufferBinding {
  readonly buffer: GpuBuffer;
  readonly offset: number;
  readonly size: number;
}

export type BoundResource = BufferBinding | GpuSampler;

export interface Bound {
  readonly slot: Slot;
  readonly resource: BoundResource;
}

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
  if (given instanceof GpuSampler) return given;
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
