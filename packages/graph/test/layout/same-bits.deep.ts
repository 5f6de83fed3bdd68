import { digest } from '@isobit/engine';
import { createLayout, readGraph } from '@isobit/graph';
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { onEachBackend } from '../../../../test/engines.ts';
import { sharedData } from '../../../../test/shared-data.ts';
import { AWKWARD, overreach } from './awkward.ts';
import { cpuEngine } from './cpu-engine.ts';
import { network, positionsAfter, star } from './graphs.ts';

const reference = cpuEngine();
const folder = sharedData('graphs');
const files = folder ? readdirSync(folder).filter((name) => !/README|expected/.test(name)) : [];
/** A software driver takes minutes over the start and 500 steps of a larger graph. */
const MOST_NODES_IN_FULL = 3500;

onEachBackend('layout', (setup) => {
  const expectSame = async (graph, steps, options, own = {}) => {
    const found = positionsAfter(setup.engine, graph, steps, { ...options, ...own });
    const expected = positionsAfter(reference.engine, graph, steps, options);
    expect(await digest(found)).toBe(await digest(expected));
  };

  test.for([
    [{}, { storage: 'sell' }],
    [{ linLogMode: true }, { storage: 'sell' }],
    [{ edgeFraction: 0.5, reorderEvery: 2 }, {}],
  ])('%o with %o has the digest of one CPU thread', ([options, own]) =>
    expectSame(network(600, 4000), 5, { ...options, multilevel: false }, own),
  );

  test.for(files)('%s has the digest of one CPU thread', async (file) => {
    const graph = await readGraph(`${folder}/${file}`);
    const isInFull = graph.nodeCount <= MOST_NODES_IN_FULL || !setup.engine.info.software;
    await expectSame(graph, isInFull ? 500 : 10, { multilevel: isInFull });
  });

  test.for(AWKWARD)('so does an awkward graph: %s', ([, graph, options]) =>
    expectSame(graph, 20, { ...options, multilevel: false }),
  );

  test.for([
    [34_000, { dimensions: 2 }],
    [5000, { dimensions: 3 }],
    [2000, { dimensions: 3, integrator: 'kdk', outboundAttractionDistribution: true }],
    [2000, { adjustSizes: true, gravity: 1 }],
    [2000, { edgeForce: (distance, weight) => distance.sqrt().mul(weight) }],
  ])('so do %i nodes with %o', ([nodes, options]) =>
    expectSame(network(nodes, 3 * nodes), 3, { ...options, multilevel: false }),
  );
});

test('a star with a million leaves stays in one piece, around its hub', async () => {
  const graph = star(1_000_000);
  const layout = await createLayout(reference.engine, graph);
  await layout.step(30);
  const positions = await layout.readPositions();
  expect(overreach(graph, positions, layout.settings)).toBeLessThan(1);
  const radii = new Float32Array(1_000_000)
    .map((_, k) =>
      Math.hypot(positions[2 * k + 2] - positions[0], positions[2 * k + 3] - positions[1]),
    )
    .sort();
  expect(radii.at(-1)).toBeLessThan(3 * radii[500_000]);
});
