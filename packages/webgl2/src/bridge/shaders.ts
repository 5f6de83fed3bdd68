/** Shaders that move elements between a buffer and a 2D texture of the caller's. */
import type { TextureShape } from '@isobit/ir';
import { FETCH_RUN, fetchFunctions, HEADER } from '../glsl/library.ts';
import { fragmentStart } from '../glsl/transfer-shaders.ts';
import type { Layout } from '../layout.ts';

type Scalar = TextureShape['scalar'];

const SPELLINGS = {
  f32: { prefix: '', toWords: 'floatBitsToUint', fromWords: 'uintBitsToFloat' },
  i32: { prefix: 'i', toWords: 'uvec4', fromWords: 'ivec4' },
  u32: { prefix: 'u', toWords: 'uvec4', fromWords: 'uvec4' },
};

/** For the vertex shader that kernels use. */
export function importShader(layout: Layout, scalar: Scalar, lanes: number): string {
  const { prefix, toWords } = SPELLINGS[scalar];
  const words = ['x', 'y', 'z', 'w'].map((_, lane) => `word_at(texel * 4u + ${lane}u)`);
  return `${fragmentStart(layout)}
uniform uint first_texel;
uniform highp ${prefix}sampler2D theirs;
uniform uint width;

uvec4 element_at(uint element) {
  return ${toWords}(texelFetch(theirs, ivec2(element % width, element / width), 0));
}

uint word_at(uint word) {
  return element_at(word / ${lanes}u)[word % ${lanes}u];
}

void main() {
  uint texel = this_texel();
  if (texel < first_texel || texel * 4u >= covered) discard;
  result = ${lanes === 4 ? 'element_at(texel)' : `uvec4(${words.join(', ')})`};
}
`;
}

export function exportShader(layout: Layout, scalar: Scalar, lanes: number): string {
  const { prefix, fromWords } = SPELLINGS[scalar];
  const channels = ['run.x', 'run.y', 'run.z', 'run.w'].map((channel, lane) =>
    lane < lanes ? channel : Number(lane === 3),
  );
  return `${HEADER}
${fetchFunctions(layout)}
${FETCH_RUN}
uniform usampler2D source;
uniform uint width;
uniform uint elements;
out ${prefix}vec4 result;

void main() {
  uint element = uint(gl_FragCoord.y) * width + uint(gl_FragCoord.x);
  if (element >= elements) discard;
  ${prefix}vec4 run = ${fromWords}(fetch_run(source, element * ${lanes}u, ${lanes}u));
  result = ${prefix}vec4(${channels.join(', ')});
}
`;
}
