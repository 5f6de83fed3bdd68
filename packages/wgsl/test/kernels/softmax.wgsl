@group(0) @binding(0) var<uniform> columns: u32;
@group(0) @binding(1) var<storage, read> logits: array<f32>;
@group(0) @binding(2) var<storage, read_write> odds: array<f32>;

@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) gid: vec3u) {
  let first = gid.x * columns;
  var most = -3.402823e+38;
  for (var c = 0u; c < columns; c++) { most = max(most, logits[first + c]); }
  var sum = 0.0;
  for (var c = 0u; c < columns; c++) { sum += exp(logits[first + c] - most); }
  for (var c = 0u; c < columns; c++) { odds[first + c] = exp(logits[first + c] - most) / sum; }
}
