import { createLayout, readGraph } from '@isobit/graph';
import { describe, expect, test } from 'vitest';
import { isDeep } from '../../../../test/engines.ts';
import { sharedData } from '../../../../test/shared-data.ts';
import { AWKWARD, overreach } from './awkward.ts';
import { cpuEngine } from './cpu-engine.ts';
import { grid, positionsAfter } from './graphs.ts';
import { qualityOf } from './quality.ts';

const setup = cpuEngine();
const folder = sharedData('graphs');

describe.each(['adaptive', 'kdk'])('with the %s integrator, nothing flies off', (integrator) => {
  test.each(AWKWARD)('%s', async (_, graph, options) => {
    const layout = await createLayout(setup.engine, graph, { ...options, integrator });
    await layout.step(100);
    const positions = await layout.readPositions();
    expect(positions.length).toBe(2 * graph.nodeCount);
    expect(overreach(graph, positions, layout.settings)).toBeLessThan(1.5);
    const places = new Set(
      Array.from({ length: graph.nodeCount }, (_, k) => `${positions.subarray(2 * k, 2 * k + 2)}`),
    );
    expect(places.size).toBe(graph.nodeCount);
    layout.dispose();
  });
});

/** The share of a grid's squares that are drawn the other way round from most. */
function flippedShare(positions, columns, rows) {
  let clockwise = 0;
  for (let node = 0; node < columns * (rows - 1); node++) {
    if ((node + 1) % columns === 0) continue;
    const [a, b] = [1, columns].map((step) =>
      [0, 1].map((axis) => positions[2 * (node + step) + axis] - positions[2 * node + axis]),
    );
    if (a[0] * b[1] < a[1] * b[0]) clockwise++;
  }
  const share = clockwise / ((columns - 1) * (rows - 1));
  return Math.min(share, 1 - share);
}

describe('a grid', () => {
  const flipsWith = async (columns, rows, options) =>
    flippedShare(
      await positionsAfter(setup.engine, grid(columns, rows), 150, options),
      columns,
      rows,
    );

  test.each([
    [40, 40, {}],
    [40, 40, { seed: 2 }],
    [60, 20, { seed: 3 }],
    [40, 40, { integrator: 'kdk' }],
    [40, 40, { reorderEvery: 40 }],
  ])('of %i by %i unfolds with %o', async (columns, rows, options) => {
    expect(await flipsWith(columns, rows, options)).toBeLessThan(0.01);
  });

  test('stays tangled without the multilevel start', async () => {
    expect(await flipsWith(40, 40, { multilevel: false })).toBeGreaterThan(0.1);
  });

  test('unfolds around a pinned node', async () => {
    const positions = new Float32Array(2 * 1600).fill(NaN).fill(25, 1640, 1642);
    const found = await positionsAfter(setup.engine, grid(40, 40), 150, {
      positions,
      pinned: [820],
    });
    expect([...found.subarray(1640, 1642)]).toEqual([25, 25]);
    expect(flippedShare(found, 40, 40)).toBeLessThan(0.01);
  });

  test.each([{ dimensions: 3 }, { edgeFraction: 0.7 }, { linLogMode: true }])(
    'keeps its shape with %o',
    async (options) => {
      const graph = grid(25, 25);
      const positions = await positionsAfter(setup.engine, graph, 200, options);
      expect(qualityOf(graph, positions).stress).toBeLessThan(0.05);
    },
  );
});

// graphology-layout-forceatlas2 0.10.1 after 500 steps, as bench/cases/layout-quality.ts runs it.
test
  .skipIf(!folder)
  .each([
    ['miserables.json', 0.5328, 0.1342],
    ['us-airports.gexf', 0.1926, 0.1488],
    ['celegansneural.gml', 0.2518, 0.1673],
    ['netscience.mtx', 0.8969, 0.2115],
    ['rome99.gr', 0.2935, 0.2586],
    ...(isDeep ? [['4elt.graph', 0.122, 0.2989]] : []),
  ])("%s is drawn at least as well as graphology's", async (file, preservation, stress) => {
  const graph = await readGraph(`${folder}/${file}`);
  const layout = await createLayout(setup.engine, graph);
  await layout.run();
  const ours = qualityOf(graph, await layout.readPositions());
  // A mesh or a road network that has unfolded is far better than one that has not.
  const margin = /4elt|rome/.test(file) ? 2 : 1;
  expect(ours.preservation).toBeGreaterThan(margin * preservation);
  expect(ours.stress).toBeLessThan(stress / margin);
});
