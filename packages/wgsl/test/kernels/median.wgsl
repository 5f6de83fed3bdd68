@group(0) @binding(0) var<storage, read> image: array<i32>;
@group(0) @binding(1) var<storage, read_write> filtered: array<i32>;
const WIDTH = 16;

fn order(window: ptr<function, array<i32, 9>>, a: i32, b: i32) {
  if (*window)[a] <= (*window)[b] { return; }
  let held = window[a];
  window[a] = window[b];
  window[b] = held;
}

@compute @workgroup_size(16)
fn main(@builtin(global_invocation_id) gid: vec3u) {
  let x = i32(gid.x) % WIDTH;
  let y = i32(gid.x) / WIDTH;
  var window: array<i32, 9>;
  for (var k = 0; k < 9; k++) {
    window[k] = image[clamp(y + k / 3 - 1, 0, 7) * WIDTH + clamp(x + k % 3 - 1, 0, WIDTH - 1)];
  }
  for (var end = 8; end > 3; end--) {
    for (var k = 0; k < end; k++) { order(&window, k, k + 1); }
  }
  filtered[y * WIDTH + x] = window[4];
}
