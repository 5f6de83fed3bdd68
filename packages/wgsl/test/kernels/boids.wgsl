struct Boid {
  pos : vec2<f32>,
  vel : vec2<f32>,
};
struct Rules {
  dt : f32,
  sight : f32,
  elbow : f32,
  cohesion : f32,
  separation : f32,
  alignment : f32,
};
struct Flock { boids : array<Boid>, };

@binding(0) @group(0) var<uniform> rules : Rules;
@binding(1) @group(0) var<storage, read> now : Flock;
@binding(2) @group(0) var<storage, read_write> soon : Flock;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) GlobalId : vec3<u32>) {
  var me = GlobalId.x;
  if (me >= arrayLength(&now.boids)) { return; }
  var p = now.boids[me].pos;
  var v = now.boids[me].vel;
  var centre = vec2(0.0);
  var heading = vec2(0.0);
  var away = vec2(0.0);
  var seen = 0u;
  for (var i = 0u; i < arrayLength(&now.boids); i++) {
    if (i == me) { continue; }
    let other = now.boids[i];
    let d = distance(other.pos.xy, p);
    if (d < rules.sight) { centre += other.pos; heading += other.vel; seen++; }
    if (d < rules.elbow) { away -= other.pos - p; }
  }
  if (seen > 0) {
    v += (centre / vec2(f32(seen)) - p) * rules.cohesion + heading / f32(seen) * rules.alignment;
  }
  v += away * rules.separation;
  v = normalize(v) * clamp(length(v), 0.0, 0.1);
  p = p + v * rules.dt;
  if (p.x < -1.0) { p.x = 1.0; } else if (p.x > 1.0) { p.x = -1.0; }
  if (abs(p.y) > 1.0) { p.y = -sign(p.y); }
  soon.boids[me].pos = p;
  soon.boids[me].vel = v;
}
