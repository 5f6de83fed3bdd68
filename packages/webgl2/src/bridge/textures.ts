/** Copies between a buffer's texture and a 2D texture of the caller's, as draws. */
import type { Elements, TextureShape } from '@isobit/ir';
import type { Gl } from '../device/context.ts';
import type { Painter } from '../device/painter.ts';
import { textureOf } from '../device/textures.ts';
import { paintWords } from '../device/transfers.ts';
import { COVER_VIEWPORT } from '../glsl/library.ts';
import { whileAttached } from './bindings.ts';
import { requireFloatTargets } from './checks.ts';
import { exportShader, importShader } from './shaders.ts';

const FORMAT_ENDINGS = { f32: 'F', i32: 'I', u32: 'UI' } as const;
const filtersOf = (gl: Gl): GLenum[] => [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER];

export function createTexture(gl: Gl, shape: TextureShape): WebGLTexture {
  const { width, height, scalar, channels } = shape;
  if (scalar === 'f32') requireFloatTargets(gl);
  const format = gl[`${'RGBA'.slice(0, channels) as 'R'}32${FORMAT_ENDINGS[scalar]}`];
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
  for (const filter of filtersOf(gl)) gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
  return texture;
}

export function importTexture(
  painter: Painter,
  texture: WebGLTexture,
  { scalar, width }: TextureShape,
  { allocation, length, lanes }: Elements,
): void {
  const { gl } = painter;
  const program = painter.program(`${scalar}x${lanes} import`, (layout) =>
    importShader(layout, scalar, lanes),
  );
  // Under its own filters the texture may be incomplete, and would then read as black.
  const sampler = gl.createSampler();
  for (const filter of filtersOf(gl)) gl.samplerParameteri(sampler, filter, gl.NEAREST);
  const uniforms = { theirs: { texture, sampler }, width };
  paintWords(painter, program, uniforms, allocation, 0, length * lanes);
  gl.deleteSampler(sampler);
}

export function exportTexture(
  painter: Painter,
  texture: WebGLTexture,
  { scalar, width }: TextureShape,
  { allocation, length, lanes }: Elements,
): void {
  const { gl } = painter;
  const program = painter.program(
    `${scalar}x${lanes} export`,
    (layout) => exportShader(layout, scalar, lanes),
    () => COVER_VIEWPORT,
  );
  painter.programs.use(program, { source: textureOf(allocation), width, elements: length });
  gl.viewport(0, 0, width, Math.ceil(length / width));
  whileAttached(painter, texture, () => gl.drawArrays(gl.TRIANGLES, 0, 3));
}
