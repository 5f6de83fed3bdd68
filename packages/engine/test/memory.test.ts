import { collective, input, kernel, output, u32 } from '@isobit/ir';
import { expect, onTestFinished, test } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import { heapBytes as collect } from './lifetimes.ts';

const next = kernel('next', { x: input(u32), out: output(u32) }, ({ x }, i) => ({
  out: x.at(i).add(1),
}));

async function engineFor(backend, options = {}) {
  const engine = await openEngine(backend, { selfTest: false, ...options });
  onTestFinished(() => engine.dispose());
  return engine;
}

// Only the first word of each is touched, so that they cost no time.
const LARGE = 1 << 24;

test('a loop that reads its outputs and drops them stays in bounded memory', async () => {
  const engine = await engineFor('cpu');
  const x = engine.allocate(u32, 1, 7);
  for (let round = 0; round < 70; round++) {
    const { out } = engine.run(next, 1, { x, out: engine.scratch(u32, LARGE) });
    expect([...(await out.read(0, 1))]).toEqual([8]);
  }
  expect((await engine.profile()).peakBytes).toBeLessThan(2 ** 29);
});

test('so does one that never yields, and its queued work loses nothing', async () => {
  const engine = await engineFor('cpu');
  let x = engine.allocate(u32, 1);
  for (let round = 0; round < 70; round++)
    x = engine.run(next, 1, { x, out: engine.scratch(u32, LARGE) }).out;
  expect([...(await x.read(0, 1))]).toEqual([70]);
  expect((await engine.profile()).peakBytes).toBeLessThan(2 ** 29);
});

test('a buffer that is out of reach makes way before another is refused', async () => {
  const engine = await engineFor('cpu');
  const held = [engine.scratch(u32, 0x20000000), engine.scratch(u32, 0x2000000)];
  expect(() => engine.scratch(u32, 0x21000000)).toThrow('do not fit');
  held.length = 0;
  expect(engine.scratch(u32, 0x21000000).length).toBe(0x21000000);
});

test('views and programs keep their memory, and give it back when they go', async () => {
  const engine = await engineFor('reference', { strategies: { 'scatter store': 'points' } });
  const reverse = kernel('reverse', { x: input(u32), y: collective(u32, 'store') }, ({ x, y }, i) =>
    y.emit(u32(1).sub(i), x.at(i)),
  );
  const held = (() => {
    const given = engine.buffer(Uint32Array.of(10, 20));
    const inner = engine.record(() =>
      engine.scope(() => engine.run(next, 2, { x: engine.run(next, 2, { x: given }).out }).out),
    );
    const program = engine.record(
      () => engine.run(reverse, 2, { x: inner.run(), y: engine.allocate(u32, 2) }).y,
    );
    return { program, view: engine.buffer(Uint32Array.of(1, 2)).first(1) };
  })();
  await collect();
  const others = Array.from({ length: 20 }, () => engine.allocate(u32, 2, 99));
  expect([...(await held.program.run().read()), ...(await held.view.read())]).toEqual([22, 12, 1]);
  const contents = await Promise.all(others.map((other) => other.read()));
  expect(contents).toEqual(Array(20).fill(Uint32Array.of(99, 99)));
  expect((await engine.profile()).reclaimedBytes).toBe(0);

  others.length = 0;
  held.program = held.view = undefined;
  await collect();
  expect((await engine.profile()).liveBytes).toBe(0);
});
