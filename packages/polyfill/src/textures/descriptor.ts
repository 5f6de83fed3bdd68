/** A texture's descriptor, with its defaults filled in, and the rules for it. */
import type { Context } from '../base/context.ts';
import { checkAtMost, refuse } from '../base/errors.ts';
import { hasUnknownBits, TextureUsage } from '../base/flags.ts';
import { listOf, oneOf, size32 } from '../base/webidl.ts';
import { extentOf, type Triple } from './extent.ts';
import { canMultisample, canRender, canStore, isColour, planesOf, withoutSrgb } from './formats.ts';

export interface TextureTraits {
  readonly size: Triple;
  readonly mipLevelCount: number;
  readonly sampleCount: number;
  readonly dimension: GPUTextureDimension;
  readonly format: GPUTextureFormat;
  readonly usage: number;
  readonly viewFormats: readonly GPUTextureFormat[];
}

const { STORAGE_BINDING, RENDER_ATTACHMENT, TRANSIENT_ATTACHMENT } = TextureUsage;

export function traitsIn(given: GPUTextureDescriptor): TextureTraits {
  const viewFormats = listOf('viewFormats', given.viewFormats ?? []);
  [given.format, ...viewFormats].forEach(planesOf);
  return {
    size: extentOf(given.size),
    mipLevelCount: size32('mipLevelCount', given.mipLevelCount ?? 1),
    sampleCount: size32('sampleCount', given.sampleCount ?? 1),
    dimension: oneOf('dimension', given.dimension ?? '2d', ['1d', '2d', '3d']),
    format: given.format,
    usage: size32('usage', given.usage),
    viewFormats,
  };
}

export function sizeAt({ size, dimension }: TextureTraits, level: number): Triple {
  const [width, height, depth] = size.map((side) => Math.max(side >> level, 1));
  return [width, height, dimension === '3d' ? depth : size[2]];
}

export function checkFormatUsage(
  { features }: Context,
  format: GPUTextureFormat,
  usage: number,
): void {
  if (usage & RENDER_ATTACHMENT && !canRender(format))
    refuse(`${format} cannot have the usage RENDER_ATTACHMENT`);
  if (usage & STORAGE_BINDING && !canStore(format, 'write-only', features))
    refuse(`${format} cannot have the usage STORAGE_BINDING`);
}

export function checkTraits(context: Context, traits: TextureTraits): void {
  const { size, mipLevelCount, sampleCount, dimension, format, usage, viewFormats } = traits;
  if (usage === 0 || hasUnknownBits(usage, TextureUsage))
    refuse(`usage must be one or more flags of GPUTextureUsage, not ${usage}`);
  checkFormatUsage(context, format, usage);
  checkSize(context, traits);
  if (dimension !== '2d' && !isColour(format)) refuse(`a texture of ${format} must be 2d`);
  if (dimension === '1d' && usage & RENDER_ATTACHMENT)
    refuse('a 1d texture cannot have the usage RENDER_ATTACHMENT');
  const stranger = viewFormats.find((each) => withoutSrgb(each) !== withoutSrgb(format));
  if (stranger) refuse(`${format} cannot be viewed as ${stranger}`);

  const isOneImage = dimension === '2d' && mipLevelCount === 1 && size[2] === 1;
  if (usage & TRANSIENT_ATTACHMENT) {
    if (usage !== (TRANSIENT_ATTACHMENT | RENDER_ATTACHMENT) || !isOneImage || viewFormats.length)
      refuse('a transient texture is one 2d image, with no use but as an attachment');
  }
  if (sampleCount === 1) return;
  if (sampleCount !== 4) refuse(`sampleCount must be 1 or 4, not ${sampleCount}`);
  if (!canMultisample(format)) refuse(`${format} cannot be multisampled`);
  if (!isOneImage || usage & STORAGE_BINDING || !(usage & RENDER_ATTACHMENT))
    refuse('a multisampled texture is one 2d image, with RENDER_ATTACHMENT and no STORAGE_BINDING');
}

function checkSize({ limits }: Context, { size, dimension, mipLevelCount }: TextureTraits): void {
  const { maxTextureDimension1D, maxTextureDimension2D, maxTextureDimension3D } = limits;
  const most = {
    '1d': [maxTextureDimension1D, 1, 1],
    '2d': [maxTextureDimension2D, maxTextureDimension2D, limits.maxTextureArrayLayers],
    '3d': [maxTextureDimension3D, maxTextureDimension3D, maxTextureDimension3D],
  }[dimension];
  if (size.some((side, axis) => side < 1 || side > most[axis]))
    refuse(
      `a ${dimension} texture has a size from 1 to ${most.join(' × ')}, not ${size.join(' × ')}`,
    );
  const longest = dimension === '1d' ? 1 : Math.max(...size.slice(0, dimension === '2d' ? 2 : 3));
  if (mipLevelCount < 1) refuse('mipLevelCount must be at least 1');
  checkAtMost('mipLevelCount', mipLevelCount, 32 - Math.clz32(longest));
}
