/** Only a page that shares its own context fetches this. */
import type { Gl } from './context.ts';
import { CAPABILITIES, clipControlOf, PIXEL_STORE } from './state.ts';

type Rectangle = [number, number, number, number];

/** Notes the state of somebody else's context, and gives the function that puts it back. */
export function saveState(gl: Gl, textureUnits: number): () => void {
  // Errors that are already flagged are the owner's.
  while (gl.getError() !== gl.NO_ERROR && !gl.isContextLost());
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
