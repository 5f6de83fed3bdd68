struct Sizes { M: u32, N: u32, K: u32 }
const T = 4;

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage, read> A: array<f32>;
@group(0) @binding(2) var<storage, read> B: array<f32>;
@group(0) @binding(3) var<storage, read_write> C: array<f32>;
var<workgroup> tileA: array<array<f32, T>, T>;
var<workgroup> tileB: array<array<f32, T>, T>;

@compute @workgroup_size(T, T, 1)
fn main(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let row = block.y * T + local.y;
  let col = block.x * T + local.x;
  var sum = 0.0;
  for (var t = 0u; t < (sizes.K + T - 1) / T; t++) {
    let ka = t * T + local.x;
    let kb = t * T + local.y;
    tileA[local.y][local.x] = select(0.0, A[row * sizes.K + ka], row < sizes.M && ka < sizes.K);
    tileB[local.y][local.x] = select(0.0, B[kb * sizes.N + col], kb < sizes.K && col < sizes.N);
    workgroupBarrier();
    for (var k = 0; k < T; k++) { sum = fma(tileA[local.y][k], tileB[k][local.x], sum); }
    workgroupBarrier();
  }
  if (row < sizes.M && col < sizes.N) { C[row * sizes.N + col] = sum; }
}
