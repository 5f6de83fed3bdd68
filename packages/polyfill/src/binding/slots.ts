/** The entries of a bind group layout, with their defaults filled in. */
import type { Context } from '../base/context.ts';
import { checkAtMost, refuse } from '../base/errors.ts';
import { hasUnknownBits, ShaderStage } from '../base/flags.ts';
import { oneOf, size32, size64 } from '../base/webidl.ts';
import { canStore, planesOf, VIEW_DIMENSIONS } from '../textures/formats.ts';

export type SlotType =
  | ({ readonly kind: 'buffer' } & Required<GPUBufferBindingLayout>)
  | ({ readonly kind: 'sampler' } & Required<GPUSamplerBindingLayout>)
  | ({ readonly kind: 'texture' } & Required<GPUTextureBindingLayout>)
  | ({ readonly kind: 'storageTexture' } & Required<GPUStorageTextureBindingLayout>)
  | { readonly kind: 'externalTexture' };

export interface Slot {
  readonly binding: number;
  readonly visibility: number;
  readonly type: SlotType;
}

const BUFFER_TYPES = ['uniform', 'storage', 'read-only-storage'] as const;
const SAMPLER_TYPES = ['filtering', 'non-filtering', 'comparison'] as const;
const SAMPLE_TYPES = ['float', 'unfilterable-float', 'depth', 'sint', 'uint'] as const;
const ACCESSES = ['write-only', 'read-only', 'read-write'] as const;

/** One slot for each kind of resource that an entry gives, of which there should be exactly one. */
export function slotsIn(entry: GPUBindGroupLayoutEntry): Slot[] {
  const { buffer, sampler, texture, storageTexture, externalTexture } = entry;
  const dimensionOf = ({
    viewDimension = '2d',
  }: GPUTextureBindingLayout): GPUTextureViewDimension =>
    oneOf('viewDimension', viewDimension, VIEW_DIMENSIONS);
  if (storageTexture) planesOf(storageTexture.format);
  const types: (SlotType | undefined)[] = [
    buffer && {
      kind: 'buffer',
      type: oneOf('type', buffer.type ?? 'uniform', BUFFER_TYPES),
      hasDynamicOffset: Boolean(buffer.hasDynamicOffset),
      minBindingSize: size64('minBindingSize', buffer.minBindingSize ?? 0),
    },
    sampler && { kind: 'sampler', type: oneOf('type', sampler.type ?? 'filtering', SAMPLER_TYPES) },
    texture && {
      kind: 'texture',
      sampleType: oneOf('sampleType', texture.sampleType ?? 'float', SAMPLE_TYPES),
      viewDimension: dimensionOf(texture),
      multisampled: Boolean(texture.multisampled),
    },
    storageTexture && {
      kind: 'storageTexture',
      access: oneOf('access', storageTexture.access ?? 'write-only', ACCESSES),
      format: storageTexture.format,
      viewDimension: dimensionOf(storageTexture),
    },
    externalTexture && { kind: 'externalTexture' },
  ];
  const binding = size32('binding', entry.binding);
  const visibility = size32('visibility', entry.visibility);
  return types.flatMap((type) => (type ? { binding, visibility, type } : []));
}

export const isWritable = (type: SlotType): boolean =>
  type.kind === 'buffer'
    ? type.type === 'storage'
    : type.kind === 'storageTexture' && type.access !== 'read-only';

export function checkSlot(
  { limits, features }: Context,
  { binding, visibility, type }: Slot,
): void {
  checkAtMost('a binding', binding, limits.maxBindingsPerBindGroup - 1);
  if (hasUnknownBits(visibility, ShaderStage))
    refuse(`visibility must be flags of GPUShaderStage, not ${visibility}`);
  if (visibility & ShaderStage.VERTEX && isWritable(type))
    refuse(`binding ${binding} can be written, so it cannot be visible to vertex shaders`);
  if (type.kind === 'texture' && type.multisampled) {
    if (type.viewDimension !== '2d' || type.sampleType === 'float')
      refuse(`binding ${binding} is multisampled, so it must be 2d and cannot be filtered`);
  }
  if (type.kind !== 'storageTexture') return;
  if (type.viewDimension.startsWith('cube')) refuse('a storage texture cannot be a cube');
  if (!canStore(type.format, type.access, features))
    refuse(`a ${type.access} storage texture cannot have the format ${type.format}`);
}

type Limit = Exclude<keyof GPUSupportedLimits, '__brand'>;

/** The limits that a slot counts against in each stage that sees it, once for each that it takes. */
function limitsOn(type: SlotType): Limit[] {
  const [texture, sampler] = [
    'maxSampledTexturesPerShaderStage',
    'maxSamplersPerShaderStage',
  ] as const;
  const uniform = 'maxUniformBuffersPerShaderStage';
  switch (type.kind) {
    case 'buffer':
      return [type.type === 'uniform' ? uniform : 'maxStorageBuffersPerShaderStage'];
    case 'sampler':
      return [sampler];
    case 'texture':
      return [texture];
    case 'storageTexture':
      return ['maxStorageTexturesPerShaderStage'];
    case 'externalTexture':
      return [texture, texture, texture, texture, sampler, uniform];
  }
}

export function checkSlotCounts({ limits }: Context, slots: readonly Slot[]): void {
  const dynamic = slots.flatMap(({ type }): Limit[] => {
    if (type.kind !== 'buffer' || !type.hasDynamicOffset) return [];
    return [`maxDynamic${type.type === 'uniform' ? 'Uniform' : 'Storage'}BuffersPerPipelineLayout`];
  });
  const stages = Object.values(ShaderStage).map((stage) =>
    slots.flatMap(({ visibility, type }) => (visibility & stage ? limitsOn(type) : [])),
  );
  for (const taken of [dynamic, ...stages]) {
    for (const limit of new Set(taken)) {
      const count = taken.filter((each) => each === limit).length;
      if (count > limits[limit])
        refuse(`${count} bindings pass the device's ${limit} of ${limits[limit]}`);
    }
  }
}
