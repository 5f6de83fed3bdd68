/** What WebGPU allows with each texture format. */
import { isTextureFormat, TEXTURE_FORMATS, type FormatInfo } from '@isobit/ir';
import { refuse } from '../base/errors.ts';

export const VIEW_DIMENSIONS = ['1d', '2d', '2d-array', 'cube', 'cube-array', '3d'] as const;
export const ASPECTS = ['all', 'depth-only', 'stencil-only'] as const;

const OPTIONAL = /^(bc\d|etc2-|eac-|astc-|(r|rg|rgba)16[us]norm$|depth32float-stencil8$)/;

/** A format's aspects, each of which is a texture of the engine's. Throws a `TypeError` if we lack it. */
export function planesOf(format: GPUTextureFormat): FormatInfo[] {
  if (OPTIONAL.test(format))
    throw new TypeError(`the format ${format} needs a feature that isobit/webgpu lacks`);
  if (format === 'depth24plus-stencil8')
    return [TEXTURE_FORMATS.depth24plus, TEXTURE_FORMATS.stencil8];
  if (isTextureFormat(format)) return [TEXTURE_FORMATS[format]];
  throw new TypeError(`${String(format)} is not a texture format`);
}

/** Those of them that an aspect chooses. */
export function planesIn(format: GPUTextureFormat, aspect: GPUTextureAspect): FormatInfo[] {
  const planes = planesOf(format).filter(
    (each) => aspect === 'all' || aspect.startsWith(each.aspect),
  );
  return planes.length > 0 ? planes : refuse(`${format} has no aspect ${aspect}`);
}

export const isColour = (format: GPUTextureFormat): boolean =>
  planesOf(format)[0].aspect === 'colour';

export function canStore(
  format: GPUTextureFormat,
  access: GPUStorageTextureAccess,
  features: ReadonlySet<string>,
): boolean {
  if (format === 'bgra8unorm') return access === 'write-only' && features.has('bgra8unorm-storage');
  const coreStorage = isTextureFormat(format) ? TEXTURE_FORMATS[format].coreStorage : 'none';
  return access === 'read-write' ? coreStorage === access : coreStorage !== 'none';
}

export function sampleTypesOf(
  { aspect, scalar, bits }: FormatInfo,
  features: ReadonlySet<string>,
): GPUTextureSampleType[] {
  if (scalar !== 'f32') return [scalar === 'u32' ? 'uint' : 'sint'];
  if (aspect === 'depth') return ['depth', 'unfilterable-float'];
  const isFilterable = bits[0] < 32 || features.has('float32-filterable');
  return isFilterable ? ['float', 'unfilterable-float'] : ['unfilterable-float'];
}

/** Nothing is ever drawn, but programs ask for the usage, and `copyExternalImageToTexture` needs it. */
export const canRender = (format: GPUTextureFormat): boolean => !/snorm$|ufloat$/.test(format);

export const canMultisample = (format: GPUTextureFormat): boolean =>
  canRender(format) && !/32.int$|^rg(ba)?32float$/.test(format);

export const withoutSrgb = <F extends string>(format: F): F => format.replace('-srgb', '') as F;
