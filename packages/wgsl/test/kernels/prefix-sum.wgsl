const SIZE: u32 = 32u;

@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: array<u32>;
var<workgroup> temp: array<u32, SIZE * 2>;

@compute @workgroup_size(SIZE)
fn main(@builtin(global_invocation_id) gid: vec3u, @builtin(local_invocation_id) lid: vec3u,
        @builtin(workgroup_id) wid: vec3u) {
  let t = lid.x;
  temp[2u * t] = data[2u * gid.x];
  temp[2u * t + 1u] = data[2u * gid.x + 1u];
  var offset = 1u;
  for (var d = SIZE; d > 0u; d >>= 1u) {
    workgroupBarrier();
    if (t < d) { temp[offset * (2u * t + 2u) - 1u] += temp[offset * (2u * t + 1u) - 1u]; }
    offset *= 2u;
  }
  workgroupBarrier();
  if (t == 0u) {
    totals[wid.x] = temp[2u * SIZE - 1u];
    temp[2u * SIZE - 1u] = 0u;
  }
  for (var d = 1u; d <= SIZE; d *= 2u) {
    offset >>= 1u;
    workgroupBarrier();
    if (t < d) {
      let ai = offset * (2u * t + 1u) - 1u;
      let bi = offset * (2u * t + 2u) - 1u;
      let held = temp[ai];
      temp[ai] = temp[bi];
      temp[bi] += held;
    }
  }
  workgroupBarrier();
  data[2u * gid.x] = temp[2u * t];
  data[2u * gid.x + 1u] = temp[2u * t + 1u];
}
