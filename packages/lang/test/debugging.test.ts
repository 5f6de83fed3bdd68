import { assert, collective, createEngine, f32, input, kernel, print, u32 } from 'isobit/lang';
import { expect, test } from 'vitest';

function checked(v: number): number {
  'use kernel';
  assert(v !== 3, 'got', v);
  return v;
}

test('marked code prints, asserts and emits floats, under its own conditions and loops', async () => {
  const tally = kernel('tally', { x: input(f32), sum: collective(f32, 'add') }, ({ x, sum }, i) => {
    'use kernel';
    for (let k = 0; k < 2; k++) if (x[i] > k) print('above', k, i - 1, u32(i * 2e9) - 1);
    sum[0] += checked(x[i]) / 2;
  });
  const lines: string[] = [];
  const engine = await createEngine({ backend: 'cpu', onPrint: (line) => lines.push(line) });
  const { sum } = engine.run(tally, 3, {
    x: engine.buffer(Float32Array.of(1, 0, 3)),
    sum: engine.allocate(f32, 1),
  });
  await expect(engine.finish()).rejects.toThrow(
    /debugging\.test\.ts:6:\d+: assertion failed in invocation 2: got 3$/,
  );
  expect(lines.map((line) => line.replace(/^.*, invocation /, ''))).toEqual([
    '0: above 0 -1 -1',
    '2: above 0 1 3999999999',
    '2: above 1 1 3999999999',
  ]);
  expect([...(await sum.read())]).toEqual([2]);
  await engine.dispose();
});

test('as plain JavaScript, an assertion throws at once', () => {
  expect(checked(2)).toBe(2);
  expect(() => checked(3)).toThrow(/assertion failed: got 3/);
});
