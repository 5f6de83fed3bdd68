// A damped membrane on a spring bed, with a fixed rim.
const SIDE = 48;

struct Cell {
  height: f32,
  velocity: f32,
}

@group(0) @binding(0) var<uniform> damping: f32;
@group(0) @binding(1) var<storage, read> before: array<Cell>;
@group(0) @binding(2) var<storage, read_write> after: array<Cell>;

fn height_at(place: vec2i) -> f32 {
  if (any(place < vec2i(0)) || any(place >= vec2i(SIDE))) {
    return 0.0;
  }
  return before[place.y * SIDE + place.x].height;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let place = vec2i(i32(id.x) % SIDE, i32(id.x) / SIDE);
  let cell = before[id.x];
  let around = height_at(place + vec2i(1, 0)) + height_at(place - vec2i(1, 0))
    + height_at(place + vec2i(0, 1)) + height_at(place - vec2i(0, 1));
  let force = 0.2 * (around - 4.0 * cell.height) - 0.02 * cell.height;
  let velocity = (cell.velocity + force) * (1.0 - damping);
  after[id.x] = Cell(cell.height + velocity, velocity);
}
