/** Shaders at the edges of what is valid, with the constants for their pipelines. */
const OUT = '@group(0) @binding(0) var<storage, read_write> out: array<u32>;';
const main = (body, size = 1) => `${OUT} @compute @workgroup_size(${size}) fn main() { ${body} }`;

export const EDGE_SHADERS = [
  [''],
  [main('')],
  [`${main('')} fn uncalled() -> u32 { return nothing; }`],
  [main('return; out[0] = nothing;')],
  [main('let out = 1; { var a = out; } for (var a = 0; a < out; a++) { let b = a; }')],
  [main('loop { let a = 1; continuing { break if a > 0; } }')],
  [main('{ let a = 1; } out[0] = a;')],
  [main('out[0] = u32(1h);')],
  [main('let a: vec2<f16> = vec2(1);')],
  [`enable f16; ${main('out[0] = u32(1h);')}`],
  [`alias f16 = f32; ${main('out[0] = u32(f16(1));')}`],
  [main('out[0] = subgroupAdd(1u);')],
  [`enable subgroups; ${main('out[0] = subgroupAdd(1u);')}`],
  [`fn subgroupAdd(a: u32) -> u32 { return a; } ${main('out[0] = subgroupAdd(1u);')}`],
  [`requires pointer_composite_access; diagnostic(off, derivative_uniformity); ${main('')}`],
  [
    `${main('out[0] = 1;')}
    @group(0) @binding(0) var image: texture_2d<f32>;
    @group(0) @binding(1) var modes: sampler;
    struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat, either) id: u32 }
    @vertex fn corner(@builtin(vertex_index) k: u32) -> Corner { return Corner(vec4f(), k); }
    @fragment fn colour(given: Corner) -> @location(0) vec4f {
      if (dpdx(given.at.x) > 1) { discard; }
      return textureSample(image, modes, given.at.xy);
    }`,
  ],
  [`${main('')} @vertex fn corner() -> @builtin(position) vec4f { return vec4f(nothing); }`],
  [`${OUT} @compute fn main() {}`],
  [main('', 0)],
  [main('', 257)],
  [main('', '1, 1, 65')],
  [`override n = 0; ${main('', 'n')}`],
  [`override n = 0; ${main('', 'n')}`, { n: 4 }],
  [`override n: u32; ${main('out[0] = 8 / (n - 1);')}`, { n: 3 }],
  [`override n: u32; ${main('')}`],
  [`override n: u32; override m = n + 1; ${main('out[0] = m;')}`],
  [`override n: u32; override m = n + 1; ${main('out[0] = m;')}`, { n: 1 }],
  [`override n: u32; override m = n + 1; ${main('out[0] = m;')}`, { m: 1 }],
  [`override n: u32; override m = 8 / (n - 1); ${main('out[0] = m;')}`, { n: 3 }],
  [`override n: u32; override m = n - 2; ${main('out[0] = m;')}`, { n: 3 }],
  [
    `override n = 8u; override m = n - 2; var<workgroup> a: array<u32, m>; ${main('out[0] = a[1];')}`,
  ],
  [`override n: u32; ${main('out[0] = n;')}`, { n: -1 }],
  [`override n: u32; ${main('out[0] = n;')}`, { n: 1.5 }],
  [`override x: f32; ${main('out[0] = u32(x);')}`, { x: 1e39 }],
  [`override on: bool; ${main('out[0] = u32(on);')}`, { on: 2 }],
  [`@id(1) override a = 1; @id(1) override b = 1; ${main('')}`],
  [`var<workgroup> a: array<u32, 4096>; ${main('out[0] = a[0];')}`],
  [`var<workgroup> a: array<u32, 4097>; ${main('out[0] = a[0];')}`],
  [`var<workgroup> a: array<u32, 4097>; ${main('')}`],
  [`override n = 1; var<workgroup> a: array<vec4u, n>; ${main('out[0] = a[0].x;')}`, { n: 1025 }],
  [`struct Unused { a: Nothing } ${main('')}`],
  [`@group(0) @binding(1) var<uniform> unused: Nothing; ${main('')}`],
  [`var<uniform> loose: u32; ${main('out[0] = loose;')}`],
  [`var<immediate> given: u32; ${main('out[0] = given;')}`],
  [`@group(0) @binding(1000) var<uniform> far: u32; ${main('out[0] = far;')}`],
  [`@group(0) @binding(1) var t: texture_storage_2d<rgba8unorm, read_write>; ${main('_ = t;')}`],
  [`@group(0) @binding(1) var t: texture_storage_2d<bgra8unorm, write>; ${main('_ = t;')}`],
  [`@group(0) @binding(1) var t: texture_storage_2d<r16unorm, write>; ${main('_ = t;')}`],
  ...[
    ['texture_2d<u32>', 'sampler', 'textureGather(0, t, s, vec2f()).x'],
    ['texture_depth_2d', 'sampler', 'textureGather(t, s, vec2f()).x'],
    ['texture_depth_2d', 'sampler_comparison', 'textureSampleCompareLevel(t, s, vec2f(), 0)'],
    ['texture_external', 'sampler', 'textureSampleBaseClampToEdge(t, s, vec2f()).x'],
  ].map(([texture, sampler, call]) => [
    `@group(0) @binding(1) var t: ${texture}; @group(0) @binding(2) var s: ${sampler};
    ${main(`out[0] = u32(${call});`)}`,
  ]),
];

/** Whether the module is valid, and then whether a pipeline of it is. */
export async function verdictOn(device, [code, constants]) {
  device.pushErrorScope('validation');
  const module = device.createShaderModule({ code });
  if (await device.popErrorScope()) return 'an invalid module';
  return device.createComputePipelineAsync({ layout: 'auto', compute: { module, constants } }).then(
    () => 'valid',
    ({ reason }) => `a pipeline error: ${reason}`,
  );
}
