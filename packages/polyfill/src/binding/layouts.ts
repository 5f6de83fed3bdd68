import type { Context } from '../base/context.ts';
import { checkAtMost, checkMultiple, refuse } from '../base/errors.ts';
import { GpuObject } from '../base/object.ts';
import { instance, listOf, size32 } from '../base/webidl.ts';
import { checkSlot, checkSlotCounts, slotsIn, type Slot } from './slots.ts';

/** What a bind group layout says. */
export interface GroupShape {
  /** In the order of their bindings. */
  readonly slots: readonly Slot[];
  /** Equal for those with the same slots. */
  readonly key: string;
  /** Stands for the pipeline whose automatic layout it is, and which alone can use it. */
  readonly owner?: object;
}

/** What a pipeline layout says. A group with no slots is left out. */
export interface PipelineShape {
  readonly groups: readonly (GroupShape | undefined)[];
  readonly immediateSize: number;
}

export function groupShapeOf(context: Context, given: readonly Slot[], owner?: object): GroupShape {
  const slots = given.toSorted((a, b) => a.binding - b.binding);
  slots.forEach((slot, k) => {
    if (slot.binding === slots[k - 1]?.binding) refuse(`binding ${slot.binding} is given twice`);
    checkSlot(context, slot);
  });
  checkSlotCounts(context, slots);
  return { slots, key: JSON.stringify(slots), owner };
}

export function pipelineShapeOf(
  context: Context,
  groups: PipelineShape['groups'],
  immediateSize: number,
): PipelineShape {
  const { maxBindGroups, maxImmediateSize } = context.limits;
  checkAtMost('the number of bind groups', groups.length, maxBindGroups);
  checkAtMost('immediateSize', immediateSize, maxImmediateSize);
  checkMultiple('immediateSize', immediateSize, 4);
  checkSlotCounts(
    context,
    groups.flatMap((group) => group?.slots ?? []),
  );
  return {
    groups: groups.map((group) => (group?.slots.length ? group : undefined)),
    immediateSize,
  };
}

export class GpuBindGroupLayout extends GpuObject implements GPUBindGroupLayout {
  #shape: GroupShape | undefined;

  /** `call` is what the program called, and `shape` may refuse it. */
  constructor(
    context: Context,
    descriptor: GPUObjectDescriptorBase,
    call: string,
    shape: () => GroupShape,
  ) {
    super(context, descriptor);
    this.initialise(call, () => (this.#shape = shape()));
  }

  get __brand(): 'GPUBindGroupLayout' {
    return 'GPUBindGroupLayout';
  }

  shapeOn(context: Context): GroupShape {
    this.checkUsableOn(context);
    return this.#shape!;
  }
}

export function createBindGroupLayout(
  context: Context,
  descriptor: GPUBindGroupLayoutDescriptor,
): GpuBindGroupLayout {
  const entries = listOf('entries', descriptor.entries).map(slotsIn);
  return new GpuBindGroupLayout(context, descriptor, 'createBindGroupLayout', () => {
    if (entries.some((slots) => slots.length !== 1))
      refuse('an entry needs one of buffer, sampler, texture, storageTexture and externalTexture');
    return groupShapeOf(context, entries.flat());
  });
}

export class GpuPipelineLayout extends GpuObject implements GPUPipelineLayout {
  #shape: PipelineShape | undefined;

  constructor(context: Context, descriptor: GPUPipelineLayoutDescriptor) {
    super(context, descriptor);
    const layouts = listOf('bindGroupLayouts', descriptor.bindGroupLayouts).map(
      (each) => each && instance('a bind group layout', each, GpuBindGroupLayout),
    );
    const immediateSize = size32('immediateSize', descriptor.immediateSize ?? 0);
    this.initialise('createPipelineLayout', () => {
      const groups = layouts.map((layout) => layout?.shapeOn(context));
      if (groups.some((group) => group?.owner))
        refuse("a layout that 'auto' made belongs to its pipeline alone");
      this.#shape = pipelineShapeOf(context, groups, immediateSize);
    });
  }

  get __brand(): 'GPUPipelineLayout' {
    return 'GPUPipelineLayout';
  }

  shapeOn(context: Context): PipelineShape {
    this.checkUsableOn(context);
    return this.#shape!;
  }
}
