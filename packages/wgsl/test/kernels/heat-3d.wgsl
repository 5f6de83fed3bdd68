@group(0) @binding(0) var<uniform> size: vec3u;
@group(0) @binding(1) var<storage, read> heat: array<f32>;
@group(0) @binding(2) var<storage, read_write> fields: array<f32>;

fn cell(p: vec3u) -> u32 { return p.x + size.x * (p.y + size.y * p.z); }
fn sample(buffer: ptr<storage, array<f32>, read>, p: vec3i) -> f32 {
  if any(p < vec3(0)) || any(p >= vec3i(size)) { return 0; }
  return (*buffer)[cell(vec3u(p))];
}

@compute @workgroup_size(4, 2, 2)
fn main(@builtin(global_invocation_id) gid: vec3u) {
  if all(gid < size) {
    for (var axis = 0u; axis < 3; axis++) {
      var along = vec3i();
      along[axis] = 1;
      fields[cell(gid) * 3 + axis] += sample(&heat, vec3i(gid) + along) - sample(&heat, vec3i(gid) - along);
      fields[cell(gid) * 3] *= 0.5;
    }
  }
}
