import { digest } from '@isobit/engine';
import { readGraph, sparseMatrix } from '@isobit/graph';
import { InputError } from '@isobit/ir';
import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { onEachBackendIfDeep, openEngine, takesRepeats } from '../../../../test/engines.ts';
import { sharedData } from '../../../../test/shared-data.ts';
import { matrixWithRows, orderedSums, randomVector } from './oracle.ts';

const TYPES = [undefined, 'f32', 'f32x2', 'f32x3', 'f32x4'];
const STRATEGY = {
  cpu: 'row blocks',
  reference: 'row blocks',
  webgpu: 'workgroups',
  webgl2: 'segments',
};
const LENGTHS = [0, 1, 7, 8, 9, 63, 64, 65, 0, 128, 129, 513, 1025, 4097, 9000, 3, 24, 56, 0];
const folder = sharedData('graphs');
const digests = new Map();

async function apply(engine, source, x, lanes, form, options) {
  const matrix = sparseMatrix(engine, source, options);
  const vector = engine.buffer(x, TYPES[lanes]);
  const sums = matrix[form](vector);
  const result = await sums.read();
  for (const held of [matrix, vector, sums]) held.dispose();
  return result;
}

onEachBackendIfDeep('sparse matrices', (setup) => {
  test.each([
    [1, 'multiply', true],
    [2, 'laplacian', true],
    [3, 'multiply', false],
    [4, 'laplacian', false],
  ])('%i lanes, %s, weighted %s: the documented order', async (lanes, form, weighted) => {
    const matrix = matrixWithRows(LENGTHS, { weighted });
    const x = randomVector(LENGTHS.length * lanes);
    expect(await apply(setup.engine, matrix, x, lanes, form)).toEqual(
      orderedSums(matrix, x, lanes, form),
    );
    expect((await setup.engine.profile()).liveBytes).toBe(0);
  });

  test.each([1e-32, 1e-41])('terms near %d count', async (size) => {
    const matrix = matrixWithRows(LENGTHS);
    const x = randomVector(LENGTHS.length).map((value) => value * size);
    expect(await apply(setup.engine, matrix, x, 1, 'multiply')).toEqual(
      orderedSums(matrix, x, 1, 'multiply'),
    );
  });

  test.each([
    { shardSize: 8 },
    { shardSize: 128 },
    { shardSize: 1024 },
    { shardSize: 16, tileShards: 5 },
    { storage: 'sell' },
    { storage: 'sell', shardSize: 8, tileShards: 20 },
  ])('%o changes no bit', async (options) => {
    const [matrix, x] = [matrixWithRows(LENGTHS), randomVector(LENGTHS.length)];
    expect(await apply(setup.engine, matrix, x, 1, 'multiply', options)).toEqual(
      orderedSums(matrix, x, 1, 'multiply'),
    );
  });

  test('a hub with a million neighbours takes a few passes and one read-back', async () => {
    const lengths = [2, 1_000_000, ...Array(500).fill(3)];
    const [matrix, x] = [matrixWithRows(lengths), randomVector(lengths.length)];
    await setup.engine.profile({ reset: true });
    expect(await apply(setup.engine, matrix, x, 1, 'multiply')).toEqual(
      orderedSums(matrix, x, 1, 'multiply'),
    );
    const { strategies, passes, readBacks } = await setup.engine.profile();
    expect(strategies['neighbour sum']).toBe(STRATEGY[setup.backend]);
    expect(passes).toBeLessThanOrEqual({ webgpu: 4, webgl2: 7 }[setup.backend] ?? 5);
    expect(readBacks).toBe(1);
  });

  test('a matrix with no hub takes at most two passes', async () => {
    await setup.engine.profile({ reset: true });
    await apply(
      setup.engine,
      matrixWithRows(Array(300).fill(100)),
      randomVector(300),
      1,
      'multiply',
    );
    expect((await setup.engine.profile()).passes).toBeLessThanOrEqual(2);
  });

  test('a product underflows, and a tiny factor of a large one counts', async () => {
    const matrix = {
      rowStarts: Int32Array.of(0, 1, 2, 3, 4),
      columns: Int32Array.of(0, 0, 1, 0),
      weights: Float64Array.of(2 ** -60, 2 ** 100, 2 ** 100, 1e-42),
      columnCount: 2,
    };
    const sums = await apply(
      setup.engine,
      matrix,
      Float32Array.of(2 ** -110, 2 ** -140),
      1,
      'multiply',
    );
    expect([...sums]).toEqual([0, 2 ** -10, 2 ** -40, 0]);
  });

  test('the Laplacian loses nothing far from the origin, and mirrors on request', async () => {
    const path = {
      nodeCount: 3,
      sources: Uint32Array.of(0, 1, 2),
      targets: Uint32Array.of(1, 2, 2),
    };
    const x = Float32Array.of(16_000_001, 16_000_002, 16_000_005);
    expect([...(await apply(setup.engine, path, x, 1, 'laplacian'))]).toEqual([1, 3, 0]);
    expect([...(await apply(setup.engine, path, x, 1, 'laplacian', { mirror: true }))]).toEqual([
      1, 2, -3,
    ]);
  });

  test('no rows, and no entries', async () => {
    expect([
      ...(await apply(setup.engine, matrixWithRows([]), randomVector(0), 1, 'multiply')),
    ]).toEqual([]);
    expect([
      ...(await apply(setup.engine, matrixWithRows([0, 0]), randomVector(2), 1, 'multiply')),
    ]).toEqual([0, 0]);
  });

  test.runIf(folder && takesRepeats(setup.backend))(
    'real graphs match an f64 sum, with one digest everywhere',
    async () => {
      for (const file of readdirSync(folder).filter((name) => !/README|expected/.test(name))) {
        const graph = await readGraph(`${folder}/${file}`);
        const x = randomVector(graph.nodeCount);
        const [exact, sizes] = [0, 1].map(() => new Float64Array(graph.nodeCount));
        graph.sources.forEach((source, edge) => {
          const target = graph.targets[edge];
          const mirrored = graph.symmetry === 'one-triangle' && source !== target;
          for (const [row, column] of mirrored
            ? [
                [source, target],
                [target, source],
              ]
            : [[source, target]]) {
            exact[row] += (graph.weights?.[edge] ?? 1) * x[column];
            sizes[row] += Math.abs((graph.weights?.[edge] ?? 1) * x[column]);
          }
        });
        const sums = await apply(setup.engine, graph, x, 1, 'multiply');
        expect(
          sums.findIndex((sum, row) => !(Math.abs(sum - exact[row]) <= 1e-6 * sizes[row])),
          file,
        ).toBe(-1);
        const found = await digest(sums);
        expect(found, file).toBe(digests.get(file) ?? found);
        digests.set(file, found);
      }
    },
  );
});

