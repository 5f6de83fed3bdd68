@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<f32>;
override threads = 32u;
var<workgroup> partial: array<f32, threads>;

@compute @workgroup_size(threads)
fn main(@builtin(global_invocation_id) gid: vec3u, @builtin(local_invocation_index) lid: u32,
        @builtin(workgroup_id) wid: vec3u) {
  partial[lid] = 0;
  if gid.x < arrayLength(&input) { partial[lid] = input[gid.x]; }
  var stride = threads / 2;
  loop {
    workgroupBarrier();
    if lid < stride { partial[lid] += partial[lid + stride]; }
    continuing {
      stride /= 2;
      break if stride == 0;
    }
  }
  let sum = workgroupUniformLoad(&partial[0]);
  if lid == 1 { output[wid.x] = sum; }
}
