/** The context's state, as far as we depend on it or change it. */
import type { Gl } from './context.ts';

interface ClipControl {
  readonly CLIP_ORIGIN_EXT: GLenum;
  readonly CLIP_DEPTH_MODE_EXT: GLenum;
  readonly LOWER_LEFT_EXT: GLenum;
  readonly NEGATIVE_ONE_TO_ONE_EXT: GLenum;
  clipControlEXT(origin: GLenum, depth: GLenum): void;
}

const CAPABILITIES = [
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

const PIXEL_STORE = [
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

type Rectangle = [number, number, number, number];

const clipControlOf = (gl: Gl): ClipControl | null => gl.getExtension('EXT_clip_control');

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

/** Turns additive blending on. Little else needs the factors, so what this gives puts them back. */
export function startAdding(gl: Gl): () => void {
  const [colour, alpha, ...factors] = [
    gl.BLEND_EQUATION_RGB,
    gl.BLEND_EQUATION_ALPHA,
    gl.BLEND_SRC_RGB,
    gl.BLEND_DST_RGB,
    gl.BLEND_SRC_ALPHA,
    gl.BLEND_DST_ALPHA,
  ].map((name) => gl.getParameter(name) as GLenum);
  gl.enable(gl.BLEND);
  gl.blendEquation(gl.FUNC_ADD);
  gl.blendFunc(gl.ONE, gl.ONE);
  return () => {
    gl.disable(gl.BLEND);
    gl.blendEquationSeparate(colour, alpha);
    gl.blendFuncSeparate(factors[0], factors[1], factors[2], factors[3]);
  };
}

/** Notes the state of somebody else's context, and gives the function that puts it back. */
export function saveState(gl: Gl, textureUnits: number): () => void {
  const steps: (() => void)[] = [];
  function keep<T>(name: GLenum, restore: (value: T) => void): void {
    const value = gl.getParameter(name) as T;
    steps.push(() => restore(value));
  }

  const activeUnit = gl.getParameter(gl.ACTIVE_TEXTURE) as GLenum;
  for (let unit = 0; unit < textureUnits; unit++) {
    gl.activeTexture(gl.TEXTURE0 + unit);
    steps.push(() => gl.activeTexture(gl.TEXTURE0 + unit));
    for (const kind of ['2D', '2D_ARRAY'] as const)
      keep<WebGLTexture>(gl[`TEXTURE_BINDING_${kind}`], (t) =>
        gl.bindTexture(gl[`TEXTURE_${kind}`], t),
      );
    keep<WebGLSampler>(gl.SAMPLER_BINDING, (sampler) => gl.bindSampler(unit, sampler));
  }
  steps.push(() => gl.activeTexture(activeUnit));

  for (const name of CAPABILITIES) {
    keep<boolean>(gl[name], (isOn) => (isOn ? gl.enable(gl[name]) : gl.disable(gl[name])));
  }
  for (const name of PIXEL_STORE) keep<number>(gl[name], (to) => gl.pixelStorei(gl[name], to));
  for (const name of ['PIXEL_PACK_BUFFER', 'PIXEL_UNPACK_BUFFER'] as const) {
    keep<WebGLBuffer>(gl[`${name}_BINDING`], (buffer) => gl.bindBuffer(gl[name], buffer));
  }
  for (const name of ['DRAW_FRAMEBUFFER', 'READ_FRAMEBUFFER'] as const) {
    keep<WebGLFramebuffer>(gl[`${name}_BINDING`], (bound) => gl.bindFramebuffer(gl[name], bound));
  }
  keep<WebGLVertexArrayObject>(gl.VERTEX_ARRAY_BINDING, (array) => gl.bindVertexArray(array));
  keep<WebGLProgram>(gl.CURRENT_PROGRAM, (program) => gl.useProgram(program));
  keep<Rectangle>(gl.VIEWPORT, (box) => gl.viewport(...box));
  keep<Rectangle>(gl.SCISSOR_BOX, (box) => gl.scissor(...box));
  keep<[boolean, boolean, boolean, boolean]>(gl.COLOR_WRITEMASK, (mask) => gl.colorMask(...mask));
  keep<boolean>(gl.DEPTH_WRITEMASK, (mask) => gl.depthMask(mask));
  keep<GLenum>(gl.DEPTH_FUNC, (test) => gl.depthFunc(test));
  keep<[number, number]>(gl.DEPTH_RANGE, (range) => gl.depthRange(...range));

  const clip = clipControlOf(gl);
  if (clip) {
    const origin = gl.getParameter(clip.CLIP_ORIGIN_EXT) as GLenum;
    keep<GLenum>(clip.CLIP_DEPTH_MODE_EXT, (depth) => clip.clipControlEXT(origin, depth));
  }
  const isCapturing =
    gl.getParameter(gl.TRANSFORM_FEEDBACK_ACTIVE) && !gl.getParameter(gl.TRANSFORM_FEEDBACK_PAUSED);
  if (isCapturing) {
    gl.pauseTransformFeedback();
    steps.push(() => gl.resumeTransformFeedback());
  }
  return () => steps.forEach((step) => step());
}
