/** Fragment shaders that move words about, for the vertex shader that kernels use. */
import type { Layout } from '../layout.ts';
import { FETCH_RUN, fetchFunctions, HEADER, placeDeclarations } from './library.ts';

export function fragmentStart(layout: Layout): string {
  return `${HEADER}
${placeDeclarations(layout)}
${fetchFunctions(layout)}
out uvec4 result;`;
}

export function fillShader(layout: Layout): string {
  return `${fragmentStart(layout)}
uniform uint first_texel;
uniform uvec4 value;

void main() {
  uint texel = this_texel();
  if (texel < first_texel || texel * 4u >= covered) discard;
  result = value;
}
`;
}

export function copyShader(layout: Layout): string {
  // `shift` is added to a word's number in the target, wrapping, to find it in the source.
  return `${fragmentStart(layout)}
${FETCH_RUN}
uniform uint first_texel;
uniform usampler2D source;
uniform uint shift;

void main() {
  uint texel = this_texel();
  if (texel < first_texel || texel * 4u >= covered) discard;
  result = fetch_run(source, texel * 4u + shift, 4u);
}
`;
}

/** Gives the texel in which a pass will stop writing. */
export function edgeShader(layout: Layout): string {
  return `${fragmentStart(layout)}
uniform usampler2D source;

void main() {
  result = fetch(source, covered);
}
`;
}
