import { digest } from '@isobit/engine';
import {
  communitiesOf,
  connectedComponents,
  createLayout,
  readGraph,
  resumeLayout,
  singleLinkage,
  spanningForest,
} from '@isobit/graph';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { adaptiveSteps } from '../../../../conformance/src/oracles/force-atlas.ts';
import { sortAlongCurve } from '../../src/layout/device/curve.ts';
import { cpuEngine } from './cpu-engine.ts';
import { cloud, distanceIn, graphOf, grid, network, positionsAfter } from './graphs.ts';

const setup = cpuEngine();
const after = (graph, steps, options?) => positionsAfter(setup.engine, graph, steps, options);
const read = (rows) => readGraph(Buffer.from(rows.join('\n')));

test("the order of a file's rows changes no bit", async () => {
  const { sources, targets, weights } = network(60, 150);
  const rows = Array.from(
    sources,
    (source, edge) => `n${source} n${targets[edge]} ${weights[edge]}`,
  );
  const [forwards, backwards] = await Promise.all(
    [rows, rows.toReversed()].map(async (order) => {
      const graph = await read(order);
      const ids = Array.from({ length: graph.nodeCount }, (_, node) => graph.nodeId(node));
      const start = ids.flatMap((id) => (id === 'n0' ? [5, 6] : [NaN, NaN]));
      const positions = await after(graph, 9, {
        reorderEvery: 4,
        positions: start,
        pinned: [ids.indexOf('n0')],
      });
      return Object.fromEntries(
        ids.map((id, node) => [id, [positions[2 * node], positions[2 * node + 1]]]),
      );
    }),
  );
  expect(Object.keys(backwards)).not.toEqual(Object.keys(forwards));
  expect(backwards).toEqual(forwards);
  expect(forwards.n0).toEqual([5, 6]);
});

test.each([
  [2, 1000, [6e7]],
  [2, 1, [-6e7, 3e5]],
  [3, 1000, [6e7, -6e7]],
])(
  'in %i dimensions, a cloud %i wide keeps its cells beside nodes at %j',
  async (dimensions, width, far) => {
    const bodies = cloud(2000, 4, width).map((x, k) => (k % 4 < dimensions ? x : 0));
    far.forEach((place, k) =>
      bodies.fill(place, 4 * 111 * (k + 1), 4 * 111 * (k + 1) + dimensions),
    );
    const { coarse } = sortAlongCurve(
      setup.engine,
      setup.engine.buffer(bodies, 'f32x4'),
      dimensions,
    );
    // Bodies that share a key are summed pair by pair.
    expect(new Set(await coarse.read()).size).toBeGreaterThan(1000);
  },
);

describe('distances', () => {
  const rows = ['hub a 10', 'hub b 10', 'hub c 10', 'hub d 40', 'hub e 40', 'hub f 40'];
  const ratio = (positions) => distanceIn(positions, 0, 4) / distanceIn(positions, 0, 1);

  test('an edge of four times the distance is about four times as long', async () => {
    const graph = await read(['from to distance', ...rows]);
    expect(Math.abs(ratio(await after(graph, 200)) - 4)).toBeLessThan(1);
    expect(ratio(await after(graph, 200, { distances: false }))).toBeLessThan(1);
    expect(ratio(await after(await read(rows), 200, { distances: true }))).toBeGreaterThan(3);
  });

  test('an edge that is added after a checkpoint is a distance too, and none is negative', async () => {
    const first = await createLayout(setup.engine, await read(rows), { distances: true });
    const layout = await resumeLayout(setup.engine, await first.checkpoint());
    const adding = (weight) => ({ addNodes: 1, addEdges: graphOf(8, [[0, 7]], [weight]) });
    await expect(layout.update(adding(-1))).rejects.toThrow(/cannot be negative/);
    await layout.update(adding(120));
    await layout.step(200);
    const positions = await layout.readPositions();
    expect(distanceIn(positions, 0, 7)).toBeGreaterThan(1.5 * distanceIn(positions, 0, 4));
  });
});

test('one number gives every node its size', async () => {
  const sized = (sizes) => after(grid(3, 2), 5, { adjustSizes: true, sizes });
  expect(await sized(7)).toEqual(await sized([7, 7, 7, 7, 7, 7]));
  expect(await sized(7)).not.toEqual(await sized(1));
  await expect(sized(-1)).rejects.toThrow(/size of node 0/);
});

test('every job and wait rejects with the reason of its signal, and the layout stays usable', async () => {
  const { engine } = setup;
  const graph = grid(3, 2);
  const [layout, forest] = [await createLayout(engine, graph), await spanningForest(engine, graph)];
  const checkpoint = await layout.checkpoint();
  const jobs = [
    (signal) => spanningForest(engine, graph, { signal }),
    (signal) => connectedComponents(engine, graph, { signal }),
    (signal) => singleLinkage(engine, graph, forest, { count: 2, signal }),
    (signal) => createLayout(engine, graph, { signal }),
    (signal) => resumeLayout(engine, checkpoint, { signal }),
    (signal) => layout.run({ signal }),
    (signal) => layout.step(1, { signal }),
    (signal) => layout.update({ addNodes: 1 }, { signal }),
    (signal) => layout.checkpoint({ signal }),
    (signal) => layout.readPositions({ signal }),
  ];
  for (const job of jobs) {
    await expect(job(AbortSignal.abort('before'))).rejects.toBe('before');
    const controller = new AbortController();
    const running = job(controller.signal);
    controller.abort('during');
    await expect(running).rejects.toBe('during');
  }
  await expect(layout.step(4e9, { signal: AbortSignal.timeout(20) })).rejects.toMatchObject({
    name: 'TimeoutError',
  });
  expect(await layout.readPositions()).toHaveLength(12);
});

test('a checkpoint that release 0.1.0 wrote carries on by the formulas', async () => {
  const layout = await resumeLayout(
    setup.engine,
    readFileSync(new URL('release-0.1.0.checkpoint', import.meta.url)),
  );
  expect([layout.nodeCount, layout.iteration, layout.settings.reorderEvery]).toEqual([40, 3, 2]);
  await layout.step(3);
  const physics = { dimensions: 3, scalingRatio: 2, gravity: 1, pinned: [5] };
  const expected = adaptiveSteps(network(40, 90), cloud(40, 3), physics, 6);
  const positions = await layout.readPositions();
  expect([...positions]).toEqual([...expected].map((x) => expect.closeTo(x, 2)));
  // The bits that the release itself went on to.
  expect(await digest(positions)).toBe(
    '1fbf47eabe28e09b2ee44917fe15ec0ef3acfd137ecde8d6d73233c0776e1580',
  );
});

test('communities are the cliques of a ring of cliques, the largest first', () => {
  const cliques = [
    [0, 1, 2, 3],
    [4, 5, 6, 7, 8, 9],
    [10, 11, 12, 13, 14],
  ];
  const inside = cliques.flatMap((nodes) =>
    nodes.flatMap((a) => nodes.filter((b) => a < b).map((b) => [a, b])),
  );
  const graph = graphOf(16, [...inside, [3, 4], [9, 10], [14, 0]]);
  expect(communitiesOf(graph).join('')).toBe('2222000000111113');
});
