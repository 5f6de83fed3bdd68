/** Shaders that move elements between pages and a texture. Sizes come from the bindings. */
import type { TextureShape } from '@isobit/ir';

export const IMPORT_WORKGROUP = 64;

/** Fills the page that starts at word `first`, one word to an invocation. */
export function importShader(scalar: TextureShape['scalar'], lanes: number, first: number): string {
  return `@group(0) @binding(0) var source: texture_2d<${scalar}>;
@group(0) @binding(1) var<storage, read_write> page: array<u32>;

@compute @workgroup_size(${IMPORT_WORKGROUP})
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
  let place = id.y * grid.x * ${IMPORT_WORKGROUP}u + id.x;
  if (place >= arrayLength(&page)) { return; }
  let word = ${first}u + place;
  let element = word / ${lanes}u;
  let width = textureDimensions(source).x;
  let texel = textureLoad(source, vec2u(element % width, element / width), 0);
  page[place] = bitcast<u32>(texel[word % ${lanes}u]);
}
`;
}

/** Covers a texture, whose width is given as the number of the one instance drawn. */
export function exportShader(
  scalar: TextureShape['scalar'],
  lanes: number,
  pageCount: number,
  pageWords: number,
): string {
  const pages = Array.from({ length: pageCount }, (_, page) => page);
  const last = pageCount - 1;
  const channels = [0, 1, 2, 3].map((lane) =>
    lane < lanes ? `bitcast<${scalar}>(word_at(first + ${lane}u))` : Number(lane === 3),
  );
  const declarations = pages.map(
    (page) => `@group(0) @binding(${page}) var<storage> page${page}: array<u32>;`,
  );
  const lookups = pages
    .slice(1)
    .toReversed()
    .map((page) => {
      const start = `${page * pageWords}u`;
      return `  if (word >= ${start}) { return page${page}[word - ${start}]; }\n`;
    });
  return `${declarations.join('\n')}

struct Place {
  @builtin(position) position: vec4f,
  @location(0) @interpolate(flat, either) width: u32,
}

fn word_at(word: u32) -> u32 {
${lookups.join('')}  return page0[word];
}

@vertex
fn cover(@builtin(vertex_index) corner: u32, @builtin(instance_index) width: u32) -> Place {
  return Place(vec4f(select(-1.0, 3.0, corner == 1u), select(-1.0, 3.0, corner == 2u), 0, 1), width);
}

@fragment
fn main(place: Place) -> @location(0) vec4<${scalar}> {
  let first = (u32(place.position.y) * place.width + u32(place.position.x)) * ${lanes}u;
  if (first >= ${last * pageWords}u + arrayLength(&page${last})) { discard; }
  return vec4<${scalar}>(${channels.join(', ')});
}
`;
}
