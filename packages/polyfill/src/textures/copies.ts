/** An encoder's copies of texels. Each converts its arguments at once, and gives the work of recording it. */
import * as engine from '@isobit/engine';
import type { FormatInfo } from '@isobit/ir';
import type { Context } from '../base/context.ts';
import { checkMultiple, refuse } from '../base/errors.ts';
import { instance } from '../base/webidl.ts';
import type { Commands } from '../commands/recorder.ts';
import { GpuBuffer } from '../resources/buffer.ts';
import { extentOf, type Extent, meet, type Run } from './extent.ts';
import { planesOf, withoutSrgb } from './formats.ts';
import {
  bytesSpanned,
  checkEnd,
  checkEndWithBytes,
  rowsIn,
  textureEndIn,
  type TextureEnd,
} from './regions.ts';

export type Recording = (context: Context, commands: Commands) => void;

const onDevice = (
  { texture, mipLevel, origin }: TextureEnd,
  format: FormatInfo,
): engine.TexelsInTexture => ({
  texture: texture.plane(format),
  mipLevel,
  origin,
});

export function copyWithBuffer(
  direction: 'toTexture' | 'toBuffer',
  bytes: GPUTexelCopyBufferInfo,
  texels: GPUTexelCopyTextureInfo,
  extent: Extent,
): Recording {
  const [buffer, rows] = [instance('buffer', bytes.buffer, GpuBuffer), rowsIn(bytes)];
  const [end, size] = [textureEndIn(texels), extentOf(extent)];
  const isUpload = direction === 'toTexture';
  return (context, commands) => {
    const format = checkEndWithBytes(context, end, size, isUpload ? 'COPY_DST' : 'COPY_SRC');
    const span = bytesSpanned(rows, size, format);
    buffer.checkUse(context, isUpload ? 'COPY_SRC' : 'COPY_DST', rows.offset, span);
    checkMultiple('bytesPerRow', rows.bytesPerRow ?? 0, 256);
    checkMultiple('offset', rows.offset, format.aspect === 'colour' ? format.bytes : 4);
    const copy = (): void => {
      if (size.includes(0)) return;
      const [{ memory }, texture] = [buffer, onDevice(end, format)];
      if (isUpload)
        engine.copyBufferToTexture({ ...rows, buffer: memory.forReading() }, texture, size);
      else
        engine.copyTextureToBuffer(
          texture,
          { ...rows, buffer: memory.forWriting(rows.offset, span) },
          size,
        );
    };
    commands.add(copy, buffer, end.texture);
  };
}

export function copyBetweenTextures(
  source: GPUTexelCopyTextureInfo,
  destination: GPUTexelCopyTextureInfo,
  extent: Extent,
): Recording {
  const [from, to, size] = [textureEndIn(source), textureEndIn(destination), extentOf(extent)];
  const layersOf = ({ texture, origin }: TextureEnd): Run =>
    texture.dimension === '2d' ? { first: origin[2], count: size[2] } : { first: 0, count: 1 };
  return (context, commands) => {
    const [own, other] = [from.texture, to.texture];
    const chosen = [
      checkEnd(context, from, size, 'COPY_SRC'),
      checkEnd(context, to, size, 'COPY_DST'),
    ];
    if (withoutSrgb(own.format) !== withoutSrgb(other.format))
      refuse(`${own.format} cannot be copied into ${other.format}`);
    if (own.sampleCount !== other.sampleCount) refuse('the textures differ in their sampleCount');
    const planes = planesOf(own.format);
    if (chosen.some(({ length }) => length < planes.length)) refuse('all aspects must be copied');
    if (own === other && from.mipLevel === to.mipLevel && meet(layersOf(from), layersOf(to)))
      refuse(`a copy within ${own.title} must go to other layers, or another level`);
    const copy = (): void => {
      for (const plane of size.includes(0) ? [] : planes)
        engine.copyTextureToTexture(onDevice(from, plane), onDevice(to, plane), size);
    };
    commands.add(copy, own, other);
  };
}
