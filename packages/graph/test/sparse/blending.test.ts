import { createLayout, sparseMatrix } from '@isobit/graph';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { backends, openEngine } from '../../../../test/engines.ts';
import { grid } from '../layout/graphs.ts';
import { matrixWithRows, orderedSums, randomVector } from './oracle.ts';

const LENGTHS = [0, 1, 33, 9000, 0, 64, 513, ...Array(300).fill(40), 0];

describe.runIf(backends.includes('webgl2'))('float blending, in fast mode on webgl2', () => {
  let engine;
  beforeAll(async () => {
    // Small planes, so that the rows span several.
    engine = await openEngine('webgl2', { fast: true, limits: { gridSide: 16 } });
  });
  afterAll(() => engine?.dispose());

  test.each([
    ['f32', 1, {}],
    ['f32x3', 3, { tileShards: 100 }],
    ['f32x4', 4, { storage: 'sell' }],
  ])('sums %s to rounding', async (type, lanes, options) => {
    const [csr, x] = [matrixWithRows(LENGTHS), randomVector(lanes * LENGTHS.length)];
    const out = engine.allocate(type, LENGTHS.length, 7);
    const sums = await sparseMatrix(engine, csr, options)
      .multiply(engine.buffer(x, type), out)
      .read();
    const expected = orderedSums(csr, x, lanes, 'multiply');
    expect(Math.max(...sums.map((sum, k) => Math.abs(sum - expected[k])))).toBeLessThan(2e-4);
    const { strategies } = await engine.profile({ reset: true });
    expect(strategies[options.storage ? 'neighbour sum, sliced' : 'neighbour sum']).toBe(
      'blending',
    );
  });

  test('blend adds to what is there, skips stray indices, and checks its buffers', async () => {
    const target = engine.allocate('f32', 3, 1);
    const indices = engine.buffer(Uint32Array.of(2, 0, 2, 3));
    const values = engine.buffer(Float32Array.of(1, 2, 4, 8));
    engine.blend(target, indices, values);
    expect([...(await target.read())]).toEqual([3, 1, 6]);
    expect(() => engine.blend(target, indices, values.first(3))).toThrow(/as many values/);
    expect(() => engine.blend(values, indices, values)).toThrow(/into itself/);
  });

  test('a layout takes the step of exact mode, to rounding', async () => {
    const cpu = await openEngine('cpu');
    const [fast, exact] = await Promise.all(
      [engine, cpu].map(async (each) => {
        const layout = await createLayout(each, grid(6, 6), { multilevel: false });
        await layout.step(2);
        return layout.readPositions();
      }),
    );
    await cpu.dispose();
    expect(Math.max(...fast.map((x, k) => Math.abs(x - exact[k])))).toBeLessThan(0.01);
    expect((await engine.profile()).strategies['neighbour sum']).toBe('blending');
  });
});
