struct Statistics {
  lowest: atomic<i32>,
  highest: atomic<i32>,
  widest: atomic<u32>,
  total: atomic<i32>,
  seen: atomic<u32>,
  scale: i32,
  odd: array<atomic<u32>>,
}

@group(0) @binding(0) var<storage, read> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> stats: Statistics;

@compute @workgroup_size(50)
fn main(@builtin(global_invocation_id) gid: vec3u) {
  let v = values[gid.x] * stats.scale;
  atomicMin(&stats.lowest, v);
  atomicMax(&stats.highest, v);
  atomicMax(&stats.widest, u32(v));
  atomicSub(&stats.total, v);
  _ = atomicOr(&stats.seen, 1u << (u32(v) % 29));
  atomicXor(&stats.odd[gid.x % arrayLength(&stats.odd)], u32(v));
}
