import { f32, input, kernel, output, range, u32, uniform, variable } from '@isobit/ir';
import { describe, expect, test } from 'vitest';
import { createDeviceOn } from '../../cpu/src/runtime/device.ts';
import { platform } from '../../cpu/src/platform/node.ts';
import { atomic, createEngine, engineOn, precompile, usePrecompiled } from '../src/index.ts';
import { fingerprintOf } from '../src/precompiled/fingerprint.ts';

const scaled = (factor) =>
  kernel('scaled', { rounds: uniform(u32), x: input(f32), y: output(f32) }, ({ rounds, x }, i) => {
    const total = variable(f32(0));
    range(0, rounds, () => total.set(total.add(x.at(i).mul(factor))));
    return { y: total.get() };
  });

const counting = () =>
  kernel(
    'counting',
    { counts: atomic(u32) },
    ({ counts }, i) => void counts.update('add', i.rem(3), 1),
  );

const runScaled = (engine, made, values = [1, 2]) =>
  engine.run(made, 2, { rounds: 3, x: engine.buffer(Float32Array.from(values)) }).y.read();

const isReady = (engine, made) => engine.planOf(made).kernels()[0].code !== undefined;

const bytes = await precompile(async (engine) => {
  await runScaled(engine, scaled(0.5));
  engine.run(counting(), 1, { counts: engine.allocate(u32, 3) });
});

describe('precompiled kernels', () => {
  test.each([
    ['shared', () => createEngine({ backend: 'cpu', threads: 2 })],
    [
      'unshared',
      async () => engineOn(await createDeviceOn({ ...platform, canShareMemory: () => false }, {})),
    ],
  ])('run at other sizes, on a memory that is %s', async (_, open) => {
    expect(usePrecompiled(bytes)).toBe(true);
    const engine = await open();
    const [half, count] = [scaled(0.5), counting()];
    expect([isReady(engine, half), isReady(engine, count)]).toEqual([true, true]);
    expect([...(await runScaled(engine, half))]).toEqual([1.5, 3]);
    const { counts } = engine.run(count, 9_000_000, { counts: engine.allocate(u32, 3) });
    expect([...(await counts.read())]).toEqual([3e6, 3e6, 3e6]);
    await engine.dispose();
  });

  test('are passed over for a kernel that has changed, or another float mode', async () => {
    usePrecompiled(bytes);
    const engine = await createEngine({ backend: 'cpu' });
    expect([...(await runScaled(engine, scaled(2)))]).toEqual([6, 12]);
    const flushing = await createEngine({ backend: 'cpu', flush: true });
    expect([...(await runScaled(flushing, scaled(0.5), [2 ** -126, 2]))]).toEqual([0, 3]);
    await Promise.all([engine.dispose(), flushing.dispose()]);
  });

  test("another version's are left unused, and damaged ones refused", () => {
    const edited = (from, to) =>
      Buffer.from(Buffer.from(bytes).toString('latin1').replace(from, to), 'latin1');
    expect(usePrecompiled(edited(/"build":"./, '"build":"?'))).toBe(false);
    const flipped = bytes.with(-20, bytes.at(-20) ^ 1);
    for (const damaged of [
      flipped,
      bytes.subarray(0, -1),
      bytes.subarray(0, 60),
      edited(/":0,"/, '":1,"'),
    ])
      expect(() => usePrecompiled(damaged)).toThrow('damaged');
    expect(() => usePrecompiled(new Uint8Array(9))).toThrow('not what precompile() gave');
  });
});

test('a fingerprint follows the contents, and not where they were written', () => {
  const data = [
    [1, 2],
    [2, 1],
    [[1], 2],
    [1, [2]],
    ['1', 2],
    { a: 1 },
    { b: 1 },
    0,
    -0,
    'ab',
    'ba',
    ['a', 'b'],
  ];
  const many = Array.from({ length: 50_000 }, (_, k) => [k % 250, Math.floor(k / 250), 'x']);
  expect(new Set([...data, ...many].map(fingerprintOf)).size).toBe(data.length + many.length);
  expect(fingerprintOf({ a: 1, at: 'here.ts:1:1' })).toBe(fingerprintOf({ a: 1, b: undefined }));
});
