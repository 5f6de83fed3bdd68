// Each buffer starts with its own rows and columns.
struct Matrix {
  shape : vec2<f32>,
  cells : array<f32>,
}

@group(0) @binding(0) var<storage, read> a : Matrix;
@group(0) @binding(1) var<storage, read> b : Matrix;
@group(0) @binding(2) var<storage, read_write> product : Matrix;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id : vec3<u32>) {
  if (id.x >= u32(a.shape.x) || id.y >= u32(b.shape.y)) {
    return;
  }
  product.shape = vec2(a.shape.x, b.shape.y);
  let at = id.y + id.x * u32(b.shape.y);
  for (var k = 0u; k < u32(a.shape.y); k = k + 1u) {
    product.cells[at] += a.cells[k + id.x * u32(a.shape.y)] * b.cells[id.y + k * u32(b.shape.y)];
  }
}
