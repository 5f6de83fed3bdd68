#version 300 es
precision highp float;
precision highp int;
precision highp usampler2D;
precision highp usampler2DArray;

uniform usampler2D count_buffer;
uniform uint count_word;
uniform uint count_max;
uniform uvec3 reach;
uniform uvec2 area;
flat out uint count;
flat out uint covered;

uvec4 fetch(usampler2D words, uint word) {
  return texelFetch(words, ivec2((word >> 2) & 255u, word >> 10), 0);
}

uvec4 fetch(usampler2DArray words, uint word) {
  uint row = word >> 10;
  return texelFetch(words, ivec3((word >> 2) & 255u, row & 1023u, row >> 10), 0);
}

uint pick(uvec4 texel, uint word) {
  uvec2 pair = (word & 2u) == 0u ? texel.xy : texel.zw;
  return (word & 1u) == 0u ? pair.x : pair.y;
}

void main() {
  count = count_max;
  if (count_word != 0xffffffffu) {
    count = min(count, pick(fetch(count_buffer, count_word), count_word));
  }
  covered = min(min(count, reach.y) * reach.x, reach.z);
  uint rows = clamp((covered + 1023u) >> 10, area.x, area.x + area.y) - area.x;
  float top = 2.0 * float(rows) / float(area.y) - 1.0;
  gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? top - 4.0 : top, 0.0, 1.0);
}
