const WEIGHTS = array(1, 4, 6, 4, 1);

@group(0) @binding(0) var<uniform> size: vec2i;
@group(0) @binding(1) var<storage, read> pixels: array<u32>;
@group(0) @binding(2) var<storage, read_write> blurred: array<vec4f>;

@compute @workgroup_size(8, 4)
fn main(@builtin(global_invocation_id) gid: vec3u) {
  let p = vec2i(gid.xy);
  if any(p >= size) { return; }
  var total = vec4f(0);
  for (var dy = -2; dy <= 2; dy++) {
    for (var dx = -2; dx <= 2; dx++) {
      let q = clamp(p + vec2(dx, dy), vec2(0), size - 1);
      total += unpack4x8unorm(pixels[q.y * size.x + q.x]) * f32(WEIGHTS[dx + 2] * WEIGHTS[dy + 2]);
    }
  }
  blurred[p.y * size.x + p.x] = (total / 256).bgra;
}
