/**
 * Copies between a buffer's texture and a `WebGLBuffer`, as pixel transfers. Those move whole
 * texels, so the last few words go through a staging buffer.
 */
import type { Allocation } from '@isobit/ir';
import type { Painter } from '../device/painter.ts';
import { textureOf, type Texture } from '../device/textures.ts';
import { copy, uploadPatch } from '../device/transfers.ts';
import { patchesOf, TEXEL_BYTES, type Patch } from '../layout.ts';
import { withStaging } from './bindings.ts';

const FIRST_TEXEL: Patch = { first: 0, x: 0, y: 0, layer: 0, width: 1, height: 1 };

export function importBuffer(
  painter: Painter,
  theirs: WebGLBuffer,
  byteOffset: number,
  target: Allocation,
  words: number,
): void {
  const { gl, textures } = painter;
  const unpack = (texture: Texture, patch: Patch, start: number): void =>
    uploadPatch(gl, texture, patch, start + patch.first * TEXEL_BYTES);
  const [texels, rest] = [Math.floor(words / 4), words % 4];
  gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, theirs);
  for (const patch of patchesOf(textureOf(target), 0, texels))
    unpack(textureOf(target), patch, byteOffset);
  gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, null);
  if (rest === 0) return;

  const last = { words: 4, texture: textures.create(gl.RGBA32UI, 1, 1) };
  withStaging(gl, TEXEL_BYTES, () => {
    const from = byteOffset + texels * TEXEL_BYTES;
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, theirs);
    gl.copyBufferSubData(gl.PIXEL_PACK_BUFFER, gl.PIXEL_UNPACK_BUFFER, from, 0, 4 * rest);
    unpack(last.texture, FIRST_TEXEL, 0);
  });
  copy(painter, last, 0, target, 4 * texels, rest);
  textures.release(last.texture);
}

export function exportBuffer(
  painter: Painter,
  theirs: WebGLBuffer,
  byteOffset: number,
  source: Allocation,
  words: number,
): void {
  const { gl } = painter;
  const pack = (into: WebGLBuffer, start: number, firstTexel: number, end: number): void => {
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, into);
    for (const { first, x, y, layer, width, height } of patchesOf(
      textureOf(source),
      firstTexel,
      end,
    )) {
      painter.attach([textureOf(source)], layer);
      const byte = start + (first - firstTexel) * TEXEL_BYTES;
      gl.readPixels(x, y, width, height, gl.RGBA_INTEGER, gl.UNSIGNED_INT, byte);
    }
  };
  const [texels, rest] = [Math.floor(words / 4), words % 4];
  pack(theirs, byteOffset, 0, texels);
  if (rest === 0) return;

  withStaging(gl, TEXEL_BYTES, (staging) => {
    const to = byteOffset + texels * TEXEL_BYTES;
    pack(staging, 0, texels, texels + 1);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, theirs);
    gl.copyBufferSubData(gl.PIXEL_UNPACK_BUFFER, gl.PIXEL_PACK_BUFFER, 0, to, 4 * rest);
  });
}
