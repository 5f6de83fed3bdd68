diagnostic(off, derivative_uniformity);

struct Hit { distance: f32, material: u32, isInside: bool }

@group(0) @binding(0) var<storage, read_write> image: array<f32>;

fn scene(p: vec3f) -> Hit {
  let ball = length(p - vec3(0, 0, 3)) - 1;
  let wall = 5 - p.z + 0.1 * sin(p.x);
  if ball < wall { return Hit(ball, 1, ball < 0); }
  return Hit(wall, 2, false);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) gid: vec3u) {
  let uv = vec2f(f32(gid.x % 8), f32(gid.x / 8)) / 8 - .5;
  let ray = normalize(vec3(uv, 1.));
  var t = 0f;
  var hit: Hit;
  for (var step = 0; step < 12; step += 1) {
    hit = scene(ray * t);
    t += hit.distance;
  }
  let colour = mix(vec3(0.2, 0.4, 0.9), vec3(1.0), exp(-t * t * 0.05)) * f32(hit.material);
  for (var c = 0u; c < 3; c++) { image[gid.x * 3 + c] = pow(colour[c], 1 / 2.2); }
}
