struct Item { weight: f32, tag: u32, offset: vec2f, extra: vec2i }

@group(0) @binding(0) var<storage, read> items: array<Item>;
@group(0) @binding(1) var<storage, read> places: array<u32>;
@group(0) @binding(2) var<storage, read_write> sorted: array<Item>;

@compute @workgroup_size(20)
fn main(@builtin(global_invocation_id) gid: vec3u) {
  let item = &sorted[places[gid.x]];
  let earlier = item.tag;
  *item = items[gid.x];
  item.tag += earlier;
  item.extra.y = -item.extra.x;
}
