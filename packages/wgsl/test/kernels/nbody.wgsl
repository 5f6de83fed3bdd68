const kSoftening = 1e-2;
const kStep = 0x1p-6;

@group(0) @binding(0) var<storage, read> bodies: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> moved: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> velocities: array<vec3f>;

fn pull(on: vec3f, by: vec4f) -> vec3f {
  let d = by.xyz - on;
  let inverse = inverseSqrt(dot(d, d) + kSoftening);
  return by.w * d * (inverse * inverse * inverse);
}

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) gid: vec3u) {
  let me = bodies[gid.x];
  var force: vec3f;
  var j = 0u;
  while j < arrayLength(&bodies) {
    force += pull(me.xyz, bodies[j]);
    j += 1;
  }
  velocities[gid.x] += force * kStep;
  moved[gid.x] = vec4(me.xyz + velocities[gid.x] * kStep, me.w);
}
