const LIMIT = 40;

@group(0) @binding(0) var<storage, read_write> counts: array<i32>;

// Fixed point, with 12 bits after the point.
fn escape(c: vec2i) -> i32 {
  var z = vec2i();
  for (var n = 0; n < LIMIT; n++) {
    if dot(z, z) > (4 << 24) { return n; }
    z = (vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) >> vec2(12)) + c;
  }
  return -1;
}

@compute @workgroup_size(4, 4)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  counts[id.y * groups.x * 4 + id.x] = escape(vec2i(id.xy) * 512 - vec2(8192, 4096));
}
