import { checkKernel } from '@isobit/conformance/testing';
import { expect, test } from 'vitest';
import { onEachBackend } from '../../../test/engines.ts';
import { fromWgsl } from '../src/index.ts';
import { runOn } from './harness.ts';

const shader = (declarations, body) => `
  @group(0) @binding(0) var<storage, read_write> out: array<u32>;
  ${declarations}
  @compute @workgroup_size(64)
  fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let i = id.x;
    ${body}
  }`;

const list = (length, item) => Array.from({ length }, (_, k) => item(k)).join(', ');

const CASES = {
  'immediate data': [
    shader(
      'var<immediate> gain: u32; fn read(p: ptr<immediate, u32>) -> u32 { return *p; }',
      'out[i] = i * read(&gain);',
    ),
    (i) => 7 * i,
    { gain: Uint32Array.of(7) },
  ],
  'a return that workgroupUniformLoad decides on, before a barrier': [
    shader(
      'var<workgroup> first: u32;',
      `if local == 0 { first = i; }
      if workgroupUniformLoad(&first) == 0 { return; }
      textureBarrier();
      out[i] = first;`,
    ),
    (i) => i - (i % 64),
  ],
  'a loop that workgroupUniformLoad ends': [
    shader(
      'struct State { left: u32, sum: vec2u } var<workgroup> state: State;',
      `if local == 63 { state.left = i / 32; }
      while workgroupUniformLoad(&state).left > 0 {
        if local == state.sum.x { out[i] += 1; }
        workgroupBarrier();
        if local == 5 { state.left--; state.sum.x += 2; }
      }`,
    ),
    (i) => Number([0, 64, 66, 68].includes(i)),
  ],
  'tables of constants that no invocation could hold': [
    shader(
      `const ROWS = array(${list(256, (row) => `array(${list(16, (k) => row * k - 9)})`)});
      var<private> points = array(${list(100, (k) => `vec3(${k}.5, 0, ${-k})`)});
      fn entry(k: u32) -> i32 { return ROWS[2 * k + 2][k % 16]; }`,
      'out[i] = u32(entry(i) + entry(1) + i32(2 * points[i].x + points[i].z) + 100);',
    ),
    (i) => (i < 127 ? (2 * i + 2) * (i % 16) - 9 : 0) - 5 + (i < 100 ? i + 1 : 0) + 100,
  ],
  'a counter that is reused before a barrier': [
    shader(
      '',
      `var k = 0u;
      for (k = local; k < 100; k += 64) { out[i] += k; }
      for (k = 32; k > 0; k >>= 1) { workgroupBarrier(); out[i] += k; }`,
    ),
    (i) => 63 + (i % 64) + (i % 64 < 36 ? (i % 64) + 64 : 0),
  ],
};

onEachBackend('valid but uncommon WGSL', (setup) => {
  test.each(Object.keys(CASES))('%s', async (name) => {
    const [source, expected, inputs] = CASES[name];
    const data = { out: new Uint32Array(128), ...inputs };
    const { out } = await runOn(setup.engine, fromWgsl(source), 128, data);
    expect([...out]).toEqual(Array.from(out, (_, i) => expected(i)));
  });

  test('a table is there at each run of a program', async () => {
    const { engine } = setup;
    const kernel = fromWgsl(
      shader(`const T = array(${list(300, (k) => `${k * k}u`)});`, 'out[i] += T[i];'),
    );
    const out = engine.allocate('u32', 64);
    const program = engine.record(() => engine.run(kernel, 64, { out }));
    for (let round = 0; round < 3; round++) {
      engine.buffer(new Uint32Array(300)).dispose();
      program.run();
    }
    expect([...(await out.read())]).toEqual(Array.from({ length: 64 }, (_, k) => 3 * k * k));
  });

  test.each([
    ['id.x', [128, 3], 3],
    ['id.x', [128, 2, 2], 4],
    ['id.x', [128, 0], 0],
    ['id.x + 64 * id.y', [64, 2, 5], 5],
  ])(
    'the invocations along an axis that %s ignores all run, in %j',
    async (index, count, times) => {
      const kernel = fromWgsl(`
      @group(0) @binding(0) var<storage, read_write> visits: array<atomic<u32>>;
      @group(0) @binding(1) var<storage, read_write> tickets: atomic<u32>;
      @group(0) @binding(2) var<storage, read_write> log: array<u32>;
      @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
        atomicAdd(&visits[${index}], 1);
        log[atomicAdd(&tickets, 1)] = ${index};
      }`);
      const data = {
        visits: new Uint32Array(128),
        tickets: new Uint32Array(1),
        log: new Uint32Array(640),
      };
      const { visits, log } = await runOn(setup.engine, kernel, count, data);
      expect([...visits]).toEqual(Array(128).fill(times));
      expect([...log]).toEqual(Array.from(log, (_, k) => (k < 128 * times ? k % 128 : 0)));
    },
  );
});

test('along an unused axis, plain updates race, and a promise of one dimension is kept', () => {
  const source = shader('', 'out[i] += 1;');
  const args = { out: new Uint32Array(64) };
  expect(checkKernel(fromWgsl(source), [64, 1], args)).toEqual([]);
  expect(checkKernel(fromWgsl(source), [64, 2], args)[0].kind).toBe('race');
  expect(() => checkKernel(fromWgsl(source, { dimensions: 1 }), [64, 2], args)).toThrow('x alone');
});
