struct Stage { k: u32, j: u32 }

@group(0) @binding(0) var<uniform> stage: Stage;
@group(0) @binding(1) var<storage, read_write> keys: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) gid: vec3u) {
  let i = gid.x;
  let partner = i ^ stage.j;
  if (partner <= i) { return; }
  if ((i & stage.k) == 0) == (keys[i] > keys[partner]) {
    let held = keys[i];
    keys[i] = keys[partner];
    keys[partner] = held;
  }
}
