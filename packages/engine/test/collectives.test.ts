import { collective, exit, f32x3, i32, input, kernel, range, u32, when } from '@isobit/ir';
import { describe, expect, test } from 'vitest';
import { onEachBackendIfDeep, openEngine, randomWords } from '../../../test/engines.ts';
import { mergeSort } from '../src/index.ts';

const COMBINE = {
  add: (a, b) => a + b,
  min: Math.min,
  max: Math.max,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  store: (_, b) => b,
};

const scatter = (op, type) =>
  kernel(
    'scatter',
    { at: input(u32), values: input(type), target: collective(type, op) },
    ({ at, values, target }, i) => {
      target.emit(at.at(i.mul(2)), values.at(i.mul(2)));
      target.emit(at.at(i.mul(2).add(1)), values.at(i.mul(2).add(1)));
    },
  );

async function expectScatter(engine, op, type, Typed) {
  const next = randomWords(7);
  // Half of the records meet in one element, and some lie out of range.
  const at = Uint32Array.from({ length: 1202 }, () => (next() % 2 ? 5 : next() % 320));
  const values = Typed.from(at, next);
  const wanted = Typed.from({ length: 301 }, next);
  const target = engine.buffer(wanted);
  at.forEach((index, r) => (wanted[index] = COMBINE[op](wanted[index], values[r])));
  engine.run(scatter(op, type), at.length / 2, {
    at: engine.buffer(at),
    values: engine.buffer(values),
    target,
  });
  expect(await target.read()).toEqual(wanted);
}

onEachBackendIfDeep('collectives', (setup) => {
  test.each(Object.keys(COMBINE))('%s on u32', (op) =>
    expectScatter(setup.engine, op, u32, Uint32Array),
  );
  test.each(['min', 'max'])('%s on i32', (op) => expectScatter(setup.engine, op, i32, Int32Array));

  test('vectors are stored whole, under a count on the device', async () => {
    const { engine } = setup;
    const mark = kernel('mark', { target: collective(f32x3, 'store') }, ({ target }, i) =>
      target.emit(i.rem(target.length), f32x3(i.to('f32'), 0.5, -1)),
    );
    const count = { buffer: engine.buffer(Uint32Array.of(0, 5)), index: 1, max: 50 };
    const { target } = engine.run(mark, count, { target: engine.allocate(f32x3, 3) });
    expect([...(await target.read())]).toEqual([3, 0.5, -1, 4, 0.5, -1, 2, 0.5, -1]);
  });

  test.each(['add', 'store'])('an emit past the bound fails, under %s', async (op) => {
    const { engine } = setup;
    const flood = kernel('flood', { hits: collective(u32, op, { emits: 5 }) }, ({ hits }, i) => {
      range(0, i, (k) => hits.emit(k, 1));
      if (op === 'store') when(i.gt(0), exit);
    });
    const hitsOf = (count) => engine.run(flood, count, { hits: engine.allocate(u32, 6) }).hits;
    const right = op === 'add' ? [5, 4, 3, 2, 1, 0] : [1, 1, 1, 1, 1, 0];
    const problem = /"flood" at .*collectives.test.ts:\d+.*"hits" more than 5 times.*emits/;
    expect([...(await hitsOf(6).read())]).toEqual(right);
    const hits = hitsOf(7);
    await Promise.all([hits, hits].map((each) => expect(each.read()).rejects.toThrow(problem)));
    await expect(hits.read()).rejects.toThrow(problem);
    expect([...(await hitsOf(6).read())]).toEqual(right);

    const count = { buffer: engine.allocate(u32, 1, 6), max: 7 };
    const frame = engine.record(() => hitsOf(count));
    expect([...(await frame.run().read())]).toEqual(right);
    engine.fill(count.buffer, 7);
    frame.run();
    await expect(engine.finish()).rejects.toThrow(problem);
  });

  test.each([0, 1, 5, 64, 1001])('the merge sort of %i keys is stable', async (length) => {
    const next = randomWords(length);
    const keys = Uint32Array.from({ length }, () => (next() % 4 ? next() % 50 : 0xffffffff));
    const order = Uint32Array.from(keys.keys()).sort((a, b) => keys[a] - keys[b] || a - b);
    const sorted = mergeSort(setup.engine, setup.engine.buffer(keys));
    expect(await sorted.values.read()).toEqual(order);
    expect(await sorted.keys.read()).toEqual(keys.toSorted());
  });
});

describe.each([
  [
    [],
    { 'scatter store': 'claims', 'scatter min, max': 'atomics', 'scatter add, bitwise': 'atomics' },
  ],
  [
    ['atomics'],
    { 'scatter store': 'points', 'scatter min, max': 'points', 'scatter add, bitwise': 'sorted' },
  ],
  [
    ['atomics', 'scatter'],
    { 'scatter store': 'sorted', 'scatter min, max': 'sorted', 'scatter add, bitwise': 'sorted' },
  ],
])('with %j masked', (without, strategies) => {
  test('the strategies follow the features and give the same results', async () => {
    const engine = await openEngine('reference', { without, selfTest: false });
    for (const op of ['store', 'min', 'add']) await expectScatter(engine, op, i32, Int32Array);
    expect((await engine.profile()).strategies).toEqual(strategies);
  });
});
