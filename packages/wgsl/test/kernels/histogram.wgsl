@group(0) @binding(0) var<storage, read> pixels: array<u32>;
@group(0) @binding(1) var<storage, read_write> bins: array<array<atomic<u32>, 4>, 16>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) gid: vec3u) {
  if gid.x >= arrayLength(&pixels) { return; }
  let channels = unpack4xU8(pixels[gid.x]);
  for (var c = 0; c < 4; c++) { atomicAdd(&bins[channels[c] >> 4][c], 1u); }
}
