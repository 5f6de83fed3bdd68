const TILE = 16u;

@group(0) @binding(0) var<storage, read> bodies: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> forces: array<vec4f>;
var<workgroup> cache: array<vec4f, TILE>;

@compute @workgroup_size(TILE)
fn main(@builtin(global_invocation_id) gid: vec3u, @builtin(local_invocation_id) lid: vec3u) {
  let me = bodies[gid.x].xyz;
  var force = vec3f();
  for (var first = 0u; first < arrayLength(&bodies); first += TILE) {
    cache[lid.x] = bodies[first + lid.x];
    workgroupBarrier();
    for (var k = 0u; k < TILE; k++) {
      let d = cache[k].xyz - me;
      force += cache[k].w * d / pow(dot(d, d) + 0.1, 1.5);
    }
    workgroupBarrier();
  }
  forces[gid.x] = vec4f(force, 0);
}
