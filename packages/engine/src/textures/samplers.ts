import type { Sampler, SamplerTraits } from '@isobit/ir';

export interface CheckedSampler {
  readonly traits: SamplerTraits;
  readonly clamps: readonly [least: number, most: number];
}

const ADDRESS_MODES = ['clamp-to-edge', 'repeat', 'mirror-repeat'] as const;
const FILTERS = ['nearest', 'linear'] as const;
/** The first of each is the default. */
export const SAMPLER_CHOICES = {
  addressModeU: ADDRESS_MODES,
  addressModeV: ADDRESS_MODES,
  addressModeW: ADDRESS_MODES,
  magFilter: FILTERS,
  minFilter: FILTERS,
  mipmapFilter: FILTERS,
  compare: [
    'never',
    'less',
    'equal',
    'less-equal',
    'greater',
    'not-equal',
    'greater-equal',
    'always',
  ],
} as const;
const OTHERS = ['lodMinClamp', 'lodMaxClamp', 'maxAnisotropy', 'label'];
const MOST_DETAIL = 32;

/** `refuse` gets the rest of a sentence that starts with the sampler's name. */
export function checkSampler(
  given: unknown,
  isComparison: boolean,
  refuse: (problem: string) => never,
): CheckedSampler {
  if (Object.prototype.toString.call(given) !== '[object Object]')
    refuse(`must be a sampler, such as { magFilter: 'linear' }${given ? '' : '; it is missing'}`);
  const sampler = given as Sampler;
  const known = [...Object.keys(SAMPLER_CHOICES), ...OTHERS];
  const stray = Object.keys(sampler).find((name) => !known.includes(name));
  if (stray) refuse(`has no option "${stray}": expected { ${known.join(', ')} }`);
  const choice = <K extends keyof typeof SAMPLER_CHOICES>(name: K): NonNullable<Sampler[K]> => {
    const chosen = sampler[name] ?? SAMPLER_CHOICES[name][0];
    if (SAMPLER_CHOICES[name].some((each) => each === chosen)) return chosen as never;
    return refuse(`has ${chosen} as its ${name}: expected ${SAMPLER_CHOICES[name].join(', ')}`);
  };
  if (isComparison !== (sampler.compare !== undefined))
    refuse(isComparison ? 'compares, so it needs a compare function' : 'takes no compare function');
  const { lodMinClamp = 0, lodMaxClamp = MOST_DETAIL } = sampler;
  const areNumbers = typeof lodMinClamp === 'number' && typeof lodMaxClamp === 'number';
  if (!(areNumbers && lodMinClamp >= 0 && lodMaxClamp >= lodMinClamp))
    refuse(`needs 0 <= lodMinClamp <= lodMaxClamp, not ${lodMinClamp} and ${lodMaxClamp}`);
  const traits = {
    addressModes: [choice('addressModeU'), choice('addressModeV'), choice('addressModeW')],
    magFilter: choice('magFilter'),
    minFilter: choice('minFilter'),
    mipmapFilter: choice('mipmapFilter'),
    compare: isComparison ? choice('compare') : undefined,
    clampsLevel: lodMinClamp > 0 || lodMaxClamp < MOST_DETAIL,
  };
  return {
    traits,
    clamps: [Math.min(lodMinClamp, MOST_DETAIL), Math.min(lodMaxClamp, MOST_DETAIL)],
  };
}
