struct Camera { view: mat4x4<f32>, normals: mat3x3f, shear: mat2x2f }
struct Vertex { position: vec3f, bone: u32, normal: vec3f }

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<storage> bones: array<mat4x3f>;
@group(0) @binding(2) var<storage> vertices: array<Vertex>;
@group(0) @binding(3) var<storage, read_write> results: array<mat3x4f>;

fn turn(angle: f32) -> mat2x2f { return mat2x2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

@compute @workgroup_size(16)
fn main(@builtin(global_invocation_id) gid: vec3u) {
  let v = vertices[gid.x];
  let bone = bones[v.bone % 4] * 0.75 + 0.25 * bones[0];
  var m = transpose(camera.normals) * mat3x3f(bone[0], bone[1], bone[2]);
  m[v.bone % 3][gid.x % 3] = determinant(camera.view);
  let flat = v.normal.xz * (turn(v.position.x) * camera.shear - camera.shear);
  results[gid.x] = mat3x4f(
    camera.view * vec4(bone * vec4(v.position, 1), 1),
    vec4(cross(m * v.normal, v.position), determinant(m)),
    vec4(flat, camera.view[gid.x % 4].zw),
  );
}
