/** What WebGPU allows with each texture format that needs no optional feature. */

export interface FormatRules {
  /** Of a texel, in a copy. */
  readonly bytes: number;
  /** How a shader may sample it. A 32-bit float is filtered only with `float32-filterable`. */
  readonly samples: 'float' | 'float32' | 'uint' | 'sint' | 'depth';
  readonly aspects: readonly ('color' | 'depth' | 'stencil')[];
}

const STORED = /^(rgba8(unorm|snorm|uint|sint)|rgba16(uint|sint|float)|(r|rg|rgba)32\w+)$/;
const UNRENDERABLE = /snorm$|ufloat$/;
const NOT_MULTISAMPLED = /32(uint|sint)$|^rg(ba)?32float$/;
const OPTIONAL = /^(bc\d|etc2-|eac-|astc-|(r|rg|rgba)16[us]norm$|depth32float-stencil8$)/;

const OTHERS: Readonly<Record<string, FormatRules>> = {
  'rgba8unorm-srgb': { bytes: 4, samples: 'float', aspects: ['color'] },
  bgra8unorm: { bytes: 4, samples: 'float', aspects: ['color'] },
  'bgra8unorm-srgb': { bytes: 4, samples: 'float', aspects: ['color'] },
  rgb10a2unorm: { bytes: 4, samples: 'float', aspects: ['color'] },
  rgb10a2uint: { bytes: 4, samples: 'uint', aspects: ['color'] },
  rg11b10ufloat: { bytes: 4, samples: 'float', aspects: ['color'] },
  rgb9e5ufloat: { bytes: 4, samples: 'float', aspects: ['color'] },
  stencil8: { bytes: 1, samples: 'uint', aspects: ['stencil'] },
  depth16unorm: { bytes: 2, samples: 'depth', aspects: ['depth'] },
  depth24plus: { bytes: 4, samples: 'depth', aspects: ['depth'] },
  'depth24plus-stencil8': { bytes: 4, samples: 'depth', aspects: ['depth', 'stencil'] },
  depth32float: { bytes: 4, samples: 'depth', aspects: ['depth'] },
};

/** Throws a `TypeError` for a format that we lack. */
export function rulesOf(format: GPUTextureFormat): FormatRules {
  if (Object.hasOwn(OTHERS, format)) return OTHERS[format];
  if (OPTIONAL.test(format))
    throw new TypeError(`the format ${format} needs a feature that isobit/webgpu lacks`);
  const [, channels, bits, kind] =
    /^(r|rg|rgba)(8(?!f)|16|32(?!.norm))([us]norm|[us]int|float)$/.exec(format) ?? [];
  if (!kind) throw new TypeError(`${String(format)} is not a texture format`);
  const samples = kind === 'uint' || kind === 'sint' ? kind : bits === '32' ? 'float32' : 'float';
  return { bytes: (channels.length * Number(bits)) / 8, samples, aspects: ['color'] };
}

export function canStore(
  format: GPUTextureFormat,
  access: GPUStorageTextureAccess,
  features: ReadonlySet<string>,
): boolean {
  if (access === 'read-write') return format.startsWith('r32');
  if (format !== 'bgra8unorm') return STORED.test(format);
  return access === 'write-only' && features.has('bgra8unorm-storage');
}

export function sampleTypesOf(
  format: GPUTextureFormat,
  features: ReadonlySet<string>,
): GPUTextureSampleType[] {
  const { samples } = rulesOf(format);
  if (samples === 'uint' || samples === 'sint') return [samples];
  if (samples !== 'float32') return [samples, 'unfilterable-float'];
  return features.has('float32-filterable')
    ? ['float', 'unfilterable-float']
    : ['unfilterable-float'];
}

export const canRender = (format: GPUTextureFormat): boolean => !UNRENDERABLE.test(format);

export const canMultisample = (format: GPUTextureFormat): boolean =>
  canRender(format) && !NOT_MULTISAMPLED.test(format);

/** Whether two formats differ at most in being sRGB. */
export const areAlike = (a: GPUTextureFormat, b: GPUTextureFormat): boolean =>
  a.replace('-srgb', '') === b.replace('-srgb', '');

export const VIEW_DIMENSIONS = ['1d', '2d', '2d-array', 'cube', 'cube-array', '3d'] as const;
