import { f32, f32x3 } from '@isobit/ir';
import { expect, test } from 'vitest';
import { histogram, scatter } from '../src/index.ts';
import {
  EDGE_FLOATS,
  expectHolds,
  fill,
  floats,
  integers,
  NONE,
  onEachBackend,
  oracle,
  words,
} from './helpers.ts';

function scatterArrays(engine, op, { target, indices, values }, type) {
  const buffers = [
    engine.buffer(target, type),
    engine.buffer(indices),
    engine.buffer(values, type),
  ];
  return scatter(engine, ...buffers, { op });
}

const someOutOfRange = (length, size) =>
  words(length, 7, size + 2).map((index, k) => (k % 50 === 9 ? 0x80000000 + index : index));

onEachBackend('scatter', (setup) => {
  test.each(['store', 'add', 'min', 'max'])('%s, into few elements and many', async (op) => {
    for (const make of [words, integers, floats]) {
      for (const [length, size] of [
        [9001, 37],
        [1500, 3000],
        [0, 5],
        [5, 0],
      ]) {
        const indices = someOutOfRange(length, size);
        const given = { target: make(size, 1), indices, values: make(length, 2) };
        const what = `${length} ${make.name} into ${size}`;
        await expectHolds(
          scatterArrays(setup.engine, op, given),
          oracle.scattered(op, given),
          what,
        );
      }
    }
  });

  test.each(['store', 'add', 'min'])('%s of vectors', async (op) => {
    const indices = Uint32Array.of(0x55555556, NONE, ...words(298, 1, 45));
    const given = { target: floats(120, 1), indices, values: floats(900, 2) };
    const result = scatterArrays(setup.engine, op, given, f32x3);
    await expectHolds(result, oracle.scattered(op, given, 3));
  });

  test.each(['add', 'min', 'max'])('%s of every pair of edge floats', async (op) => {
    const edges = Float32Array.of(...EDGE_FLOATS, NaN, 2 ** -24, 1 + 2 ** -23, -1.1754944e-38);
    const count = edges.length ** 2;
    const given = {
      target: fill(Float32Array, count, (k) => edges[k % edges.length]),
      indices: fill(Uint32Array, count, (k) => k),
      values: fill(Float32Array, count, (k) => edges[Math.floor(k / edges.length)]),
    };
    const apply = op === 'add' ? (a, b) => a + b + 0 : Math[op];
    const expected = given.target.map((old, k) => apply(old, given.values[k]));
    await expectHolds(scatterArrays(setup.engine, op, given), expected);
  });

  test('floats of every size add as documented', async () => {
    for (const [lowest, highest] of [
      [-127, -120],
      [-127, 128],
      [-30, 30],
      [124, 128],
    ]) {
      const values = floats(2000, 4, lowest, highest);
      const given = { target: new Float32Array(300), indices: words(2000, 5, 300), values };
      await expectHolds(scatterArrays(setup.engine, 'add', given), oracle.scattered('add', given));
    }
  });

  test('a faint element beside a strong one is as accurate, in any order', async () => {
    const indices = words(20000, 1, 2);
    const values = floats(20000).map((x, k) => Math.abs(x) * (indices[k] ? 1e20 : 1e-20));
    const exact = [0, 1].map((index) =>
      values.reduce((sum, x, k) => sum + x * (indices[k] === index), 0),
    );
    const target = new Float32Array(2);
    const reversed = { indices: indices.toReversed(), values: values.toReversed() };
    for (const records of [{ indices, values }, reversed]) {
      const sums = scatterArrays(setup.engine, 'add', { target, ...records });
      await expectHolds(sums, Float32Array.from(exact));
    }
  });

  test('as many equal addends as the scale allows do not overflow', async () => {
    const largest = 2 - 2 ** -23;
    const [target, values] = [1, 4095].map((length) => new Float32Array(length).fill(-largest));
    const sum = scatterArrays(setup.engine, 'add', {
      target,
      indices: new Uint32Array(4095),
      values,
    });
    await expectHolds(sum, [-4096 * largest]);
  });
});

onEachBackend('histogram', (setup) => {
  test('an integer is its own bin', async () => {
    const { engine } = setup;
    for (const [length, bins] of [
      [20001, 256],
      [9000, 1024],
      [3000, 5000],
      [0, 3],
      [3, 0],
    ]) {
      const host = integers(length).map((x) => x % (bins + 9));
      await expectHolds(
        histogram(engine, engine.buffer(host), { bins }),
        oracle.countsOf(host, bins),
      );
    }
  });

  test('values on and beside the edges of a range', async () => {
    const { engine } = setup;
    const tenths = fill(Float32Array, 41, (k) => (k - 20) / 10);
    const beside = [-1, 1].flatMap((ulps) => [
      ...new Float32Array(new Int32Array(tenths.buffer).map((bits) => bits + ulps).buffer),
    ]);
    const samples = [
      Float32Array.of(...tenths, ...beside, ...EDGE_FLOATS, NaN),
      Int32Array.of(-(2 ** 31), -2, -1, 0, 1, 2, 2 ** 31 - 1),
      Uint32Array.of(0, 1, 2, 2 ** 31, NONE),
    ];
    const ranges = [
      [-1, 1],
      [0, 1],
      [-2, 0],
      [0.1, 0.7],
      [-9, -3],
      [0, 2 ** 32],
      [-1e39, 1e39],
      [1e40, 1e41],
    ];
    for (const host of samples) {
      for (const range of ranges) {
        const counts = histogram(engine, engine.buffer(host), { bins: 10, range });
        await expectHolds(counts, oracle.countsOf(host, 10, range), `${range}`);
      }
    }
  });

  test('floats need a range that rises', () => {
    const values = setup.engine.allocate(f32, 3);
    expect(() => histogram(setup.engine, values, { bins: 4 })).toThrow(/need a range/);
    for (const range of [[1, 1], [0, NaN], [0, Infinity], [1]])
      expect(() => histogram(setup.engine, values, { bins: 4, range })).toThrow(/finite numbers/);
  });
});
