import { f32x3 } from '@isobit/ir';
import { test } from 'vitest';
import { compact, gather, sort } from '../src/index.ts';
import {
  EDGE_FLOATS,
  expectHolds,
  fill,
  floats,
  integers,
  LENGTHS,
  NONE,
  onEachBackendIfDeep,
  oracle,
  words,
} from './helpers.ts';

onEachBackendIfDeep('sort', (setup) => {
  test('words of every length, leaving the input alone', async () => {
    const { engine } = setup;
    for (const length of LENGTHS) {
      const host = words(length, length).map((word, k) => (k % 9 === 4 ? NONE : word));
      const keys = engine.buffer(host);
      await expectHolds(sort(engine, keys).keys, host.toSorted());
      await expectHolds(keys, host);
    }
  });

  test.each([false, true])('equal keys keep their order, descending: %s', async (descending) => {
    const { engine } = setup;
    const pool = Float32Array.of(...EDGE_FLOATS, NaN, ...floats(50));
    for (const choices of [pool, integers(99), words(99)]) {
      const host = oracle.picked(choices, words(3001, 5, choices.length));
      const order = oracle.stableOrder(host, descending);
      const sorted = sort(engine, engine.buffer(host), { values: 'indices', descending });
      await expectHolds(sorted.values, order);
      await expectHolds(sorted.keys, oracle.picked(host, order));
    }
  });

  test.each([
    ['floats of either sign', () => floats(40_003), true],
    [
      'small words among markers',
      () => words(40_003, 2, 5000).map((w) => (w % 7 ? w : NONE)),
      false,
    ],
    ['mostly one integer', () => integers(40_003).map((w, k) => (k % 20 ? -3 : w)), true],
    ['one word', () => new Uint32Array(40_003).fill(9), false],
  ])('many keys, which are %s', async (_, make, descending) => {
    const [{ engine }, host] = [setup, make()];
    const order = oracle.stableOrder(host, descending);
    const sorted = sort(engine, engine.buffer(host), { values: 'indices', descending });
    await expectHolds(sorted.values, order);
    await expectHolds(sorted.keys, oracle.picked(host, order));
  });

  test('NaNs of either sign go last, with their bits intact', async () => {
    const { engine } = setup;
    const keys = engine.buffer(Uint32Array.of(0xffc00000, 0x7f800000, 0x7f800001, 0xff800000));
    const sorted = sort(engine, keys.as('f32')).keys.as('u32');
    await expectHolds(sorted, [0xff800000, 0x7f800000, 0x7f800001, 0xffc00000]);
  });

  test.each([0, 1, 7, 13, 23, 32])('values follow keys of which %i bits count', async (bits) => {
    const { engine } = setup;
    const [host, payload] = [words(bits === 23 ? 70001 : 2500), floats(bits === 23 ? 70001 : 2500)];
    const order = oracle.stableOrder(host.map((key) => key % 2 ** bits));
    const sorted = sort(engine, engine.buffer(host), { values: engine.buffer(payload), bits });
    await expectHolds(sorted.keys, oracle.picked(host, order));
    await expectHolds(sorted.values, oracle.picked(payload, order));
  });

  test('vectors as values', async () => {
    const { engine } = setup;
    const [host, payload] = [words(500, 1, 40), floats(1500)];
    const { values } = sort(engine, engine.buffer(host), { values: engine.buffer(payload, f32x3) });
    await expectHolds(values, oracle.picked(payload, oracle.stableOrder(host), 3));
  });
});

onEachBackendIfDeep('compact and gather', (setup) => {
  test('any flag but zero keeps an element, at every length', async () => {
    const { engine } = setup;
    for (const length of LENGTHS) {
      const [host, keep] = [floats(length), words(length, length, 3).map((flag) => flag << 30)];
      const { values, count } = compact(engine, engine.buffer(host), engine.buffer(keep));
      await expectHolds(values, oracle.kept(host, keep));
      await expectHolds(count, [keep.filter(Boolean).length]);
    }
  });

  test('the indices of all, of none and of the last alone', async () => {
    const { engine } = setup;
    const indices = fill(Uint32Array, 9000, (k) => k);
    for (const flag of [() => 1, () => 0, (k) => Number(k === 8999)]) {
      const keep = indices.map(flag);
      const { values, count } = compact(engine, 'indices', engine.buffer(keep));
      await expectHolds(values, oracle.kept(indices, keep));
      await expectHolds(count, [oracle.sumOf(keep)]);
    }
  });

  test('vectors move whole, and an index out of range gathers zero', async () => {
    const { engine } = setup;
    const host = Float32Array.of(...EDGE_FLOATS, ...floats(287));
    const values = engine.buffer(host, f32x3);
    const [keep, indices] = [
      words(100, 1, 2),
      Uint32Array.of(NONE, 0x55555556, ...words(333, 1, 110)),
    ];
    await expectHolds(
      compact(engine, values, engine.buffer(keep)).values,
      oracle.kept(host, keep, 3),
    );
    await expectHolds(
      gather(engine, values, engine.buffer(indices)),
      oracle.picked(host, indices, 3),
    );
    await expectHolds(gather(engine, values.first(0), engine.allocate('u32', 1)), [0, 0, 0]);
  });
});
