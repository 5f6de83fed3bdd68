/** What an entry point asks of a pipeline's layout: the layout that `'auto'` makes, and the checks on any. */
import type { EntryInterface, ResourceInfo } from '@isobit/wgsl';
import type { Context } from '../base/context.ts';
import { checkAtMost, refuse } from '../base/errors.ts';
import { ShaderStage } from '../base/flags.ts';
import { groupShapeOf, pipelineShapeOf, type PipelineShape } from '../binding/layouts.ts';
import type { Slot, SlotType } from '../binding/slots.ts';

const ACCESSES = { write: 'write-only', read: 'read-only', read_write: 'read-write' } as const;

function slotTypeFor({ type, samplers }: ResourceInfo): SlotType {
  if (type.kind === 'buffer') {
    const storage = type.isWritable ? 'storage' : 'read-only-storage';
    return {
      kind: 'buffer',
      type: type.space === 'uniform' ? 'uniform' : storage,
      hasDynamicOffset: false,
      minBindingSize: type.leastBytes,
    };
  }
  const { name, template } = type;
  if (name.startsWith('sampler'))
    return { kind: 'sampler', type: name === 'sampler' ? 'filtering' : 'comparison' };
  if (name === 'texture_external') return { kind: 'externalTexture' };
  const [dimension] = /(\dd|cube)(_array)?$/.exec(name) ?? refuse(`${name} is not a type`);
  const viewDimension = dimension.replace('_', '-') as GPUTextureViewDimension;
  if (name.includes('storage')) {
    const [format, access] = template as [GPUTextureFormat, keyof typeof ACCESSES];
    return { kind: 'storageTexture', access: ACCESSES[access], format, viewDimension };
  }
  const float = samplers.length > 0 ? 'float' : 'unfilterable-float';
  const numbers = template[0] === 'f32' ? float : template[0] === 'i32' ? 'sint' : 'uint';
  const sampleType = name.includes('depth') ? 'depth' : numbers;
  return {
    kind: 'texture',
    sampleType,
    viewDimension,
    multisampled: name.includes('multisampled'),
  };
}

export function automaticLayout(
  context: Context,
  { resources, immediate }: EntryInterface,
  owner: object,
): PipelineShape {
  const last = Math.max(-1, ...resources.map(({ group }) => group));
  checkAtMost('a @group', last, context.limits.maxBindGroups - 1);
  const groups = Array.from({ length: last + 1 }, (_, index) => {
    const slots = resources
      .filter(({ group }) => group === index)
      .map((resource) => ({
        binding: resource.binding,
        visibility: ShaderStage.COMPUTE,
        type: slotTypeFor(resource),
      }));
    return groupShapeOf(context, slots, owner);
  });
  return pipelineShapeOf(context, groups, immediate?.bytes ?? 0);
}

export function checkLayout(layout: PipelineShape, { resources, immediate }: EntryInterface): void {
  const slotOf = ({ name, group, binding }: ResourceInfo): Slot =>
    layout.groups[group]?.slots.find((slot) => slot.binding === binding) ??
    refuse(`the layout has no binding ${binding} in group ${group}, for '${name}'`);
  for (const resource of resources) {
    const [{ visibility, type }, needed] = [slotOf(resource), slotTypeFor(resource)];
    if (!(visibility & ShaderStage.COMPUTE))
      refuse(`the layout's entry for '${resource.name}' is not visible to compute shaders`);
    if (!serves(type, needed))
      refuse(`'${resource.name}' needs ${describe(needed)}, and the layout has ${describe(type)}`);
    for (const sampler of resources.filter(({ name }) => resource.samplers.includes(name))) {
      const other = slotOf(sampler).type;
      const filters = other.kind === 'sampler' && other.type === 'filtering';
      if (filters && type.kind === 'texture' && type.sampleType !== 'float')
        refuse(`'${sampler.name}' filters, and '${resource.name}' is ${type.sampleType}`);
    }
  }
  if (immediate && immediate.bytes > layout.immediateSize)
    refuse(`'${immediate.name}' needs an immediateSize of ${immediate.bytes}`);
}

const describe = ({ kind, ...rest }: SlotType): string => `${kind}: ${JSON.stringify(rest)}`;

function serves(given: SlotType, needed: SlotType): boolean {
  if (given.kind === 'buffer' && needed.kind === 'buffer')
    return (
      given.type === needed.type && (given.minBindingSize || Infinity) >= needed.minBindingSize
    );
  if (given.kind === 'sampler' && needed.kind === 'sampler')
    return (given.type === 'comparison') === (needed.type === 'comparison');
  if (given.kind === 'texture' && needed.kind === 'texture') {
    const suits = needed.sampleType.endsWith('float')
      ? !given.sampleType.endsWith('int')
      : given.sampleType === needed.sampleType;
    return (
      suits &&
      given.viewDimension === needed.viewDimension &&
      given.multisampled === needed.multisampled
    );
  }
  if (given.kind === 'storageTexture' && needed.kind === 'storageTexture') {
    const allows = given.access === 'read-write' && needed.access === 'write-only';
    return (
      (allows || given.access === needed.access) &&
      given.format === needed.format &&
      given.viewDimension === needed.viewDimension
    );
  }
  return given.kind === needed.kind;
}
