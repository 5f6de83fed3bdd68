import { deserialiseKernel, serialiseKernel } from '@isobit/ir';
import { describe, expect, test } from 'vitest';
import { Dice } from '../../../conformance/src/dice.ts';
import {
  halfFromBits,
  halfToBits,
  nearestHalf as h,
} from '../../../conformance/src/oracles/halves.ts';
import { fromWgsl } from '../../../src/wgsl.ts';
import { onEachBackend, onEachBackendIfDeep, openEngine } from '../../../test/engines.ts';
import { dawn } from './harness.ts';

const shader = (declarations, body, size = 4) => `enable f16;
  ${declarations.replaceAll(/var<(?=storage|uniform)/g, (text, at) => `@group(0) @binding(${at}) ${text}`)}
  @compute @workgroup_size(${size})
  fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let i = id.x;
    ${body}
  }`;

/** Each field is `[byte, kind, value]`. */
function bytesWith(length, fields) {
  const view = new DataView(new ArrayBuffer(length));
  for (const [at, kind, value] of fields) {
    if (kind === 'f16') view.setUint16(at, halfToBits(value), true);
    else view[kind === 'f32' ? 'setFloat32' : 'setUint32'](at, value, true);
  }
  return new Uint8Array(view.buffer);
}

const sum = (...terms) => terms.map(h).reduce((a, b) => h(a + b));

const EXPRESSIONS = [
  ['a + b * c - 0.1', (a, b, c) => h(a + h(b * c)) - h(0.1)],
  ['-a / b % c', (a, b, c) => h(-a / b) % c],
  ['fma(a, b, c)', (a, b, c) => a * b + c],
  ['1.00048828126h + 0x1p-24h + f16(K)', () => h(1 + 2 ** -10) + 2049 - 1],
  [
    'f16(f32(a) * 1000.0) + f16(i32(b)) + f16(c > 0)',
    (a, b, c) => sum(Math.fround(a * 1000), Math.trunc(b) + 0, +(c > 0)),
  ],
  ['dot(v, v.zxy)', (a, b, c) => sum(a * c, b * a, c * b)],
  ['cross(v, vec3(1, 2, 3)).x', (_, b, c) => h(b * 3) - h(c * 2)],
  ['(mat2x3(v, v.yzx) * vec2h(a, 3)).z', (a, _, c) => sum(c * a, a * 3)],
  [
    '(v * mat2x3h(mat2x3f(1, 2, 3, 0.1, 0.2, 0.3)) * 2).y',
    (a, b, c) => 2 * sum(a * h(0.1), b * h(0.2), c * h(0.3)),
  ],
  ['determinant(transpose(mat2x2(a, b, c, 2)))', (a, b, c) => h(a * 2) - h(b * c)],
  [
    'clamp(a, -1, b) + select(step(a, c), sign(b), a < b)',
    (a, b, c) => Math.min(Math.max(a, -1), b) + (a < b ? Math.sign(b) : +(a <= c)),
  ],
  ['mix(a, b, c)', (a, b, c) => h(a * h(1 - c)) + h(b * c)],
  [
    'ldexp(frexp(a).fract, frexp(a).exp - 20) + modf(b).whole * 0',
    (a, b) => h(a * 2 ** -20) + Math.trunc(b) * 0,
  ],
  ['length(v)', Math.hypot, 1],
  ['normalize(v).y', (a, b, c) => b / Math.hypot(a, b, c), 1],
  ['pow(abs(a), b)', (a, b) => Math.abs(a) ** b, 1],
  ['atan2(a, b)', Math.atan2, 1],
  ['refract(vec2h(0.6, -0.8), vec2h(0, 1), 0.5).x', () => h(0.6) / 2],
  ['bitcast<vec2h>(bitcast<u32>(v.xy) >> 16).x', (_, b) => b],
  ['bitcast<vec4h>(bitcast<vec2f>(vec4(v, 7)).yx).x', (_a, _b, c) => c],
  ['array(a, b, c)[i % 3] + TABLE[i % 2]', (a, b, c, i) => [a, b, c][i % 3] + h([0.3, 5][i % 2])],
  ['gain * a', (a) => h(0.7) * a],
];

