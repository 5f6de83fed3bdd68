import { expect, test } from 'vitest';
import { onEachBackendIfDeep } from '../../../test/engines.ts';
import { fromWgsl } from '../src/index.ts';

const scale = fromWgsl(`
  @group(0) @binding(0) var<storage> given: array<vec2f>;
  @group(0) @binding(1) var<storage, read_write> out: array<vec4f>;
  @compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) {
    let x = given[id.x].x;
    out[id.x] = vec4f(ldexp(x, i32(given[id.x].y)), frexp(x).fract, f32(frexp(x).exp), 0);
  }`);

const VALUES = [2 ** -149, -3 * 2 ** -149, 1e-40, 2 ** -126, 0.75, -1.9999999, 1e10, 3e38];
const SHIFTS = [-1000, -276, -150, -149, -130, -126, -1, 0, 1, 23, 127, 128, 149, 276, 277, 1000];

onEachBackendIfDeep('ldexp and frexp', (setup) => {
  test('equal the same in doubles, through the subnormals', async () => {
    const pairs = VALUES.flatMap((x) => SHIFTS.map((shift) => [Math.fround(x), shift]));
    const expected = pairs.flatMap(([x, shift]) => {
      const exponent = Math.floor(Math.log2(Math.abs(x))) + 1;
      return [x * 2 ** shift, x / 2 ** exponent, exponent, 0];
    });
    const given = setup.engine.buffer(Float32Array.from(pairs.flat()));
    const { out } = setup.engine.run(scale, pairs.length, { given });
    expect(await out.read()).toEqual(Float32Array.from(expected));
  });
});
