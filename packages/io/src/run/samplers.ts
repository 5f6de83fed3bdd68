import { InputError, type Sampler } from '@isobit/ir';
import type { WgslSampler } from '@isobit/wgsl';

const FILTERS = ['linear', 'nearest'] as const;
const ADDRESS_MODES = ['clamp-to-edge', 'repeat', 'mirror-repeat'] as const;
const COMPARISONS = [
  'less',
  'less-equal',
  'greater',
  'greater-equal',
  'equal',
  'not-equal',
  'always',
  'never',
] as const;

/** From a list such as `nearest,repeat`. The last of a kind stands for the rest, and the defaults are the first above. */
export function samplerFrom(
  { name, isComparison }: WgslSampler,
  text: string | undefined,
): Sampler {
  const words = text?.split(',').map((word) => word.trim()) ?? [];
  const known: string[] = [...FILTERS, ...ADDRESS_MODES, ...(isComparison ? COMPARISONS : [])];
  const stray = words.find((word) => !known.includes(word));
  if (stray !== undefined)
    throw new InputError(`--sampler ${name}: expected some of ${known.join(', ')}, not "${stray}"`);
  const chosen = <W extends string>(choices: readonly W[], count: number): W[] => {
    const given = words.filter((word): word is W => choices.includes(word as W));
    if (given.length > count)
      throw new InputError(`--sampler ${name}: expected ${count} at most of ${choices.join(', ')}`);
    return Array.from({ length: count }, (_, k) => given[k] ?? given.at(-1) ?? choices[0]);
  };
  const [magFilter, minFilter] = chosen(FILTERS, 2);
  const [addressModeU, addressModeV, addressModeW] = chosen(ADDRESS_MODES, 3);
  const compare = isComparison ? chosen(COMPARISONS, 1)[0] : undefined;
  return { magFilter, minFilter, addressModeU, addressModeV, addressModeW, compare };
}