onEachBackendIfDeep(
  'f16 expressions',
  (setup) => {
    test('each gives what rounding every step does', async () => {
      const declarations = `
      const K = 2049; const TABLE = array<f16, 2>(0.3, 5); override gain: f16 = 1;
      var<storage> x: array<vec3h>; var<storage, read_write> out: array<array<f16, ${EXPRESSIONS.length}>>;`;
      const lines = EXPRESSIONS.map(([text], k) => `out[i][${k}] = ${text};`);
      const body = `let v = x[i]; let a = v.x; let b = v.y; let c = v.z; ${lines.join('\n')}`;
      const kernel = fromWgsl(shader(declarations, body), { overrides: { gain: 0.7 } });
      const dice = new Dice(1);
      const x = Uint16Array.from({ length: 4 * 64 }, () => (dice.word() & 0x8fff) + 0x3400);
      const { out } = setup.engine.run(kernel, 64, { x: setup.engine.buffer(x) });
      expect(out.type).toBe('f16');
      const wrong = [...(await out.as('u16').read())].flatMap((bits, at) => {
        const [i, [text, oracle, ulps = 0]] = [
          Math.floor(at / lines.length),
          EXPRESSIONS[at % lines.length],
        ];
        const args = [0, 1, 2].map((lane) => halfFromBits(x[4 * i + lane]));
        const expected = halfToBits(oracle(...args, ...(ulps ? [] : [i])));
        return Math.abs(bits - expected) <= ulps
          ? []
          : `${text} of ${args}: ${bits} for ${expected}`;
      });
      expect(wrong.slice(0, 5)).toEqual([]);
    });

    test('uniforms are taken as objects or as bytes, with their layout', async () => {
      const declarations = `
      struct Settings { a: f16, b: u32, c: vec3h, d: f16, m: mat2x2h, @align(2) @size(6) e: f16, f: f16 }
      var<uniform> s: Settings; var<storage, read_write> out: array<f32>;`;
      const reads = ['s.a', 's.b', 's.c.z', 's.d', 's.m[1].x', 's.e', 's.f'];
      const kernel = fromWgsl(
        shader(declarations, reads.map((text, k) => `out[${k}] = f32(${text});`).join(''), 1),
      );
      const values = [h(0.1), 70000, 3, 4, 5, 6, 7];
      const bytes = bytesWith(
        32,
        [0, 4, 12, 14, 20, 24, 30].map((at, k) => [at, k === 1 ? 'u32' : 'f16', values[k]]),
      );
      for (const s of [
        bytes,
        { a: 0.1, b: 70000, c: [0, 0, 3], d: 4, m: [0, 0, 5, 0], e: 6, f: 7 },
      ]) {
        const { out } = setup.engine.run(kernel, 1, { s, out: setup.engine.allocate('f32', 7) });
        expect([...(await out.read())]).toEqual(values);
      }
    });

    test('a long table of halves, and private arrays of mixed structs', async () => {
      const table = Array.from({ length: 300 }, (_, k) => k / 7);
      const declarations = `
      const TABLE = array<f16, 300>(${table}); struct Pair { on: bool, half: f16, float: vec2f }
      var<storage, read_write> out: array<f32>;`;
      const body = `var pairs: array<Pair, 3>;
      pairs[i % 3] = Pair(true, TABLE[i * 70], vec2(0.1, 1e-30));
      let pair = pairs[(i * 4) % 3];
      out[i] = select(0, f32(pair.half) + pair.float.x, pair.on);`;
      const { out } = setup.engine.run(fromWgsl(shader(declarations, body)), 4, {});
      expect(await out.read()).toEqual(
        Float32Array.from([0, 1, 2, 3], (i) => h(table[70 * i]) + Math.fround(0.1)),
      );
    });

    test('halves beside atomics are stored apart', async () => {
      const declarations = `
      struct Tally { count: atomic<u32>, first: f16, rest: array<f16> } var<storage, read_write> tally: Tally;`;
      const body = `atomicAdd(&tally.count, arrayLength(&tally.rest)); tally.rest[i] = tally.first + f16(i);`;
      const tally = setup.engine.buffer(bytesWith(12, [[4, 'f16', 0.5]]));
      setup.engine.run(fromWgsl(shader(declarations, body)), 4, { tally: tally.as('u32') });
      expect(await tally.read()).toEqual(
        bytesWith(12, [
          [0, 'u32', 12],
          [4, 'f16', 0.5],
          [6, 'f16', 0.5],
          [8, 'f16', 1.5],
          [10, 'f16', 2.5],
        ]),
      );
    });

    test('a buffer of floats is not taken for halves', () => {
      const kernel = fromWgsl(shader('var<storage, read_write> x: array<f16>;', 'x[i] *= 2;'));
      const x = setup.engine.allocate('f32', 4);
      expect(() => setup.engine.run(kernel, 4, { x })).toThrow(
        'must be a buffer of f16, not of f32',
      );
      expect(() => fromWgsl(shader('', 'let big: f16 = 65520;'))).toThrow(
        '65520 does not fit in f16',
      );
      expect(() => fromWgsl(shader('', 'let mixed = 1h + 1f;'))).toThrow(
        "'+' does not take (f16, f32)",
      );
    });
  },
  { onWarning() {} },
);

