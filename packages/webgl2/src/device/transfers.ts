/** Filling, copying, uploading and reading back, at any word offset. */
import type { Allocation } from '@isobit/ir';
import { copyShader, fillShader } from '../glsl/transfer-shaders.ts';
import {
  patchesAround,
  patchesOf,
  splitAtMultiples,
  TEXEL_BYTES,
  texelsFor,
  type Patch,
} from '../layout.ts';
import type { Gl } from './context.ts';
import { mostWords, reachOfWords, type Painter, type Reach } from './painter.ts';
import type { Program, Uniforms } from './programs.ts';
import { textureOf, type Texture, type TextureAllocation } from './textures.ts';

/** The end of a range, moved on to the end of its texel if only padding lies between. */
export function paddedEnd(allocation: Allocation, end: number): number {
  return end === allocation.words ? 4 * texelsFor(end) : end;
}

/** Draws the words from `first` to `end`, and no others in their texels. */
export function paintWords(
  painter: Painter,
  program: Program,
  uniforms: Uniforms,
  target: Allocation,
  first: number,
  end: number,
): void {
  const { gl } = painter;
  if (first === end) return;
  for (const [from, to] of splitAtMultiples(first, paddedEnd(target, end), 4)) {
    const texel = Math.floor(from / 4);
    const has = (lane: number): boolean => from <= 4 * texel + lane && 4 * texel + lane < to;
    const isRagged = to - from < 4;
    if (isRagged) gl.colorMask(has(0), has(1), has(2), has(3));
    painter.paint(program, uniforms, [textureOf(target)], reachOfWords(to), texel);
    if (isRagged) gl.colorMask(true, true, true, true);
  }
}

/** Gives each word from `first` to `end` the value in its lane of `texel`. */
export function fill(
  painter: Painter,
  target: Allocation,
  first: number,
  end: number,
  texel: ArrayLike<number>,
): void {
  paintWords(painter, painter.program('fill', fillShader), { value: texel }, target, first, end);
}

export function copy(
  painter: Painter,
  source: Allocation,
  sourceOffset: number,
  target: Allocation,
  offset: number,
  words: number,
): void {
  const uniforms = { source: textureOf(source), shift: (sourceOffset - offset) >>> 0 };
  const program = painter.program('copy', copyShader);
  paintWords(painter, program, uniforms, target, offset, offset + words);
}

/** Copies whole texels, each from the one `shift` further on in the source. */
export function copyTexels(
  painter: Painter,
  source: Texture,
  target: Texture,
  reach: Reach,
  firstTexel = 0,
  shift = 0,
): void {
  if (firstTexel >= texelsFor(mostWords(reach))) return;
  const uniforms = { source, shift: (4 * shift) >>> 0 };
  painter.paint(painter.program('copy', copyShader), uniforms, [target], reach, firstTexel);
}

/**
 * Makes the texels that were drawn on a spare texture part of `target`, by whichever copies less:
 * moving them over, or moving the rest the other way and exchanging the textures.
 */
export function adopt(painter: Painter, target: Allocation, drawn: Texture, reach: Reach): void {
  const own = textureOf(target);
  const texels = texelsFor(mostWords(reach));
  const canExchange = typeof reach.count === 'number' && drawn.rows === own.rows;
  if (canExchange && 2 * texels >= texelsFor(target.words)) {
    copyTexels(painter, own, drawn, reachOfWords(target.words), texels);
    (target as TextureAllocation).texture = drawn;
    painter.textures.keepSpare(own);
  } else {
    copyTexels(painter, drawn, own, reach);
    painter.textures.keepSpare(drawn);
  }
}

export function upload(
  painter: Painter,
  target: Allocation,
  offset: number,
  data: Uint32Array,
): void {
  for (const [from, to] of splitAtMultiples(offset, offset + data.length, 4)) {
    let words = data.subarray(from - offset, to - offset);
    if (words.length < 4) {
      const texel = new Uint32Array(4);
      texel.set(words, from % 4);
      words = texel;
      if (from % 4 !== 0 || to !== target.words) {
        fill(painter, target, from, to, texel);
        continue;
      }
    }
    for (const patch of patchesOf(textureOf(target), from / 4, texelsFor(to)))
      uploadPatch(painter.gl, textureOf(target), patch, words, 4 * patch.first - from);
  }
}

/** From a word of an array, or else from a byte of the buffer that is bound for unpacking. */
export function uploadPatch(
  gl: Gl,
  { handle, isLayered }: Texture,
  { x, y, layer, width, height }: Patch,
  ...source: [words: Uint32Array, first: number] | [byte: number]
): void {
  const target = isLayered ? gl.TEXTURE_2D_ARRAY : gl.TEXTURE_2D;
  const pixels = [gl.RGBA_INTEGER, gl.UNSIGNED_INT, ...(source as [number])] as const;
  gl.bindTexture(target, handle);
  if (isLayered) gl.texSubImage3D(target, 0, x, y, layer, width, height, 1, ...pixels);
  else gl.texSubImage2D(target, 0, x, y, width, height, ...pixels);
}

/** Words on their way to the host. */
export interface Download {
  readonly buffer: WebGLBuffer;
  /** Does not block once a fence has passed. */
  collect(): Uint32Array;
}

export function startDownload(
  painter: Painter,
  source: Allocation,
  offset: number,
  words: number,
): Download {
  const { gl } = painter;
  const patches = patchesAround(
    textureOf(source),
    Math.floor(offset / 4),
    texelsFor(offset + words),
  );
  const [start, last] = [patches[0].first, patches.at(-1)!];
  painter.awaitDraws();
  const buffer = gl.createBuffer();
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
  const texels = last.first + last.width * last.height - start;
  gl.bufferData(gl.PIXEL_PACK_BUFFER, texels * TEXEL_BYTES, gl.STREAM_READ);
  for (const { first, x, y, layer, width, height } of patches) {
    painter.attach([textureOf(source)], layer);
    const byte = (first - start) * TEXEL_BYTES;
    gl.readPixels(x, y, width, height, gl.RGBA_INTEGER, gl.UNSIGNED_INT, byte);
  }
  const collect = (): Uint32Array => {
    const data = new Uint32Array(words);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
    gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 4 * offset - start * TEXEL_BYTES, data);
    return data;
  };
  return { buffer, collect };
}
