import { seededRandom } from '@isobit/engine';
import { lower } from '@isobit/ir';
import { expect, test } from 'vitest';
import { fromWgsl, WgslError } from '../src/index.ts';
import { LANGUAGE, shaderOf } from './language.ts';
import { sourceOf, WILD } from './wild.ts';

const ROUNDS = Number(process.env.ISOBIT_ROUNDS ?? 1000);

const withBody = (body, declarations = '') => `${declarations}
@group(0) @binding(0) var<storage, read_write> out: array<f32>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
${body}
}`;

function failureOf(source) {
  try {
    fromWgsl(source, { file: 'a.wgsl' });
  } catch (error) {
    return error;
  }
}

// The mark ▶ stands where the error must point.
test.each([
  [
    withBody(
      'let texel = ▶textureLoad(t, id.xy);',
      '@group(0) @binding(1) var t: texture_2d<f32>;',
    ),
    /texture/,
  ],
  [withBody('out[0] = ▶dpdx(1.0);'), /dpdx/],
  [withBody('out[0] = ▶missing;'), /missing/],
  [withBody('▶out[0] = id.x;'), /f32.*u32|u32.*f32/],
  [withBody('let a = 1; ▶a = 2;'), /assign|change/],
  [withBody('out[0] = 1 ▶out[1] = 2;'), /';'/],
  [withBody('let n = ▶5000000000u;'), /u32/],
  [withBody('let n = id.x ▶+ 1.5;'), /u32/],
  [withBody('let v = id.▶w;'), /w/],
  [withBody('▶break;'), /break/],
  [withBody('f();', 'fn f() { ▶f(); }'), /itself|recurs/],
  [withBody('out[0] = K;', '▶override K: f32;'), /K/],
  [withBody('', '▶const_assert 1 > 2;'), /assert/],
  [withBody('▶/* never closed'), /comment/],
  ['▶@vertex fn main() -> @builtin(position) vec4f { return vec4f(); }', /no @compute/],
])('%s', (marked, message) => {
  const lines = marked.slice(0, marked.indexOf('▶')).split('\n');
  const failure = failureOf(marked.replace('▶', ''));
  expect(failure).toBeInstanceOf(WgslError);
  expect(failure.message).toMatch(message);
  expect(failure.message).toContain(`a.wgsl:${lines.length}:${lines.at(-1).length + 1}: `);
});

test.each([
  ['parentheses', withBody(`out[0] = ${'('.repeat(50_000)}1${')'.repeat(50_000)};`)],
  ['blocks', withBody('{'.repeat(50_000) + '}'.repeat(50_000))],
  ['a sum', withBody(`out[0] = out[1]${' + out[1]'.repeat(50_000)};`)],
  ['an array', withBody('var a: array<array<f32, 60000>, 60000>; out[0] = a[id.x][id.x];')],
  [
    'calls that double at each level',
    withBody(
      'f40();',
      `fn f0() { out[0] += 1; }` +
        Array.from({ length: 40 }, (_, k) => `fn f${k + 1}() { f${k}(); f${k}(); }`).join(''),
    ),
  ],
])('a shader with too much of it is refused: %s', (_, source) => {
  expect(failureOf(source)).toBeInstanceOf(WgslError);
});

test('mutated shaders give a kernel or a located error', () => {
  const random = seededRandom(Number(process.env.ISOBIT_SEED ?? 1));
  const pick = (list) => list[Math.floor(random() * list.length)];
  const corpus = [...Object.keys(WILD).map(sourceOf), ...Object.values(LANGUAGE).map(shaderOf)].map(
    (source) => source.replace(/\/\/.*/g, '').match(/[\w.]*\w\s*|\S\s*/g),
  );
  const everything = corpus.flat();
  const kindOf = (token) =>
    token
      .replace(/^[a-z_].*/is, 'a')
      .replace(/^\d.*/s, '0')
      .replace(/^[-+*/%&|^<>].*/s, '+');
  const outcomes = { kernels: 0, errors: 0 };
  for (let round = 0; round < ROUNDS; round++) {
    const tokens = [...pick(corpus)];
    const at = Math.floor(random() * tokens.length);
    const alike = tokens.filter((token) => kindOf(token) === kindOf(tokens[at]));
    tokens.splice(
      at,
      pick([1, 1, 1, 1, 0, 3]),
      ...pick([[], [pick(everything)], [pick(alike)], [pick(alike)]]),
    );
    const source = tokens.join('');
    try {
      lower(fromWgsl(source), { ieee: true, lacks: [] });
      outcomes.kernels++;
    } catch (error) {
      expect(error, `${error.stack}\n${source}`).toBeInstanceOf(WgslError);
      expect(error.line).toBeLessThanOrEqual(source.split('\n').length);
      outcomes.errors++;
    }
  }
  expect(Math.min(outcomes.kernels, outcomes.errors)).toBeGreaterThan(ROUNDS / 15);
});
