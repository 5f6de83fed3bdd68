// Conway's life on a torus, with the grid's size given as floats.
@group(0) @binding(0) var<uniform> grid: vec2f;
@group(0) @binding(1) var<storage> before: array<u32>;
@group(0) @binding(2) var<storage, read_write> after: array<u32>;

fn indexOf(cell: vec2u) -> u32 {
  return (cell.y % u32(grid.y)) * u32(grid.x) + (cell.x % u32(grid.x));
}

fn alive(x: u32, y: u32) -> u32 { return before[indexOf(vec2(x, y))]; }

@compute @workgroup_size(8, 8)
fn tick(@builtin(global_invocation_id) cell: vec3u) {
  let around = alive(cell.x+1, cell.y+1) + alive(cell.x+1, cell.y) + alive(cell.x+1, cell.y-1) +
               alive(cell.x, cell.y-1) + alive(cell.x-1, cell.y-1) + alive(cell.x-1, cell.y) +
               alive(cell.x-1, cell.y+1) + alive(cell.x, cell.y+1);
  let i = indexOf(cell.xy);
  switch around {
    case 2: { after[i] = before[i]; }
    case 3: { after[i] = 1; }
    default: { after[i] = 0; }
  }
}
