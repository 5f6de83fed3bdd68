/** Shaders of integers with no race, on which any two implementations agree. */
const buffer = (type, least) => ({ buffer: { type }, least });

/** Every invocation of a grid has its own `i`. */
const MAIN = `
  @compute @workgroup_size(side) fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) local: u32,
  ) {
    let i = ((group.z * groups.y + group.y) * groups.x + group.x) * side + local;`;

/** `slots` are by group and then binding. `least` is the size of a buffer's type. */
export const SHADERS = [
  {
    slots: [[buffer('uniform', 32), buffer('read-only-storage', 4), buffer('storage', 4)]],
    code: `
      override side = 8u;
      @id(7) override gain: i32;
      struct Params { a: u32, b: vec3u }
      @group(0) @binding(0) var<uniform> params: Params;
      @group(0) @binding(1) var<storage> x: array<u32>;
      @group(0) @binding(2) var<storage, read_write> y: array<u32>;
      @group(0) @binding(3) var<storage> unused: array<u32>;
      ${MAIN}
        if (i < arrayLength(&y)) {
          y[i] = y[i] * u32(gain) + x[i % arrayLength(&x)] + params.a + params.b[i % 3] + groups.y;
        }
      }`,
    constants: { 7: -3 },
  },
  {
    slots: [[buffer('storage', 32)], [], [buffer('storage', 4), buffer('uniform', 4)]],
    code: `
      override side = 8u;
      struct Headed { head: u32, rest: array<vec3u> }
      @group(0) @binding(0) var<storage, read_write> a: Headed;
      @group(2) @binding(0) var<storage, read_write> b: array<u32>;
      @group(2) @binding(1) var<uniform> neverRead: u32;
      var<workgroup> tile: array<u32, side>;
      fn named() { let a = 1; if (false) { _ = neverRead; } }
      ${MAIN}
        named();
        if (i < arrayLength(&b)) { tile[local] = b[i]; }
        workgroupBarrier();
        if (i < arrayLength(&b)) { b[i] = tile[side - 1 - local] + a.head; }
        if (i < arrayLength(&a.rest)) { a.rest[i].y += arrayLength(&a.rest) + tile[0]; }
      }`,
  },
  {
    slots: [[buffer('storage', 16), buffer('read-only-storage', 64)]],
    code: `
      override side = 8u;
      @group(0) @binding(0) var<storage, read_write> bins: array<atomic<u32>, 4>;
      @group(0) @binding(1) var<storage> x: array<vec4u, 4>;
      ${MAIN}
        atomicAdd(&bins[x[i % 4].x % 4], x[i % 4].w + i);
      }
      @compute @workgroup_size(1) fn other() {}`,
    entryPoint: 'main',
  },
  {
    slots: [[{ ...buffer('storage', 32), pool: 'counts' }, buffer('uniform', 4)]],
    code: `
      override side = 8u;
      @group(0) @binding(0) var<storage, read_write> counts: array<u32, 8>;
      @group(0) @binding(1) var<uniform> seed: u32;
      ${MAIN}
        if (i < 8) { counts[i] = 1 + (seed >> i) % 3; }
      }`,
  },
  {
    slots: [
      [
        { texture: { sampleType: 'uint', viewDimension: '2d-array' }, format: 'r32uint' },
        { storageTexture: { format: 'r32uint', access: 'read-write' } },
        { storageTexture: { format: 'rgba8uint' } },
      ],
    ],
    code: `
      override side = 8u;
      @group(0) @binding(0) var layers: texture_2d_array<u32>;
      @group(0) @binding(1) var sums: texture_storage_2d<r32uint, read_write>;
      @group(0) @binding(2) var bytes: texture_storage_2d<rgba8uint, write>;
      ${MAIN}
        let at = vec2u(i % 4, i / 4);
        let word = textureLoad(layers, at % textureDimensions(layers), i % textureNumLayers(layers), 0).x;
        if (all(at < textureDimensions(sums))) { textureStore(sums, at, textureLoad(sums, at) + word + 1); }
        if (all(at < textureDimensions(bytes))) { textureStore(bytes, at, unpack4xU8(word + i)); }
      }`,
  },
  {
    slots: [[{ texture: {}, format: 'rgba8unorm' }, { sampler: {} }, buffer('storage', 4)]],
    code: `
      override side = 8u;
      @group(0) @binding(0) var image: texture_2d<f32>;
      @group(0) @binding(1) var wrapping: sampler;
      @group(0) @binding(2) var<storage, read_write> out: array<u32>;
      fn centre(t: texture_2d<f32>, s: sampler, at: vec2u) -> vec4f {
        return textureSampleLevel(t, s, (vec2f(at) + 0.5) / vec2f(textureDimensions(t)), 0);
      }
      ${MAIN}
        let texel = vec4u(255 * centre(image, wrapping, vec2u(i % 7, i / 7)) + 0.5);
        if (i < arrayLength(&out)) { out[i] = dot(texel, vec4u(1, 0x100, 0x10000, 0x1000000)); }
      }`,
  },
];

/** Ways to spoil any of them. */
export const MISTAKES = [
  (code) => code.replace('let i =', 'let i: f32 ='),
  (code) => code.replace('groups.x', 'nothing'),
  (code) => code.replace('@binding(1)', '@binding(0)').replace('@group(2)', '@group(0)'),
  (code) => code.replace('@group(0)', '@group(4)'),
  (code) => code.replace('@group(0)', ''),
  (code) => code.replace('@workgroup_size(side)', '@workgroup_size(side, 2048)'),
  (code) => `${code} const_assert 1 > 2;`,
  (code) => `${code} }`,
  (code) => `enable clip_distances; ${code}`,
  (code) => `requires nothing; ${code}`,
];
