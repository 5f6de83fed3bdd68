/** WebGPU's copies of texels, on the device. Rows need no alignment beyond a whole texel. */
import { checkOptionNames, InputError, u32 } from '@isobit/ir';
import { DeviceBuffer } from '../buffer.ts';
import type { Box, Triple } from './boxes.ts';
import {
  regionIn,
  type CheckedRegion,
  type TextureExtent,
  type TextureRegion,
} from './geometry.ts';
import { byteLayoutOf, type TexelLayout } from './host-data.ts';
import { DeviceTexture, withoutSrgb } from './texture.ts';

export interface TexelsInBuffer extends TexelLayout {
  readonly buffer: DeviceBuffer;
}

export interface TexelsInTexture extends Omit<TextureRegion, 'size'> {
  readonly texture: DeviceTexture;
}

function regionOf(end: TexelsInTexture, size: TextureExtent | undefined): CheckedRegion {
  checkOptionNames('a copy', end, ['texture', 'mipLevel', 'origin']);
  if (!(end.texture instanceof DeviceTexture))
    throw new InputError('a copy takes { texture }, with a texture from createTexture()');
  return regionIn(end.texture.geometry, { ...end, size });
}

function boxIn(end: TexelsInBuffer, { info }: DeviceTexture, size: Triple): Box {
  checkOptionNames('a copy', end, ['buffer', 'offset', 'bytesPerRow', 'rowsPerImage']);
  if (!(end.buffer instanceof DeviceBuffer))
    throw new InputError('a copy takes { buffer }, with a buffer from engine.buffer()');
  const unit = info.bytes / info.words;
  const { start, row, image } = byteLayoutOf(end, size, info.bytes, end.buffer.byteLength);
  if (start % unit !== 0 || row % unit !== 0)
    throw new InputError(`for ${info.name}, offset and bytesPerRow must be multiples of ${unit}`);
  const units = { start: start / unit, row: row / unit, image: image / unit };
  return { words: end.buffer.as(u32), unitsInWord: 4 / unit, ...units };
}

/** The default `size` is the rest of the texture's level. */
export function copyBufferToTexture(
  source: TexelsInBuffer,
  target: TexelsInTexture,
  size?: TextureExtent,
): void {
  const [region, { texture }] = [regionOf(target, size), target];
  texture.copyBox(boxIn(source, texture, region.size), texture.boxAt(region), region.size);
}

/** The bytes between rows keep their contents. */
export function copyTextureToBuffer(
  source: TexelsInTexture,
  target: TexelsInBuffer,
  size?: TextureExtent,
): void {
  const [region, { texture }] = [regionOf(source, size), source];
  texture.copyBox(texture.boxAt(region), boxIn(target, texture, region.size), region.size);
}

/** The formats may differ only by `-srgb`. The default `size` is the rest of the source's level. */
export function copyTextureToTexture(
  source: TexelsInTexture,
  target: TexelsInTexture,
  size?: TextureExtent,
): void {
  const from = regionOf(source, size);
  const to = regionOf(target, from.size);
  const [own, other] = [source.texture, target.texture];
  if (withoutSrgb(own.format) !== withoutSrgb(other.format))
    throw new InputError(`cannot copy ${own.format} into ${other.format}`);
  own.copyBox(own.boxAt(from), other.boxAt(to), from.size);
}
