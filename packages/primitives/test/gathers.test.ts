/** The strategies that need no feature, at the sizes where they change course. They run fastest on the CPU. */
import { mergeSortKeys } from '@isobit/engine';
import { afterAll, describe, expect, test } from 'vitest';
import { histogram, scatter, sort } from '../src/index.ts';
import { backends, expectHolds, floats, NONE, openEngine, oracle, words } from './helpers.ts';

describe.runIf(backends.includes('cpu'))('by gathers alone', async () => {
  const without = ['tasks', 'workgroups', 'atomics', 'stores'];
  const engine = await openEngine('cpu', { without });
  afterAll(() => engine.dispose());

  test.for([0, 1, 5, 32767, 32768, 40_961])('%i keys sort stably', async (length) => {
    const few = oracle.picked(Uint32Array.of(0, 1, 7, NONE), words(length, 1, 4));
    for (const host of [few, words(length), words(length).toSorted().toReversed()]) {
      const keys = engine.buffer(host);
      await expectHolds(sort(engine, keys).keys, host.toSorted());
      await expectHolds(sort(engine, keys, { values: 'indices' }).values, oracle.stableOrder(host));
    }
  });

  test.for([16, 17])('keys of %i bits, with and without room for a position', async (bits) => {
    const host = words(1 << 16);
    const order = oracle.stableOrder(host.map((key) => key % 2 ** bits));
    const sorted = sort(engine, engine.buffer(host), { values: 'indices', bits });
    await expectHolds(sorted.values, order);
    await expectHolds(sorted.keys, oracle.picked(host, order));
  });

  test('tiles are sorted apart', async () => {
    const host = words(35_001);
    const keys = engine.buffer(host);
    for (let first = 0; first < host.length; first += 16) host.subarray(first, first + 16).sort();
    await expectHolds(mergeSortKeys(engine, keys, 16), host);
    expect(() => mergeSortKeys(engine, keys, 24)).toThrow('a power of two from 16 up, not 24');
  });

  test.for([1, 2047, 2048, 70_000])('crowded and stray records into %i entries', async (size) => {
    const [values, target] = [floats(70_001), floats(size, 2)];
    const indices = words(70_001, 3, size + 2).map((index, k) => [0, NONE][k % 5] ?? index);
    const onDevice = engine.buffer(indices);
    await expectHolds(histogram(engine, onDevice, { bins: size }), oracle.countsOf(indices, size));
    const added = scatter(engine, engine.buffer(target), onDevice, engine.buffer(values), {
      op: 'add',
    });
    await expectHolds(added, oracle.scattered('add', { target, indices, values }));
  });
});
