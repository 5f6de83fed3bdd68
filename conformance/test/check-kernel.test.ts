import { createEngine } from '@isobit/engine';
import { assert, f32, fn, inout, input, kernel, output, uniform } from '@isobit/ir';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkKernel } from '../src/testing/index.ts';

const SOURCE = readFileSync(import.meta.filename, 'utf8').split('\n');
const summary = ({ kind, index, at }) => [
  kind,
  index,
  SOURCE[Number(/check-kernel\.test\.ts:(\d+)/.exec(at)![1]) - 1].trim(),
];

test('each finding has the line that made it, in a kernel or in its function', () => {
  const inverse = fn('inverse', [f32], (x) => {
    return f32(1).div(x);
  });
  const slips = kernel('slips', { x: input(f32), out: output(f32) }, ({ x }, i) => {
    const next = x.at(i.add(1));
    assert(next.lt(2), 'next is', next);
    return { out: inverse(next) };
  });
  const findings = checkKernel(slips, 3, { x: Float32Array.of(0, 1, 2.5) });
  expect(findings.map(summary)).toEqual([
    ['assert', 1, "assert(next.lt(2), 'next is', next);"],
    ['range', 2, 'const next = x.at(i.add(1));'],
    ['domain', 2, 'return f32(1).div(x);'],
  ]);
  expect(findings[0].message).toMatch(
    /test\.ts:\d+:\d+, invocation 1: assert failed: next is 2.5$/,
  );
});

test('a body that comes out otherwise the second time is checked as it was first built', () => {
  let builds = 0;
  const fickle = kernel('fickle', { out: output(f32) }, (_, i) => ({
    out: builds++ ? f32(1) : f32(1).div(f32(i)),
  }));
  expect(checkKernel(fickle, 1, {})).toMatchObject([
    { kind: 'domain', operation: 'div', at: undefined },
  ]);
});

test('a program is checked from what its buffers now hold, which it leaves alone', async () => {
  const scale = kernel(
    'scale',
    { by: uniform(f32), x: input(f32), y: output(f32) },
    ({ by, x }, i) => {
      return { y: x.at(i).mul(by) };
    },
  );
  const bump = kernel('bump', { x: inout(f32) }, ({ x }) => ({ x: x.get().add(1) }));
  const engine = await createEngine({ backend: 'cpu', threads: 1 });
  const [x, y] = [engine.buffer(Float32Array.of(0, 1)), engine.allocate(f32, 2)];
  const step = engine.record(() => {
    engine.run(scale, 2, { by: () => 2 ** 40, x, y });
    engine.swap(x, y);
  });
  const program = engine.record(() => {
    step.run();
    engine.run(bump, 2, { x });
    step.run();
    step.run();
  });
  expect(await checkKernel(program)).toEqual([]);
  expect([...(await x.read())]).toEqual([0, 1]);
  program.run();
  const [first, ...later] = await checkKernel(program);
  expect(summary(first)).toEqual(['domain', 1, 'return { y: x.at(i).mul(by) };']);
  expect([first, ...later].map(({ kernel, operation }) => `${kernel} ${operation}`)).toEqual([
    'scale mul',
    'bump load',
    'scale load',
  ]);
  expect([...(await x.read())]).toEqual([2 ** 80, 2 ** 120]);
  await engine.dispose();
});
