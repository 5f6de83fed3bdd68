import { SAMPLER_CHOICES } from '@isobit/engine';
import type { Context } from '../base/context.ts';
import { refuse } from '../base/errors.ts';
import { GpuObject } from '../base/object.ts';
import { finite, oneOf } from '../base/webidl.ts';

export type SamplerState = Required<
  Omit<GPUSamplerDescriptor, 'label' | 'compare' | 'maxAnisotropy'>
> &
  Pick<GPUSamplerDescriptor, 'compare'>;

export class GpuSampler extends GpuObject implements GPUSampler {
  readonly state: SamplerState;
  readonly isFiltering: boolean;

  constructor(context: Context, given: GPUSamplerDescriptor) {
    super(context, given);
    const address = (name: `addressMode${'U' | 'V' | 'W'}`): GPUAddressMode =>
      oneOf(name, given[name] ?? 'clamp-to-edge', SAMPLER_CHOICES[name]);
    const filters = (['magFilter', 'minFilter', 'mipmapFilter'] as const).map((name) =>
      oneOf(name, given[name] ?? 'nearest', SAMPLER_CHOICES[name]),
    );
    const { lodMinClamp, lodMaxClamp } = (this.state = {
      addressModeU: address('addressModeU'),
      addressModeV: address('addressModeV'),
      addressModeW: address('addressModeW'),
      magFilter: filters[0],
      minFilter: filters[1],
      mipmapFilter: filters[2],
      lodMinClamp: finite('lodMinClamp', given.lodMinClamp ?? 0),
      lodMaxClamp: finite('lodMaxClamp', given.lodMaxClamp ?? 32),
      compare: given.compare && oneOf('compare', given.compare, SAMPLER_CHOICES.compare),
    });
    this.isFiltering = filters.includes('linear');
    // A device may clamp this to 1, and a compute shader has no derivatives to use it on.
    const anisotropy = Math.round(given.maxAnisotropy ?? 1);
    this.initialise('createSampler', () => {
      if (lodMinClamp < 0 || lodMaxClamp < lodMinClamp)
        refuse(`expected 0 ≤ lodMinClamp ≤ lodMaxClamp, not ${lodMinClamp} and ${lodMaxClamp}`);
      if (!(anisotropy >= 1)) refuse('maxAnisotropy must be at least 1');
      if (anisotropy > 1 && filters.includes('nearest'))
        refuse('with a maxAnisotropy over 1, every filter must be linear');
    });
  }

  get __brand(): 'GPUSampler' {
    return 'GPUSampler';
  }
}
