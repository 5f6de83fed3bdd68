const SHUFFLED = array<u32, 32>(
  19, 4, 27, 11, 0, 22, 8, 30, 15, 2, 25, 13, 6, 29, 17, 9,
  31, 1, 20, 12, 26, 5, 16, 23, 3, 28, 10, 18, 7, 24, 14, 21);
const TAU = 2 * radians(180);
var<private> slopes = array(vec2f(1, 0), vec2f(0, 1), vec2f(-1, 0), vec2f(cos(TAU / 8), -sin(TAU / 8)));

@group(0) @binding(0) var<storage, read_write> heights: array<vec2f>;

fn corner(cell: vec2u, within: vec2f, offset: vec2u) -> f32 {
  let c = (cell + offset) & vec2(31);
  return dot(slopes[SHUFFLED[(SHUFFLED[c.x] + c.y) % 32] % 4], within - vec2f(offset));
}

fn noise(p: vec2f) -> f32 {
  let cell = vec2u(floor(p));
  let f = fract(p);
  let s = f * f * (3 - 2 * f);
  return mix(mix(corner(cell, f, vec2(0)), corner(cell, f, vec2(1, 0)), s.x),
             mix(corner(cell, f, vec2(0, 1)), corner(cell, f, vec2(1)), s.x), s.y);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) gid: vec3u) {
  var p = vec2f(f32(gid.x) * 0.375, f32(gid.x) % 5.25);
  var height = 0.0;
  for (var octave = 0; octave < 3; octave++) {
    height += ldexp(noise(p), -octave);
    p *= 2;
  }
  heights[gid.x] = vec2(height, atan2(height, 1));
}
