import { createTexture, seededRandom } from '@isobit/engine';
import { TEXTURE_FORMATS } from '@isobit/ir';
import { expect, test } from 'vitest';
import { isDeep, onEachBackendIfDeep } from '../../../test/engines.ts';
import { fromWgsl } from '../src/index.ts';
import { onEngine, sizeAt, texturesOnDawn } from './textures-on-dawn.ts';

const onDawn = texturesOnDawn(['bgra8unorm-storage', 'float32-filterable']);
const random = seededRandom(17);
const randomBytes = (length) => new Uint8Array(length).map(() => 256 * random());
const floats = (length, low, high) =>
  new Float32Array(length).map(() => low + (high - low) * random());
const volumeOf = (size) => size[0] * size[1] * size[2];

/** Infinities and NaN must be equal, and anything else within `tolerance` of its size or of 1. */
function expectClose(actual, expected, tolerance) {
  const far = [...actual].flatMap((value, at) => {
    const bound = tolerance * Math.max(Math.abs(expected[at]), 1);
    const isClose = Math.abs(value - expected[at]) <= bound && bound < Infinity;
    return isClose || Object.is(value, expected[at]) ? [] : `[${at}] ${value}, not ${expected[at]}`;
  });
  expect([actual.length, far.length, far.slice(0, 5)]).toEqual([expected.length, 0, []]);
}

function textureOf(format, dimension, size, levelCount, texels) {
  const levels = Array.from({ length: levelCount }, (_, level) =>
    texels(volumeOf(sizeAt({ size, dimension }, level))),
  );
  return { format, dimension, size, levels };
}

const colours = (dimension, size, levels) =>
  textureOf('rgba32float', dimension, size, levels, (count) => floats(4 * count, 0, 1));
const depths = (dimension, size, levels) =>
  textureOf('depth16unorm', dimension, size, levels, (count) => randomBytes(2 * count));

const typeOf = (dimension, kind = '') => `texture_${kind}${dimension.replace('-', '_')}`;
/** Normalised shorts need a feature that the software drivers lack. */
const FORMATS = Object.values(TEXTURE_FORMATS).filter(({ name }) => !/^[rgba]+16.norm/.test(name));
const STORED = FORMATS.filter(
  ({ name, coreStorage }) => coreStorage !== 'none' || name === 'bgra8unorm',
);
const LINEAR = { magFilter: 'linear', minFilter: 'linear', mipmapFilter: 'linear' };
const SAMPLERS = [
  {},
  { ...LINEAR, addressModeU: 'repeat', addressModeV: 'mirror-repeat' },
  { addressModeU: 'mirror-repeat', addressModeV: 'repeat', addressModeW: 'mirror-repeat' },
  { magFilter: 'linear', addressModeW: 'repeat', mipmapFilter: 'linear' },
  { minFilter: 'linear', addressModeU: 'mirror-repeat', lodMinClamp: 0.75, lodMaxClamp: 1.25 },
];
/** Each with its size, its levels, and its arguments: a place and a layer, an offset, and gradients. */
const LAYER = 'i32(b.y * 2)';
const SHAPES = [
  ['1d', [7, 1, 1], 1, 'a.x'],
  ['2d', [7, 5, 1], 3, 'a.xy', 'vec2(-8, 7)'],
  ['2d-array', [6, 9, 3], 4, `a.xy, ${LAYER}`, 'vec2(3, -2)'],
  ['3d', [5, 4, 6], 3, 'a.xyz', 'vec3(1, -5, 7)'],
  ['cube', [4, 4, 6], 3, 'a.xyz - 0.5'],
  ['cube-array', [5, 5, 12], 2, `a.xyz - 0.5, ${LAYER}`],
];
/** A 2D texture meets every sampler, and the others take turns. */
const samplersFor = (shape) =>
  SAMPLERS.filter((_, k) => isDeep || shape === 1 || k === [2, 0, 4, 1, 1, 3][shape]);
/** A driver need keep only 8 bits of each weight. */
const FILTERED = 3 / 256;
const places = () => floats(8 * 200, -1.5, 2.5);

