/** The GLSL that generated passes and the back end's own shaders share. */
import { log2, type Layout } from '../layout.ts';

export const HEADER = `#version 300 es
precision highp float;
precision highp int;
precision highp usampler2DArray;`;

/**
 * Mesa holds a texel as floats, so LLVM may compile `(word & 0x7fffffffu) == 0u` as a float's test,
 * which flushes small words. `hidden` adds `zero` to stop that; the guard's XOR would cancel another.
 */
export function fetchFunction({ width, height }: Layout, { hidden = false } = {}): string {
  return `uvec4 fetch(usampler2DArray words, uint texel) {
  uint row = texel >> ${log2(width)};
  return texelFetch(words, ivec3(texel & ${width - 1}u, row & ${height - 1}u, row >> ${log2(height)}), 0)${hidden ? ' + zero' : ''};
}`;
}

/** What a fragment knows about its place. Words from `covered` on belong to no invocation. */
export function placeDeclarations({ width }: Layout): string {
  return `flat in uint count;
flat in uint covered;
uniform uint layer_start;

uint this_texel() {
  return layer_start + uint(gl_FragCoord.y) * ${width}u + uint(gl_FragCoord.x);
}`;
}

export const PICK = `uint pick(uvec4 texel, uint word) {
  uvec2 pair = (word & 2u) == 0u ? texel.xy : texel.zw;
  return (word & 1u) == 0u ? pair.x : pair.y;
}`;

export const FETCH_RUN = `// Starts with \`lanes\` words from \`word\` on. One fetch does if they share a texel.
uvec4 fetch_run(usampler2DArray words, uint word, uint lanes) {
  uvec4 low = fetch(words, word >> 2);
  uvec4 high = low;
  if ((word & 3u) + lanes > 4u) high = fetch(words, (word + 4u) >> 2);
  uvec4 run = (word & 2u) == 0u ? low : uvec4(low.zw, high.xy);
  uint next = (word & 2u) == 0u ? high.x : high.z;
  return (word & 1u) == 0u ? run : uvec4(run.yzw, next);
}`;

export const KEEP_FROM = `// \`run\` starts at \`word\`. Its lanes at \`end\` and beyond come from \`earlier\` instead.
uvec4 keep_from(uint end, uint word, uvec4 run, uvec4 earlier) {
  bvec4 fresh = lessThan(word + uvec4(0u, 1u, 2u, 3u), uvec4(end));
  return uvec4(
    fresh.x ? run.x : earlier.x, fresh.y ? run.y : earlier.y,
    fresh.z ? run.z : earlier.z, fresh.w ? run.w : earlier.w);
}`;

/** Marks a count that the host knows. */
export const NO_WORD = 0xffffffff;

/** Covers the viewport's rows, as far as the invocations reach, with one triangle. */
export function coverShader(layout: Layout): string {
  const rowWords = 4 * layout.width;
  // `reach` has the words per invocation, the most invocations that fit, and the most words.
  // `area` has the viewport's first row, counted through all layers, and its height.
  return `${HEADER}

uniform usampler2DArray count_buffer;
uniform uint count_word;
uniform uint count_max;
uniform uvec3 reach;
uniform uvec2 area;
flat out uint count;
flat out uint covered;

${fetchFunction(layout)}

${PICK}

void main() {
  count = count_max;
  if (count_word != 0x${NO_WORD.toString(16)}u) {
    count = min(count, pick(fetch(count_buffer, count_word >> 2), count_word));
  }
  covered = min(min(count, reach.y) * reach.x, reach.z);
  uint rows = clamp((covered + ${rowWords - 1}u) >> ${log2(rowWords)}, area.x, area.x + area.y) - area.x;
  float top = 2.0 * float(rows) / float(area.y) - 1.0;
  gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? top - 4.0 : top, 0.0, 1.0);
}
`;
}

export const COVER_VIEWPORT = `${HEADER}

void main() {
  gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}
`;