describe('sparse matrices', () => {
  const good = { rowStarts: Uint32Array.of(0, 1, 2), columns: Uint32Array.of(1, 0) };

  test.each([
    [{ ...good, rowStarts: [0, 1, 2] }, {}, /rowStarts must be a Uint32Array/],
    [{ ...good, rowStarts: Uint32Array.of(1, 2, 3) }, {}, /must run from 0/],
    [{ ...good, rowStarts: Uint32Array.of(0, 3, 2) }, {}, /row 1 ends before/],
    [{ ...good, columns: Int32Array.of(0, -1) }, {}, /entry 1 is in column -1/],
    [{ ...good, weights: Float32Array.of(1) }, {}, /2 columns but 1 weights/],
    [{ ...good, weights: Float64Array.of(1, 1e40) }, {}, /entry 1 is 1e\+40/],
    [{ ...good, weights: Float32Array.of(NaN, 1) }, {}, /entry 0 is NaN/],
    [good, { shardSize: 48 }, /power of two/],
    [null, {}, /expected \{ rowStarts/],
  ])('refuse bad input (%#)', async (matrix, options, message) => {
    const engine = await openEngine('reference', { selfTest: false });
    expect(() => sparseMatrix(engine, matrix, options)).toThrow(message);
  });

  test('refuse vectors that do not fit, and count shards', async () => {
    const engine = await openEngine('reference', { selfTest: false });
    const matrix = sparseMatrix(engine, matrixWithRows([0, 8, 9]), { shardSize: 8 });
    const x = engine.allocate('f32', 3);
    expect([...matrix.shardsPerRow()]).toEqual([0, 1, 2]);
    expect(() => matrix.multiply(engine.allocate('f32', 2))).toThrow(
      /2 elements, but .* 3 columns/,
    );
    expect(() => matrix.multiply(engine.allocate('u32', 3))).toThrow(InputError);
    expect(() => matrix.multiply(x, x)).toThrow(/different buffers/);
    matrix.dispose();
    expect(() => matrix.multiply(x)).toThrow(/disposed/);
  });
});
