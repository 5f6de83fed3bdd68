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
});
