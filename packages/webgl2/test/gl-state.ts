/** For tests of sharing a context: state that would spoil our work, and a way to see it change. */

export function makeAwkward(gl: WebGL2RenderingContext) {
  for (const name of [
    'BLEND',
    'CULL_FACE',
    'DEPTH_TEST',
    'SCISSOR_TEST',
    'STENCIL_TEST',
    'RASTERIZER_DISCARD',
  ] as const) {
    gl.enable(gl[name]);
  }
  for (const name of Object.keys(WebGL2RenderingContext.prototype)) {
    const value = name.endsWith('ALIGNMENT') ? 8 : 1;
    if (/^(UN)?PACK_(?!COLOR)/.test(name)) gl.pixelStorei(gl[name as 'PACK_ALIGNMENT'], value);
  }
  const sampler = gl.createSampler();
  for (let unit = 0; unit < 32; unit++) {
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D_ARRAY, gl.createTexture());
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.bindSampler(unit, sampler);
  }
  gl.activeTexture(gl.TEXTURE3);
  for (const target of [gl.PIXEL_PACK_BUFFER, gl.PIXEL_UNPACK_BUFFER])
    gl.bindBuffer(target, gl.createBuffer());
  for (const target of [gl.DRAW_FRAMEBUFFER, gl.READ_FRAMEBUFFER])
    gl.bindFramebuffer(target, gl.createFramebuffer());
  gl.bindVertexArray(gl.createVertexArray());
  gl.enableVertexAttribArray(0);
  gl.cullFace(gl.FRONT_AND_BACK);
  gl.colorMask(false, true, false, false);
  gl.depthMask(false);
  gl.depthFunc(gl.NEVER);
  gl.depthRange(0.5, 0.5);
  gl.scissor(1, 2, 0, 0);
  gl.viewport(3, 4, 5, 6);
  const clip = gl.getExtension('EXT_clip_control');
  clip?.clipControlEXT(clip.UPPER_LEFT_EXT, clip.ZERO_TO_ONE_EXT);
}

/** Everything that the context will tell, found by asking for every constant that it has. */
export function snapshotsOf(gl: WebGL2RenderingContext) {
  const holders = [gl, gl.getExtension('EXT_clip_control') ?? {}];
  const names = holders
    .flatMap((holder) =>
      Object.keys(Object.getPrototypeOf(holder))
        .filter((name) => /^[A-Z]/.test(name) && !name.startsWith('IMPLEMENTATION'))
        .map((name) => [name, holder[name]]),
    )
    .filter(([, code]) => (gl.getParameter(code), gl.getError() === gl.NO_ERROR));
  return () => {
    const state = new Map(names.map(([name, code]) => [name, gl.getParameter(code)]));
    for (let unit = 0; unit < 32; unit++) {
      gl.activeTexture(gl.TEXTURE0 + unit);
      state.set(`texture ${unit}`, gl.getParameter(gl.TEXTURE_BINDING_2D_ARRAY));
      state.set(`flat texture ${unit}`, gl.getParameter(gl.TEXTURE_BINDING_2D));
      state.set(`sampler ${unit}`, gl.getParameter(gl.SAMPLER_BINDING));
    }
    gl.activeTexture(state.get('ACTIVE_TEXTURE'));
    for (const [name, value] of state) if (value?.join) state.set(name, value.join());
    return state.set('error', gl.getError());
  };
}
