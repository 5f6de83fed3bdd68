/** Adding floats as points. Only fast mode can, so only it fetches this. */
import { HEADER } from '../glsl/library.ts';
import { mergeShader } from '../glsl/scatter-shaders.ts';
import { log2, type Layout } from '../layout.ts';
import type { Gl } from './context.ts';

export const ADDEND_SHADER = `${HEADER}
flat in uvec4 mark;
out vec4 result;

void main() {
  result = uintBitsToFloat(mark);
}
`;

export function mergeSumsShader(layout: Layout, side: number): string {
  const merged = `uniform highp sampler2D sum_plane;
uniform uint stride;

uint merged(uint word, uint earlier) {
  uint place = word / stride - window.x;
  if (place >= window.y) return earlier;
  vec4 sums = texelFetch(sum_plane, ivec2(place & ${side - 1}u, place >> ${log2(side)}), 0);
  return floatBitsToUint(uintBitsToFloat(earlier) + sums[word % stride]);
}`;
  return mergeShader(layout, side, merged);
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