onEachBackendIfDeep('textures, beside Dawn,', (setup) => {
  async function expectDawns(trial, tolerance) {
    const [ours, theirs] = [await onEngine(setup.engine, trial), await onDawn(trial)];
    expectClose(ours.out, theirs.out, tolerance);
  }

  test.each(FORMATS)('$name loads', ({ name, bytes, scalar, aspect, isSrgb }) => {
    const isDrawn = aspect === 'depth' && bytes === 4;
    const texels = (count) =>
      isDrawn ? new Float32Array(count).fill(0.375) : randomBytes(count * bytes);
    const load = 'textureLoad(t, vec2(i % 16, i / 16), 0)';
    // Integers go by halves, which floats hold exactly.
    const halves = scalar === 'f32' ? [load] : [`${load} >> vec4(16)`, `${load} & vec4(0xffff)`];
    return expectDawns(
      {
        ...textureOf(name, '2d', [16, 16, 1], 1, texels),
        type: aspect === 'depth' ? 'texture_depth_2d' : `texture_2d<${scalar}>`,
        expressions: aspect === 'stencil' ? [`f32(${load}.x)`] : halves,
        given: new Float32Array(8 * 256),
      },
      isSrgb ? 0.002 : scalar === 'f32' ? 2e-7 : 0,
    );
  });

  test.each(STORED)('$name stores', async ({ name, bytes, bits, scalar, encoding }) => {
    const most =
      scalar === 'f32' ? (encoding.endsWith('norm') ? 1.2 : 300) : 2 ** (bits.at(-1) - 1);
    const trial = {
      ...textureOf(name, '2d', [16, 8, 1], 1, (count) => new Uint8Array(count * bytes)),
      type: `texture_storage_2d<${name}, write>`,
      body: `textureStore(t, vec2(i % 16, i / 16), vec4<${scalar}>(a));`,
      given: floats(8 * 128, -most, most),
    };
    const results = [await onEngine(setup.engine, trial), await onDawn(trial)];
    const [ours, theirs] = await Promise.all(
      results.map(({ bytes: data }) =>
        createTexture(setup.engine, { format: name, size: trial.size, data }).readValues(),
      ),
    );
    // A driver may round a half float either way.
    expectClose(ours, theirs, name === 'rgba16float' ? 2 ** -10 : 0);
  });

  test.each(SHAPES.flatMap((shape, k) => samplersFor(k).map((modes) => [shape[0], modes, shape])))(
    '%s samples with %j',
    (dimension, modes, [, size, levels, place, offset]) => {
      const sample = `textureSampleLevel(t, s, ${place}, b.x * 1.3`;
      const expressions = [`${sample})`, ...(offset ? [`${sample}, ${offset})`] : [])];
      const type = `${typeOf(dimension)}<f32>`;
      const trial = { ...colours(dimension, size, levels), type, modes, expressions };
      return expectDawns({ ...trial, given: places() }, FILTERED);
    },
  );

  const FLAT = SHAPES.filter(([dimension]) => !/^[13]d/.test(dimension));

  test.each(FLAT)('%s gathers', (dimension, size, levels, place, offset) => {
    const expressions = [0, 3].map(
      (channel) =>
        `textureGather(${channel}, t, s, ${place}${offset && channel ? `, ${offset}` : ''})`,
    );
    const trial = { ...colours(dimension, size, levels), type: `${typeOf(dimension)}<f32>` };
    return expectDawns({ ...trial, modes: SAMPLERS[1], expressions, given: places() }, 1e-6);
  });

  test('integers are gathered', () =>
    expectDawns(
      {
        ...textureOf('rg8sint', '2d', [5, 3, 1], 1, (count) => randomBytes(2 * count)),
        type: 'texture_2d<i32>',
        modes: SAMPLERS[2],
        expressions: [1, 2, 3].map((channel) => `textureGather(${channel}, t, s, a.xy)`),
        given: places(),
      },
      0,
    ));

  test.each([
    ...FLAT.map((shape) => [shape[0], 'less', shape]),
    ...['never', 'equal', 'less-equal', 'greater', 'not-equal', 'greater-equal', 'always'].map(
      (compare) => ['2d', compare, FLAT[0]],
    ),
  ])('%s depths compare as %s', (dimension, compare, [, size, , place, offset]) => {
    const rest = `${place}, b.z / 2${offset ? `, ${offset}` : ''}`;
    const trial = depths(dimension, size, 1);
    // A reference is clamped to 0 and 1, so these are sometimes equal to it.
    trial.levels[0].fill(0, 0, 16).fill(255, 16, 32);
    return expectDawns(
      {
        ...trial,
        type: typeOf(dimension, 'depth_'),
        sampler: 'sampler_comparison',
        modes: { ...LINEAR, compare },
        expressions: [
          `textureSampleCompareLevel(t, s, ${rest})`,
          `textureGatherCompare(t, s, ${rest})`,
        ],
        given: places(),
      },
      FILTERED,
    );
  });

  test.each([
    ['2d', [16, 8, 1], 'a.xy, vec2(b.x / 4, 0), vec2(0, b.y / 4), vec2(1, 2)'],
    ['3d', [8, 8, 16], 'a.xyz, vec3(0, 0, b.x / 4), vec3(b.y / 4, 0, 0)'],
    ['cube', [8, 8, 6], 'vec3(a.xy / 4, -2), vec3(b.x, 0, 0), vec3(0, b.y, 0)'],
  ])('gradients choose the level of a %s texture', (dimension, size, rest) =>
    expectDawns(
      {
        ...colours(dimension, size, 4),
        type: `${typeOf(dimension)}<f32>`,
        modes: LINEAR,
        expressions: [`textureSampleGrad(t, s, ${rest})`],
        given: places(),
      },
      // A driver's logarithm may be rough.
      0.05,
    ),
  );

  test('a view has its own levels, layers and format', () =>
    expectDawns(
      {
        ...textureOf('rgba8unorm', '2d-array', [12, 10, 5], 4, (count) => randomBytes(4 * count)),
        view: { format: 'rgba8unorm-srgb', baseMipLevel: 1, mipLevelCount: 2, baseArrayLayer: 2 },
        type: 'texture_2d_array<f32>',
        modes: LINEAR,
        expressions: [
          'vec4(textureDimensions(t, i % 2), textureNumLevels(t), textureNumLayers(t))',
          'textureLoad(t, vec2(i % 3, i / 3 % 2), i % 3, i / 6 % 2)',
          `textureSampleLevel(t, s, a.xy, ${LAYER}, b.x)`,
        ],
        given: places(),
      },
      FILTERED,
    ));

  test('the base level is sampled with no wrapping', async () => {
    const trial = {
      ...colours('2d', [7, 5, 1], 2),
      type: 'texture_2d<f32>',
      modes: SAMPLERS[1],
      given: places(),
    };
    const ours = await onEngine(setup.engine, {
      ...trial,
      expressions: ['textureSampleBaseClampToEdge(t, s, a.xy)'],
    });
    // A constant level ends the process on lavapipe, so Dawn gets the function's definition.
    const inner = 'clamp(a.xy, 0.5 / vec2f(7, 5), 1 - 0.5 / vec2f(7, 5))';
    const theirs = await onDawn({
      ...trial,
      expressions: [`textureSampleLevel(t, s, ${inner}, min(b.x, 0))`],
    });
    expectClose(ours.out, theirs.out, FILTERED);
  });
});

