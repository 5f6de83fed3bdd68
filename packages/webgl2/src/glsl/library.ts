/** The GLSL that generated passes and the back end's own shaders share. */
import { log2, type Layout } from '../layout.ts';

export const HEADER = `#version 300 es
precision highp float;
precision highp int;
precision highp usampler2D;
precision highp usampler2DArray;`;

/**
 * Both give the texel that holds a word.
 *
 * Mesa holds a texel as floats, so LLVM may compile `(word & 0x7fffffffu) == 0u` as a float's test,
 * which flushes small words. `hidden` adds `zero` to stop that; the guard's XOR would cancel another.
 */
export function fetchFunctions(
  { width, height, isSwiftShader }: Layout,
  { hidden = false } = {},
): string {
  const [column, row] = [`(word >> 2) & ${width - 1}u`, `word >> ${log2(4 * width)}`];
  const place = isSwiftShader
    ? `vec2(ivec2(word & ${4 * width - 1}u, word)) * vec2(0.25, ${0.25 / width})`
    : `${column}, ${row}`;
  const end = `, 0)${hidden ? ' + zero' : ''};\n}`;
  return `uvec4 fetch(usampler2D words, uint word) {
  return texelFetch(words, ivec2(${place})${end}

uvec4 fetch(usampler2DArray words, uint word) {
  uint row = ${row};
  return texelFetch(words, ivec3(${column}, row & ${height - 1}u, row >> ${log2(height)})${end}`;
}

const FIRST_LAYER = 'const uint layer_start = 0u;';

/** The functions that fetch take either kind of sampler, so only declarations change. */
export function withLayers(shader: string, samplers: readonly string[]): string {
  return shader
    .replace(FIRST_LAYER, 'uniform uint layer_start;')
    .replace(RegExp(`sampler2D(?= (${samplers.join('|')});)`, 'g'), '$&Array');
}

/** What a fragment knows about its place. Words from `covered` on belong to no invocation. */
export function placeDeclarations({ width }: Layout): string {
  return `flat in uint count;
flat in uint covered;
${FIRST_LAYER}

uint this_texel() {
  return layer_start + uint(int(gl_FragCoord.y) * ${width} + int(gl_FragCoord.x));
}`;
}

export const PICK = `uint pick(uvec4 texel, uint word) {
  uvec2 pair = (word & 2u) == 0u ? texel.xy : texel.zw;
  return (word & 1u) == 0u ? pair.x : pair.y;
}`;

const runFunction = (
  sampler: string,
): string => `uvec4 fetch_run(${sampler} words, uint word, uint lanes) {
  uvec4 low = fetch(words, word);
  uvec4 high = low;
  if ((word & 3u) + lanes > 4u) high = fetch(words, word + 4u);
  uvec4 run = (word & 2u) == 0u ? low : uvec4(low.zw, high.xy);
  uint next = (word & 2u) == 0u ? high.x : high.z;
  return (word & 1u) == 0u ? run : uvec4(run.yzw, next);
}`;

/** Starts with `lanes` words from `word` on. One fetch does if they share a texel. */
export const FETCH_RUN = `${runFunction('usampler2D')}\n\n${runFunction('usampler2DArray')}`;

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

uniform usampler2D count_buffer;
uniform uint count_word;
uniform uint count_max;
uniform uvec3 reach;
uniform uvec2 area;
flat out uint count;
flat out uint covered;

${fetchFunctions(layout)}

${PICK}

void main() {
  count = count_max;
  if (count_word != 0x${NO_WORD.toString(16)}u) {
    count = min(count, pick(fetch(count_buffer, count_word), count_word));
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
