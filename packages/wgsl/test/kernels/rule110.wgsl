override RULE: u32 = 110;
@id(7) override GROUP = 32;

@group(0) @binding(0) var<storage, read> row: array<u32>;
@group(0) @binding(1) var<storage, read_write> next: array<u32>;

@compute @workgroup_size(GROUP * 2)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) member: u32) {
  let i = group.x * u32(GROUP * 2) + member;
  let words = arrayLength(&row);
  if i >= words { return; }
  let here = row[i];
  let left = (here << 1) | (row[(i + words - 1) % words] >> 31);
  let right = (here >> 1) | (row[(i + 1) % words] << 31);
  var cells = 0u;
  for (var bit = 0u; bit < 32u; bit++) {
    let pattern = extractBits(left, bit, 1) * 4 + extractBits(here, bit, 1) * 2 + extractBits(right, bit, 1);
    cells |= ((RULE >> pattern) & 1) << bit;
  }
  next[i] = cells;
}
