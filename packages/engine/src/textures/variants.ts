/** The ordinary kernels that one with textures runs as. */
import { overTexels, specialise, type Kernel, type OverTexels, type Traits } from '@isobit/ir';

export interface Variant {
  readonly kernel: Kernel;
  readonly overTexels: OverTexels | undefined;
}

const known = new WeakMap<Kernel, Map<string, Variant>>();

/** Each is made once, so that a device also compiles it once. */
export function variantOf(source: Kernel, traits: Traits): Variant {
  const key = JSON.stringify([...traits.textures, ...traits.samplers]);
  const made = known.get(source) ?? new Map<string, Variant>();
  if (!made.has(key)) {
    const kernel = specialise(source, traits);
    const stored = source.host!.textures!.filter((each) => each.kind === 'storage');
    known.set(source, made.set(key, { kernel, overTexels: overTexels(kernel, stored) }));
  }
  return made.get(key)!;
}

const USUAL_FORMATS = {
  f32: 'rgba8unorm',
  i32: 'rgba8sint',
  u32: 'rgba8uint',
  depth: 'depth32float',
} as const;

/** For what looks at a kernel with no dispatch: it gets one level of bytes, and linear filters. */
export function typicalOf(source: Kernel): Kernel {
  const declarations = source.host?.textures;
  if (!declarations) return source;
  const traits = { textures: new Map(), samplers: new Map() } satisfies Traits;
  for (const each of declarations) {
    if (each.kind === 'sampled')
      traits.textures.set(each.name, { format: USUAL_FORMATS[each.sampleType], levels: 1 });
    if (each.kind !== 'sampler') continue;
    traits.samplers.set(each.name, {
      addressModes: Array(3).fill('clamp-to-edge'),
      magFilter: 'linear',
      minFilter: 'linear',
      mipmapFilter: 'nearest',
      compare: each.isComparison ? 'less' : undefined,
      clampsLevel: false,
    });
  }
  const { kernel, overTexels } = variantOf(source, traits);
  return overTexels?.kernel ?? kernel;
}