onEachBackend('f16 in memory', (setup) => {
  test('a map of halves is one pass, and leaves what lies past its count or its guard', async () => {
    const { engine } = setup;
    const declarations =
      'var<storage, read_write> x: array<f16>; var<storage, read_write> y: array<f32>;';
    const kernel = fromWgsl(
      shader(declarations, 'if i == 2 { return; } x[i] *= 3; y[i] = f32(x[i]);'),
    );
    const [x, y] = [
      engine.buffer(Float32Array.of(1, 2, 3, 4, 5, 6, 7), 'f16'),
      engine.allocate('f32', 4, 9),
    ];
    await engine.profile({ reset: true });
    engine.run(kernel, 5, { x, y: y.first(3) });
    expect([...(await x.read()), ...(await y.read())]).toEqual([3, 6, 3, 12, 15, 6, 7, 3, 6, 9, 9]);
    expect((await engine.profile()).dispatches).toBe(1);
  });

  test('neighbours store halves of one word, through structs, workgroups and subgroups', async () => {
    const declarations = `
      struct Item { weight: f16, id: u32, normal: vec3h, spare: f16 }
      var<storage, read_write> items: array<Item>; var<storage, read_write> out: array<f16>;
      var<workgroup> tile: array<f16, 4>;`;
    const body = `
      tile[lane] = items[i].weight;
      workgroupBarrier();
      items[i].id += 0xffff;
      items[i].normal = vec3(tile[3 - lane], subgroupAdd(tile[lane]), subgroupMin(tile[lane]));
      out[6 - i] = tile[lane] + f16(arrayLength(&out));`;
    const kernel = deserialiseKernel(serialiseKernel(fromWgsl(shader(declarations, body))));
    expect(kernel.hazards).toEqual([]);
    const weights = [1, 2, 3, 4, -5, 6, 7, 8];
    const fieldsOf = (id, normal) =>
      weights.flatMap((weight, i) => [
        [16 * i, 'f16', weight],
        [16 * i + 4, 'u32', id + i],
        [16 * i + 14, 'f16', 9],
        ...normal(i).map((value, lane) => [16 * i + 8 + 2 * lane, 'f16', value]),
      ]);
    const items = setup.engine.buffer(
      bytesWith(
        128,
        fieldsOf(0, () => []),
      ),
    );
    const { out } = setup.engine.run(kernel, 8, { items, out: setup.engine.allocate('f16', 7) });
    const normal = (i) => [weights[i ^ 3], i < 4 ? 10 : 16, i < 4 ? 1 : -5];
    expect(await items.read()).toEqual(bytesWith(128, fieldsOf(0xffff, normal)));
    expect([...(await out.read())]).toEqual([14, 13, 2, 11, 10, 9, 8]);
  });
});

describe('beside Dawn', () => {
  const runDirectly = dawn(['shader-f16']);

  test('halves have the same layout, arithmetic and functions', async () => {
    const source = `enable f16;
      struct Row { a: f16, v: vec3h, m: mat3x2h, id: u32, exact: array<f16, 5>, near: array<vec2h, 2> }
      @group(0) @binding(0) var<storage, read_write> rows: array<Row>;
      @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) i: u32) {
        let row = rows[i];
        let v = row.v;
        rows[i].exact = array(row.a + v.x, v.y * v.z, f16(f32(row.a) * 0.3), row.m[2].y - 0.1, floor(v.z * 8));
        rows[i].id = bitcast<u32>(row.m[1]) + u32(row.a * 8);
        rows[i].near = array(vec2(length(v), dot(v, v.yzx)), exp(row.m[0]) / sqrt(v.xy));
      }`;
    const dice = new Dice(2);
    const rows = Uint16Array.from({ length: 16 * 28 }, () => 0x3800 + dice.below(0x800));
    const expected = (await runDirectly(source, [1], { rows })).rows;
    const engine = await openEngine('cpu');
    const ours = await engine.run(fromWgsl(source), 16, { rows: engine.buffer(rows) }).rows.read();
    await engine.dispose();
    // A driver may round a conversion either way, and has more room in the functions.
    const allowed = (at) => (at >= 22 ? 4 : Number(at === 18));
    expect(expected).not.toEqual(rows);
    expect([...ours].filter((bits, k) => Math.abs(bits - expected[k]) > allowed(k % 28))).toEqual(
      [],
    );
  });
});
