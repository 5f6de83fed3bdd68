struct Particle {
  position: vec3f,
  life: f32,
  colour: vec4f,
  @align(16) velocity: vec3f,
  @size(8) bounces: u32,
}
struct Well { centre: vec3f, strength: f32 }
struct World { gravity: vec3f, dt: f32, wells: array<Well, 2>, wellCount: u32 }

@group(0) @binding(0) var<uniform> world: World;
@group(1) @binding(0) var<storage, read_write> particles: array<Particle>;

fn bounce(p: ptr<function, Particle>) {
  if ((*p).position.y >= 0.2) { return; }
  (*p).velocity = reflect((*p).velocity, vec3f(0, 1, 0)) * 0.8;
  p.bounces++;
}

@compute @workgroup_size(64)
fn simulate(@builtin(global_invocation_id) gid: vec3u) {
  if (gid.x >= arrayLength(&particles)) { return; }
  var p = particles[gid.x];
  var acceleration = world.gravity;
  for (var w = 0u; w < world.wellCount; w++) {
    acceleration += normalize(world.wells[w].centre - p.position) * world.wells[w].strength;
  }
  p.velocity += acceleration * world.dt;
  p.position += p.velocity * world.dt;
  bounce(&p);
  p.life -= world.dt;
  p.colour.a = smoothstep(0.0, 0.5, p.life);
  particles[gid.x] = p;
}

@group(2) @binding(0) var sprite: texture_2d<f32>;
@group(2) @binding(1) var linear: sampler;

@fragment
fn shade(@location(0) @interpolate(perspective, center) uv: vec2f) -> @location(0) vec4f {
  let colour = textureSample(sprite, linear, uv);
  if colour.a < 0.1 { discard; }
  return colour;
}
