/** The context's state, as far as we depend on it or change it. */
import type { Gl } from './context.ts';

interface ClipControl {
  readonly CLIP_ORIGIN_EXT: GLenum;
  readonly CLIP_DEPTH_MODE_EXT: GLenum;
  readonly LOWER_LEFT_EXT: GLenum;
  readonly NEGATIVE_ONE_TO_ONE_EXT: GLenum;
  clipControlEXT(origin: GLenum, depth: GLenum): void;
}

export const CAPABILITIES = [
  'BLEND',
  'CULL_FACE',
  'DEPTH_TEST',
  'DITHER',
  'POLYGON_OFFSET_FILL',
  'RASTERIZER_DISCARD',
  'SAMPLE_ALPHA_TO_COVERAGE',
  'SAMPLE_COVERAGE',
  'SCISSOR_TEST',
  'STENCIL_TEST',
] as const;

export const PIXEL_STORE = [
  'PACK_ALIGNMENT',
  'PACK_ROW_LENGTH',
  'PACK_SKIP_PIXELS',
  'PACK_SKIP_ROWS',
  'UNPACK_ALIGNMENT',
  'UNPACK_FLIP_Y_WEBGL',
  'UNPACK_IMAGE_HEIGHT',
  'UNPACK_PREMULTIPLY_ALPHA_WEBGL',
  'UNPACK_ROW_LENGTH',
  'UNPACK_SKIP_IMAGES',
  'UNPACK_SKIP_PIXELS',
  'UNPACK_SKIP_ROWS',
] as const;

export const clipControlOf = (gl: Gl): ClipControl | null => gl.getExtension('EXT_clip_control');

/** Sets what all our drawing assumes. */
export function resetState(gl: Gl): void {
  for (const name of CAPABILITIES) gl.disable(gl[name]);
  for (const name of PIXEL_STORE) gl.pixelStorei(gl[name], name.endsWith('ALIGNMENT') ? 4 : 0);
  gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, null);
  gl.colorMask(true, true, true, true);
  gl.depthMask(true);
  gl.depthFunc(gl.GREATER);
  gl.depthRange(0, 1);
  gl.activeTexture(gl.TEXTURE0);
  const clip = clipControlOf(gl);
  clip?.clipControlEXT(clip.LOWER_LEFT_EXT, clip.NEGATIVE_ONE_TO_ONE_EXT);
}