test('a shader lists the textures and samplers that it uses, through parameters too', () => {
  const { bindings, textures, samplers, hazards } = fromWgsl(`
    alias Sky = texture_cube<f32>;
    @group(1) @binding(2) var sky: Sky;
    @group(1) @binding(3) var soft: sampler;
    @group(1) @binding(4) var spare: texture_depth_2d;
    @group(0) @binding(0) var cells: texture_storage_3d<r32float, read_write>;
    fn look(at: Sky, modes: sampler, to: vec3f) -> vec4f { return textureSampleLevel(at, modes, to, 0); }
    @compute @workgroup_size(4, 4, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
      textureStore(cells, id, textureLoad(cells, id) + look(sky, soft, vec3f(id)));
    }`);
  expect([bindings, hazards]).toEqual([[], []]);
  expect(samplers).toMatchObject([{ name: 'soft', group: 1, binding: 3, isComparison: false }]);
  expect(textures).toMatchObject([
    { name: 'sky', binding: 2, dimension: 'cube', sampleType: 'f32', samplers: ['soft'] },
    { name: 'cells', kind: 'storage', format: 'r32float', access: 'read_write', samplers: [] },
  ]);
});

test.each([
  [
    'texture_2d<f32>',
    'textureSample(t, s, vec2f())',
    /for fragment shaders: use textureSampleLevel/,
  ],
  ['texture_2d<u32>', 'textureSampleLevel(t, s, vec2f(), 0)', /holds integers/],
  ['texture_2d<f32>', 'textureSampleLevel(t, s, vec2f(), 0, vec2(8, 0))', /from -8 to 7/],
  ['texture_2d<f32>', 'textureGather(0, t, s, vec2f(), vec2i(id.xy))', /must be a constant/],
  ['texture_2d<f32>', 'textureGather(4, t, s, vec2f())', /0, 1, 2 or 3/],
  ['texture_2d<f32>', 'textureLoad(t, vec2f(), 0)', /textureLoad/],
  ['texture_cube<f32>', 'textureLoad(t, id.xy, 0)', /textureLoad/],
  ['texture_depth_2d', 'textureSampleCompareLevel(t, s, vec2f(), 0)', /textureSampleCompareLevel/],
  ['texture_storage_2d<r32float, write>', 'textureLoad(t, id.xy)', /access write/],
  ['texture_storage_2d<rgb8, write>', 'textureDimensions(t)', /texel format/],
  ['texture_multisampled_2d<f32>', 'textureDimensions(t)', /resolve it first/],
  ['texture_2d<f32>', 't + 1', /texture_2d<f32>/],
])('with a %s, %s is refused', (type, call, message) => {
  const source = `@group(0) @binding(0) var t: ${type}; @group(0) @binding(1) var s: sampler;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { let x = ${call}; }`;
  expect(() => fromWgsl(source)).toThrow(message);
  expect(() => fromWgsl(source)).toThrow(/^wgsl:\d:\d+: /);
});
