var<private> state: u32;

@group(0) @binding(0) var<uniform> seed: u32;
@group(0) @binding(1) var<storage, read_write> noise: array<vec4u>;

fn next() -> u32 {
  state = state * 747796405u + 2891336453u;
  let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
  return (word >> 22u) ^ word;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) gid: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let i = gid.x + gid.y * groups.x * 64;
  state = seed ^ (i * 0x9E3779B9);
  noise[i] = vec4(next(), next() - next(), reverseBits(next()), u32(next() > 0x80000000 || next() < 99));
  noise[i].w += next() & 0xFF00;
}
