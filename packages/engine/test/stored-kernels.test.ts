/** The files in `stored/` are as release 0.1.0 serialised them, in format version 1, or as named. */
import { deserialiseKernel, f32x2, f32x3, serialiseKernel, struct, u32 } from '@isobit/ir';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { onEachBackend } from '../../../test/engines.ts';

const textOf = (name) => readFileSync(new URL(`stored/${name}.json`, import.meta.url), 'utf8');
const stored = (name) => deserialiseKernel(textOf(name));
const listOf = async (buffer) => [...(await buffer.read())];

onEachBackend('kernels stored by 0.1.0', (setup) => {
  test('structs, a matrix and functions', async () => {
    const Body = struct({ place: f32x3, id: u32, spin: f32x2 });
    const bodies = setup.engine.buffer(
      Body.pack([
        { place: [0, 2, 3], id: 7, spin: [1, 2] },
        { place: [1, -1, 0.5], id: 8, spin: [3, 0.5] },
      ]),
    );
    const args = { turn: [0, 1, -1, 0], gain: 3, bodies };
    const { growth } = setup.engine.run(stored('builder-bodies'), 2, args);
    expect(Body.unpack(await bodies.read())).toEqual([
      { place: [0, 18, 27], id: 7, spin: [-2, 1] },
      { place: [9, -9, 4.5], id: 8, spin: [-0.5, 3] },
    ]);
    expect(await listOf(growth)).toEqual([1, expect.closeTo(Math.E, 6)]);
  });

  test('emits in a loop, within their bound and past it', async () => {
    const { engine } = setup;
    const countsOf = (...numbers) => {
      const args = {
        numbers: engine.buffer(Uint32Array.from(numbers)),
        counts: engine.allocate(u32, 5),
      };
      return listOf(engine.run(stored('builder-digits'), numbers.length, args).counts);
    };
    expect(await countsOf(102, 41, 1)).toEqual([1, 3, 1, 0, 1]);
    await expect(countsOf(1234)).rejects.toThrow('more than 3 times');
  });

  test('a shader with padded vectors and atomics', async () => {
    const { engine } = setup;
    const kernel = stored('wgsl-bins');
    const points = engine.buffer(Float32Array.of(0, 1, 2, 0, 4, 5, 6, 0, 3, 0, 0, 0));
    const args = { params: { lift: [1, 0, -1], width: 2 }, points, bins: engine.allocate(u32, 3) };
    expect(await listOf(engine.run(kernel, 3, args).bins)).toEqual([1, 0, 2]);
    expect(await listOf(points)).toEqual([1, 1, 1, 0, 5, 5, 5, 0, 4, 0, -1, 0]);
    const flat = { ...args, points: points.first(9) };
    for (const each of [kernel, deserialiseKernel(serialiseKernel(kernel))])
      expect(() => engine.run(each, 3, flat)).toThrow('no padding');
  });

  test('a shader with a barrier', async () => {
    const { engine } = setup;
    const data = engine.buffer(Uint32Array.of(1, 2, 3, 4, 5, 6, 7, 8));
    const run = () => engine.run(stored('wgsl-reverse'), 8, { data }).data;
    expect(await listOf(run())).toEqual([4, 3, 2, 1, 8, 7, 6, 5]);
  });
});

onEachBackend('kernels stored in version 2', (setup) => {
  test('structs, as a uniform and in a buffer', async () => {
    const Body = struct({ place: f32x3, id: u32 });
    const bodies = setup.engine.buffer(Body.pack([{ place: [1, 2, 3], id: 7 }]));
    const shift = stored('version-2-builder');
    const by = { place: [10, 20, 30], id: 0 };
    setup.engine.run(shift, 1, { by, bodies });
    expect(Body.unpack(await bodies.read())).toEqual([{ place: [11, 22, 33], id: 7 }]);
    const others = setup.engine.allocate(struct({ id: u32, spin: f32x2 }), 1);
    expect(() => setup.engine.run(shift, 1, { by, bodies: others })).toThrow('must be a buffer of');
  });

  test('a shader with two bodies, and a binding that it does not use', async () => {
    const { engine } = setup;
    const values = engine.buffer(Int32Array.of(-5, 8, 3, 7));
    const args = { values, tally: engine.allocate(u32, 3), spare: 1 };
    expect(await listOf(engine.run(stored('version-2-wgsl'), 4, args).tally)).toEqual([8, 1, 3]);
  });
});

test.each(['builder-digits', 'wgsl-bins'])('%s is written again in version 3, whole', (name) => {
  const again = serialiseKernel(stored(name));
  expect([textOf(name), again].map((text) => JSON.parse(text).version)).toEqual([1, 3]);
  expect(deserialiseKernel(again)).toEqual(stored(name));
});
