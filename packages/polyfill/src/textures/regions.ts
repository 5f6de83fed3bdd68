/** The ends of a copy of texels, and the rules for each. */
import type { FormatInfo } from '@isobit/ir';
import type { Context } from '../base/context.ts';
import { checkAtMost, refuse } from '../base/errors.ts';
import { TextureUsage } from '../base/flags.ts';
import { instance, oneOf, optional, size32, size64 } from '../base/webidl.ts';
import { sizeAt } from './descriptor.ts';
import { originOf, type Triple } from './extent.ts';
import { ASPECTS, isColour, planesIn } from './formats.ts';
import { GpuTexture } from './texture.ts';

export type CopyUsage = 'COPY_SRC' | 'COPY_DST';

export interface TextureEnd {
  readonly texture: GpuTexture;
  readonly mipLevel: number;
  readonly origin: Triple;
  readonly aspect: GPUTextureAspect;
}

/** Where texels lie among bytes. */
export interface Rows {
  readonly offset: number;
  readonly bytesPerRow: number | undefined;
  readonly rowsPerImage: number | undefined;
}

export function textureEndIn(given: GPUTexelCopyTextureInfo): TextureEnd {
  return {
    texture: instance('texture', given.texture, GpuTexture),
    mipLevel: size32('mipLevel', given.mipLevel ?? 0),
    origin: originOf(given.origin),
    aspect: oneOf('aspect', given.aspect ?? 'all', ASPECTS),
  };
}

export function rowsIn(given: GPUTexelCopyBufferLayout): Rows {
  return {
    offset: size64('offset', given.offset ?? 0),
    bytesPerRow: optional(size32, 'bytesPerRow', given.bytesPerRow),
    rowsPerImage: optional(size32, 'rowsPerImage', given.rowsPerImage),
  };
}

/** Gives the aspects that are copied. */
export function checkEnd(
  context: Context,
  end: TextureEnd,
  size: Triple,
  usage: CopyUsage,
): FormatInfo[] {
  const { texture, mipLevel, origin, aspect } = end;
  texture.checkUsableOn(context);
  if (!(texture.usage & TextureUsage[usage])) refuse(`${texture.title} lacks the usage ${usage}`);
  checkAtMost('mipLevel', mipLevel, texture.mipLevelCount - 1);
  const whole = sizeAt(texture.traits, mipLevel);
  if (size.some((side, axis) => origin[axis] + side > whole[axis])) {
    refuse(
      `${size.join(' × ')} texels from (${origin.join(', ')}) do not lie in level ${mipLevel} of ${texture.title}, which is ${whole.join(' × ')}`,
    );
  }
  const takesParts = isColour(texture.format) && texture.sampleCount === 1;
  if (!takesParts && (size[0] !== whole[0] || size[1] !== whole[1]))
    refuse(`only whole images of ${texture.title} can be copied`);
  return planesIn(texture.format, aspect);
}

/** The same for a copy to or from bytes, which takes one aspect. */
export function checkEndWithBytes(
  context: Context,
  end: TextureEnd,
  size: Triple,
  usage: CopyUsage,
): FormatInfo {
  const [format, other] = checkEnd(context, end, size, usage);
  if (other) refuse(`${end.texture.title} has two aspects, so choose one`);
  if (end.texture.sampleCount > 1) refuse(`${end.texture.title} is multisampled`);
  if (format.name === 'depth24plus' || (format.name === 'depth32float' && usage === 'COPY_DST'))
    refuse(`${format.name} cannot be copied ${usage === 'COPY_SRC' ? 'to' : 'from'} bytes`);
  return format;
}

/** How many bytes a copy spans, from its offset. */
export function bytesSpanned(
  rows: Rows,
  [width, height, depth]: Triple,
  format: FormatInfo,
): number {
  const { bytesPerRow, rowsPerImage } = rows;
  const lastRow = width * format.bytes;
  if ((height > 1 || depth > 1) && bytesPerRow === undefined) refuse('this copy needs bytesPerRow');
  if (depth > 1 && rowsPerImage === undefined) refuse('this copy needs rowsPerImage');
  if (bytesPerRow! < lastRow) refuse(`bytesPerRow is ${bytesPerRow}, and a row takes ${lastRow}`);
  if (rowsPerImage! < height) refuse(`rowsPerImage is ${rowsPerImage}, and an image has ${height}`);
  if (depth === 0) return 0;
  const row = bytesPerRow ?? 0;
  return row * (rowsPerImage ?? 0) * (depth - 1) + (height && row * (height - 1) + lastRow);
}
