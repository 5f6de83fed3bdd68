/** A queue's writes of texels from the host. */
import type { Context } from '../base/context.ts';
import { operationError, refuse } from '../base/errors.ts';
import { TextureUsage } from '../base/flags.ts';
import { bytesOf } from '../base/webidl.ts';
import { extentOf, type Extent, originOf } from './extent.ts';
import { withoutSrgb } from './formats.ts';
import { bytesSpanned, checkEndWithBytes, rowsIn, textureEndIn } from './regions.ts';

export function writeTexture(
  context: Context,
  destination: GPUTexelCopyTextureInfo,
  data: GPUAllowSharedBufferSource,
  layout: GPUTexelCopyBufferLayout,
  extent: Extent,
): void {
  const [end, all] = [textureEndIn(destination), bytesOf(data)];
  const [rows, size] = [rowsIn(layout), extentOf(extent)];
  context.validate('writeTexture', () => {
    const format = checkEndWithBytes(context, end, size, 'COPY_DST');
    const { texture, mipLevel, origin } = end;
    texture.checkAvailable();
    const reach = rows.offset + bytesSpanned(rows, size, format);
    if (reach > all.length)
      refuse(`the texels reach to byte ${reach} of data that has ${all.length}`);
    if (size.includes(0)) return;
    const bytes = all[context.timeline.isWaiting ? 'slice' : 'subarray'](rows.offset, reach);
    const options = { ...rows, offset: 0, mipLevel, origin, size };
    context.enqueue(() => texture.plane(format).write(bytes, options));
  });
}

export function copyExternalImage(
  context: Context,
  { source, origin: corner, flipY }: GPUCopyExternalImageSourceInfo,
  destination: GPUCopyExternalImageDestInfo,
  extent: Extent,
): void {
  const [end, size, [left, top]] = [textureEndIn(destination), extentOf(extent), originOf(corner)];
  const [width, height, depth] = size;
  const image = pixelsOf(source, destination.colorSpace);
  if (left + width > image.width || top + height > image.height || depth > 1)
    throw operationError(
      `the copy does not lie in the image, which is ${image.width} × ${image.height}`,
    );
  context.validate('copyExternalImageToTexture', () => {
    const format = checkEndWithBytes(context, end, size, 'COPY_DST');
    const { texture, mipLevel, origin } = end;
    texture.checkAvailable();
    const suits =
      format.aspect === 'colour' && format.scalar === 'f32' && texture.dimension === '2d';
    if (!suits || !(texture.usage & TextureUsage.RENDER_ATTACHMENT))
      refuse(`${texture.title} must be 2d, hold colours as fractions, and have RENDER_ATTACHMENT`);
    if (size.includes(0)) return;
    const channels = format.bits.length;
    const values = new Float32Array(width * height * channels);
    for (let y = 0, at = 0; y < height; y++) {
      const row = top + (flipY ? height - 1 - y : y);
      for (let x = 0, pixel = 4 * (row * image.width + left); x < width; x++, pixel += 4) {
        const alpha = destination.premultipliedAlpha ? image.data[pixel + 3] / 255 : 1;
        for (let k = 0; k < channels; k++)
          values[at++] = (image.data[pixel + k] / 255) * (k < 3 ? alpha : 1);
      }
    }
    // The image is encoded already, so an sRGB texture takes its bytes as they are.
    const plain = { format: withoutSrgb(format.name) };
    context.enqueue(() =>
      texture.plane(format).view(plain).write(values, { mipLevel, origin, size }),
    );
  });
}

/** A canvas decodes whatever is not pixels already. */
function pixelsOf(
  source: GPUCopyExternalImageSource,
  colorSpace?: PredefinedColorSpace,
): ImageData {
  if ('data' in source) return source;
  const sides = source as unknown as Record<string, number | undefined>;
  const [width, height] = ['Width', 'Height'].map(
    (side) =>
      sides[`natural${side}`] ??
      sides[`video${side}`] ??
      sides[`display${side}`] ??
      sides[side.toLowerCase()]!,
  );
  const canvas = new OffscreenCanvas(width, height);
  const painter = canvas.getContext('2d', { colorSpace, willReadFrequently: true })!;
  painter.drawImage(source, 0, 0);
  return painter.getImageData(0, 0, width, height);
}
