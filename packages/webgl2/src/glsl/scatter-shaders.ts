/**
 * A point can only write a whole texel, so records are drawn onto planes with one texel for each
 * element of a window of the target. A plane starts as zero, and a fragment pass then merges it in.
 */
import { log2, type Layout } from '../layout.ts';
import { FETCH_RUN, fetchFunctions, HEADER, PICK } from './library.ts';
import { fragmentStart } from './transfer-shaders.ts';

/**
 * - `last`: a record's number plus one. Points are drawn in order, so the last stays.
 * - `high`: a key whose upper half is greatest.
 * - `low`: the greatest of the keys that beat that one, which all share its upper half.
 * - `sum`: four words as floats, which blending adds up. Those past the record's own go unused.
 */
export type PointRound = 'last' | 'high' | 'low' | 'sum';

const planeFunction = (side: number): string => `// The first element and the number of elements.
uniform uvec2 window;

uint plane_at(usampler2D plane, uint place) {
  return texelFetch(plane, ivec2(place & ${side - 1}u, place >> ${log2(side)}), 0).x;
}`;

const KEY = 'pick(fetch(values, record), record) ^ flip';
const ROUNDS: Record<PointRound, string> = {
  last: `mark = record + 1u;
  uint level = 0u;`,
  high: `mark = ${KEY};
  uint level = mark >> 16;`,
  low: `mark = ${KEY};
  uint level = mark & 0xffffu;
  lands = lands && mark > plane_at(high_plane, place);`,
  sum: `mark = fetch_run(values, record * stride, stride);
  uint level = 0u;`,
};

export function pointShader(layout: Layout, side: number, round: PointRound): string {
  // `flip` turns a value into a key, of which the greatest wins.
  // Sixteen bits leave 256 depth values between levels, so no rounding can merge or swap two.
  return `${HEADER}
${fetchFunctions(layout)}
${PICK}
${FETCH_RUN}
${planeFunction(side)}
uniform usampler2D indices;
uniform usampler2D values;
uniform usampler2D high_plane;
uniform uint first_record;
uniform uint stride;
uniform uint flip;
uniform vec2 texel_size;
flat out ${round === 'sum' ? 'uvec4' : 'uint'} mark;

void main() {
  uint record = first_record + uint(gl_VertexID);
  uint place = pick(fetch(indices, record), record) - window.x;
  bool lands = place < window.y;
  ${ROUNDS[round]}
  vec2 centre = (vec2(place & ${side - 1}u, place >> ${log2(side)}) + 0.5) * texel_size - 1.0;
  float depth = (float(level) + 0.5) / 32768.0 - 1.0;
  gl_Position = lands ? vec4(centre, depth, 1.0) : vec4(-4.0, -4.0, 0.0, 1.0);
  gl_PointSize = 1.0;
}
`;
}

export const MARK_SHADER = `${HEADER}
flat in uint mark;
out uvec4 result;

void main() {
  result = uvec4(mark);
}
`;

export function mergeShader(layout: Layout, side: number, merged: string): string {
  return `${fragmentStart(layout)}
${PICK}
${planeFunction(side)}
uniform uint first_texel;
uniform usampler2D target;
${merged}

void main() {
  uint texel = this_texel();
  if (texel < first_texel || texel * 4u >= covered) discard;
  uint word = texel * 4u;
  uvec4 earlier = fetch(target, word);
  result = uvec4(
    merged(word, earlier.x), merged(word + 1u, earlier.y),
    merged(word + 2u, earlier.z), merged(word + 3u, earlier.w));
}
`;
}

export function mergeStoresShader(layout: Layout, side: number, stride: number): string {
  const merged = `uniform usampler2D last_plane;
uniform usampler2D values;

uint merged(uint word, uint earlier) {
  uint element = word / ${stride}u;
  uint place = element - window.x;
  uint mark = plane_at(last_plane, place);
  if (place >= window.y || mark == 0u) return earlier;
  uint source = word + (mark - 1u - element) * ${stride}u;
  return pick(fetch(values, source), source);
}`;
  return mergeShader(layout, side, merged);
}

export function mergeKeysShader(layout: Layout, side: number): string {
  const merged = `uniform usampler2D high_plane;
uniform usampler2D low_plane;
uniform uint flip;

uint merged(uint word, uint earlier) {
  uint place = word - window.x;
  uint key = max(plane_at(high_plane, place), plane_at(low_plane, place));
  return place < window.y ? max(key, earlier ^ flip) ^ flip : earlier;
}`;
  return mergeShader(layout, side, merged);
}
