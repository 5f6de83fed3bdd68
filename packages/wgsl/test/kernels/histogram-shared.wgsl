@group(0) @binding(0) var<storage, read> samples: array<f32>;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
var<workgroup> counts: array<atomic<u32>, 16>;

struct Ids {
  @builtin(global_invocation_id) global: vec3u,
  @builtin(local_invocation_index) local: u32,
  @builtin(num_workgroups) groups: vec3u,
}

@compute @workgroup_size(16)
fn main(ids: Ids) {
  atomicStore(&counts[ids.local], 0);
  workgroupBarrier();
  for (var i = ids.global.x; i < arrayLength(&samples); i += ids.groups.x * 16) {
    atomicAdd(&counts[min(u32(samples[i] * 16), 15)], 1);
  }
  workgroupBarrier();
  atomicAdd(&bins[ids.local], atomicLoad(&counts[ids.local]));
}
