import { f32x2, InputError } from '@isobit/ir';
import { describe, expect, test } from 'vitest';
import { dot, matmul, transpose } from '../src/index.ts';
import {
  backends,
  expectHolds,
  floats,
  integers,
  lane,
  onEachBackendIfDeep,
  openEngine,
  oracle,
  words,
} from './helpers.ts';

/** Either side of a block, a tile, a run and a pass's span. */
const SHAPES = [
  [0, 3, 2],
  [2, 0, 3],
  [1, 1, 1],
  [3, 5, 7],
  [4, 256, 8],
  [5, 257, 12],
  [33, 9, 31],
  [259, 6, 261],
  [2, 4200, 3],
];

const SETUPS = [
  ['cpu', [], 'tasks'],
  ['cpu', ['tasks'], 'workgroups'],
  ['cpu', ['workgroups'], 'gathers'],
  ['webgpu', [], 'workgroups'],
  ['webgl2', [], 'gathers'],
].filter(([backend]) => backends.includes(backend));

describe.each(SETUPS)('matmul on %s without %j', (backend, without, strategy) => {
  test(`uses ${strategy}, and adds in the one order`, async () => {
    const engine = await openEngine(backend, { without });
    const check = (a, b, shape) =>
      expectHolds(
        matmul(engine, engine.buffer(a), engine.buffer(b), shape),
        oracle.productOf(a, b, shape),
        JSON.stringify(shape),
      );
    for (const [rows, inner, columns] of SHAPES)
      await check(floats(rows * inner, 1), floats(inner * columns, 2), { rows, inner, columns });
    await check(integers(15, 3), integers(35, 4), { rows: 3, inner: 5, columns: 7 });

    // What is not finite stays in its own row and column, and what is tiny is kept.
    const [a, b] = [floats(15, 5, -75, -65), floats(35, 6, -75, -65)];
    [a[5], b[7], b[34]] = [Infinity, NaN, -Infinity];
    await check(a, b, { rows: 3, inner: 5, columns: 7 });
    const { strategies, kernels } = await engine.profile();
    expect(strategies.matmul).toBe(strategy);
    // No pass was added to put its stores in order.
    expect(kernels.filter(({ name }) => !/^(multiply[A-Za-z0-9]+|\(fill\))$/.test(name))).toEqual(
      [],
    );
    await engine.dispose();
  });
});

test('the order of the oracle stays close to the exact product', () => {
  const [a, b] = [1, 2].map((seed) => floats(4096, seed).map(Math.abs));
  const exact = a.reduce((sum, x, k) => sum + x * b[k], 0);
  expect(oracle.productOf(a, b, { rows: 1, inner: 4096, columns: 1 })[0] / exact).toBeCloseTo(1, 6);
});

onEachBackendIfDeep('matrices', (setup) => {
  test.each([
    [0, 4],
    [1, 5],
    [33, 70],
  ])('transpose of %i by %i moves words and vectors', async (rows, columns) => {
    const { engine } = setup;
    const [plain, pairs] = [words(rows * columns), floats(2 * rows * columns)];
    const order = oracle.transposedOrder(rows, columns);
    await expectHolds(
      transpose(engine, engine.buffer(plain), { rows, columns }),
      oracle.picked(plain, order),
    );
    await expectHolds(
      transpose(engine, engine.buffer(pairs, f32x2), { rows, columns }),
      oracle.picked(pairs, order, 2),
    );
  });

  test.each([0, 10, 9002])('dot of %i sums the rounded products as reduce does', async (length) => {
    const { engine } = setup;
    const [a, b] = [floats(length, 1), floats(length, 2)];
    const products = a.map((x, k) => x * b[k]);
    await expectHolds(dot(engine, engine.buffer(a), engine.buffer(b)), [oracle.sumOf(products)]);
    const byLane = [0, 1].map((which) => oracle.sumOf(lane(products, 2, which)));
    await expectHolds(dot(engine, engine.buffer(a, f32x2), engine.buffer(b, f32x2)), byLane);
    const [p, q] = [integers(length, 3), integers(length, 4)];
    const wrapped = p.reduce((sum, x, k) => (sum + Math.imul(x, q[k])) | 0, 0);
    await expectHolds(dot(engine, engine.buffer(p), engine.buffer(q)), [wrapped]);
  });

  test('a wrong shape or type is refused', () => {
    const { engine } = setup;
    const [six, whole] = [engine.buffer(floats(6)), engine.buffer(words(6))];
    expect(() => matmul(engine, six, six, { rows: 2, inner: 3, columns: 3 })).toThrow(
      'matmul: b must have 3 × 3 = 9 elements, not 6',
    );
    expect(() => matmul(engine, six, six, { rows: 2, columns: 2 } as never)).toThrow(
      /inner must be a whole number/,
    );
    expect(() => matmul(engine, six, whole, { rows: 2, inner: 3, columns: 2 })).toThrow(
      /b must hold f32, not u32/,
    );
    expect(() => transpose(engine, six, { rows: 4, columns: 2 })).toThrow(InputError);
    expect(() => dot(engine, six, six.first(5))).toThrow(/equally long/);
  });
});
