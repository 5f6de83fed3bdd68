import { InputError } from '@isobit/ir';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  onEachBackendIfDeep,
  openEngine,
  randomWords,
  takesRepeats,
} from '../../../test/engines.ts';
import { sharedData } from '../../../test/shared-data.ts';
import { connectedComponents, readGraph, singleLinkage, spanningForest } from '../src/index.ts';
import { kruskal } from '../../../conformance/src/oracles/kruskal.ts';

const graphOf = (nodeCount, edges, Weights = Float64Array) => ({
  nodeCount,
  sources: Uint32Array.from(edges, ([a]) => a),
  targets: Uint32Array.from(edges, ([, b]) => b),
  weights: edges[0]?.length === 3 ? Weights.from(edges, ([, , weight]) => weight) : undefined,
});

function randomGraph(nodeCount, edgeCount, weight, Weights) {
  const next = randomWords(nodeCount + edgeCount);
  const edge = () => [next() % nodeCount, next() % nodeCount, ...(weight ? [weight(next)] : [])];
  return graphOf(nodeCount, Array.from({ length: edgeCount }, edge), Weights);
}

const chain = (length, weight) =>
  graphOf(
    length + 1,
    Array.from({ length }, (_, k) => [k + 1, k, weight(k)]),
  );
const EXTREMES = [0, -0, 1, -1, Infinity, -Infinity, 5e-324, -5e-324, 1e300, -1e300, 0.1];

const GRAPHS = {
  'no nodes': graphOf(0, []),
  'no edges': graphOf(5, []),
  'only self-loops': graphOf(2, [
    [0, 0, 1],
    [1, 1, -1],
  ]),
  'one node with a loop': graphOf(1, [[0, 0, 3]]),
  'zeros of both signs, which tie': graphOf(
    4,
    [
      [0, 1, 0],
      [1, 0, -0],
      [2, 3, -0],
      [3, 2, 0],
    ],
    Float32Array,
  ),
  'no weights': randomGraph(900, 9000),
  'few distinct weights': randomGraph(900, 9000, (next) => (next() % 5) - 2),
  'f32 weights, with isolated nodes': randomGraph(
    3000,
    2000,
    (next) => next() / 2 ** 31 - 1,
    Float32Array,
  ),
  'f64 weights that are equal as f32': randomGraph(
    900,
    9000,
    (next) => (next() % 2 ? 1 : -1) * (1 + (next() % 999) * 2 ** -52),
  ),
  'extreme weights': randomGraph(300, 700, (next) => EXTREMES[next() % EXTREMES.length]),
  'many extreme weights': randomGraph(700, 5000, (next) => EXTREMES[next() % EXTREMES.length]),
  'a chain that merges in one round': chain(70_000, (k) => k),
  'a chain that halves in each round': chain(1023, (k) => -Math.clz32((k + 1) & ~k)),
  'a star': graphOf(
    20_001,
    Array.from({ length: 20_000 }, (_, k) => [7, k < 7 ? k : k + 1, k % 3]),
  ),
};

async function expectKruskal(engine, graph, maximum) {
  const forest = await spanningForest(engine, graph, { maximum });
  const wanted = kruskal(graph, { maximum });
  expect(forest.components).toBe(wanted.components);
  expect(forest.edges.findIndex((edge, k) => edge !== wanted.edges[k])).toBe(-1);
  expect(forest.labels.findIndex((label, k) => label !== wanted.labels[k])).toBe(-1);
  expect([forest.edges.length, forest.labels.length]).toEqual([
    wanted.edges.length,
    graph.nodeCount,
  ]);
  return forest;
}

const folder = sharedData('graphs');
const expected = folder ? JSON.parse(readFileSync(`${folder}/expected.json`, 'utf8')) : {};
const STRATEGY = {
  cpu: 'sorted edges',
  reference: 'sorted edges',
  webgpu: 'atomic min',
  webgl2: 'segmented min',
};

onEachBackendIfDeep('spanning forests', (setup) => {
  test.each(Object.keys(GRAPHS))("are Kruskal's with %s", async (name) => {
    for (const maximum of [false, true]) await expectKruskal(setup.engine, GRAPHS[name], maximum);
  });

  const files = takesRepeats(setup.backend) ? Object.keys(expected) : [];
  test.each(files)('have the published totals for %s', async (file) => {
    const graph = await readGraph(`${folder}/${file}`);
    for (const [maximum, key] of [
      [false, 'minWeight'],
      [true, 'maxWeight'],
    ]) {
      const { edges, components, totalWeight } = await expectKruskal(setup.engine, graph, maximum);
      expect([edges.length, components]).toEqual([
        expected[file].treeEdges,
        expected[file].components,
      ]);
      expect(Math.abs(totalWeight / expected[file][key] - 1)).toBeLessThan(1e-15);
    }
  });

  test('use the fitting strategy, few passes and read-backs, and leave nothing allocated', async () => {
    const { engine, backend } = setup;
    await engine.profile({ reset: true });
    await spanningForest(engine, GRAPHS['a chain that halves in each round']);
    const { strategies, passes, readBacks, liveBytes } = await engine.profile();
    expect(strategies['cheapest edge']).toBe(STRATEGY[backend]);
    // Ten rounds are needed, and a GPU looks after every third of twelve. The CPU has no rounds.
    expect(passes).toBeLessThanOrEqual(12 * (backend === 'webgl2' ? 30 : 18));
    expect(readBacks).toBe(backend === 'cpu' ? 4 : 7);
    expect(liveBytes).toBe(0);
  });
});

test.each([
  [{ threads: 1 }, 'sorted edges'],
  [{ threads: 3 }, 'sorted edges'],
  [{ without: ['tasks'] }, 'atomic min'],
  [{ without: ['tasks', 'atomics', 'stores', 'workgroups'] }, 'segmented min'],
])('the forest is the same with %j', async (options, strategy) => {
  const engine = await openEngine('cpu', options);
  for (const graph of Object.values(GRAPHS)) await expectKruskal(engine, graph, false);
  expect((await engine.profile()).strategies['cheapest edge']).toBe(strategy);
  await engine.dispose();
});

describe('on the CPU', async () => {
  const engine = await openEngine('cpu');

  test.each([
    ['spread out', (next) => next() / 3 - 1e9, Float64Array],
    ['spread out, as f32', (next) => next() / 3 - 1e9, Float32Array],
    ['whole', (next) => next() % 300, Float64Array],
    ['a few tenths', (next) => (next() % 9) / 10, Float64Array],
    [
      'close together, but for a few',
      (next) => (next() % 50 ? 1 + (next() % 9999) * 2 ** -52 : 1e-300 * 1e60 ** (next() % 9)),
      Float64Array,
    ],
  ])('edges that fill several buckets, with weights that are %s', async (_, weight, Weights) => {
    const graph = randomGraph(9000, 40_001, weight, Weights);
    for (const maximum of [false, true]) await expectKruskal(engine, graph, maximum);
  });

  const path = graphOf(6, [
    [0, 1, 1],
    [1, 2, 9],
    [2, 3, 2],
    [3, 4, 5],
  ]);

  test.each([
    [
      graphOf(3, [
        [0, 1, 1],
        [1, 2, NaN],
      ]),
      'the weight of edge 1 is NaN',
    ],
    [
      graphOf(3, [
        [0, 1],
        [1, 3],
      ]),
      'edge 1 joins nodes 1 and 3, but nodes are numbered below 3',
    ],
    [{ ...path, weights: new Float32Array(2) }, 'there are 4 sources but 2 weights'],
    [{ ...path, nodeCount: 1.5 }, 'nodeCount must be a whole number'],
  ])('bad input %# is refused', async (graph, message) => {
    await expect(spanningForest(engine, graph)).rejects.toThrow(InputError);
    await expect(spanningForest(engine, graph)).rejects.toThrow(message);
  });

  test.each([
    ['sources', Float64Array, 900, 'edge 8998 joins nodes 900 and'],
    ['targets', Float32Array, 0xffffffff, 'and 4294967295, but nodes'],
    ['weights', Float32Array, NaN, 'the weight of edge 8998 is NaN'],
    ['weights', Float64Array, NaN, 'the weight of edge 8998 is NaN'],
  ])(
    'a fault among many %s is refused, and frees the buffers',
    async (name, Weights, value, message) => {
      const graph = randomGraph(900, 8999, (next) => next() % 9, Weights);
      graph[name][8998] = value;
      await expect(spanningForest(engine, graph)).rejects.toThrow(message);
      expect((await engine.profile()).liveBytes).toBe(0);
    },
  );

  test('a NaN that differs from infinity only in its low word is refused', async () => {
    const graph = randomGraph(900, 9000, () => -Infinity);
    new Uint32Array(graph.weights.buffer)[2 * 4321] = 1;
    await expect(spanningForest(engine, graph)).rejects.toThrow('the weight of edge 4321 is NaN');
  });

  test('an aborted run rejects and frees its buffers', async () => {
    await expect(spanningForest(engine, path, { signal: AbortSignal.abort() })).rejects.toThrow(
      /abort/,
    );
    expect((await engine.profile()).liveBytes).toBe(0);
  });

  test('the total survives cancellation between large weights', async () => {
    expect(
      (
        await spanningForest(
          engine,
          graphOf(4, [
            [0, 1, 1e20],
            [1, 2, 1],
            [2, 3, -1e20],
          ]),
        )
      ).totalWeight,
    ).toBe(1);
  });

  test('components', async () => {
    expect(await connectedComponents(engine, path)).toEqual({
      labels: Uint32Array.of(0, 0, 0, 0, 0, 5),
      count: 2,
    });
  });

  test.each([
    [false, { count: 3 }, [0, 0, 2, 2, 2, 5]],
    [false, { count: 1 }, [0, 0, 0, 0, 0, 5]],
    [false, { count: 99 }, [0, 1, 2, 3, 4, 5]],
    [false, { threshold: 2 }, [0, 0, 2, 2, 4, 5]],
    [true, { count: 3 }, [0, 1, 1, 1, 1, 5]],
    [true, { threshold: 5 }, [0, 1, 1, 3, 3, 5]],
  ])('single linkage, maximum %s, cut by %j', async (maximum, cut, labels) => {
    const clusters = await singleLinkage(
      engine,
      path,
      await spanningForest(engine, path, { maximum }),
      cut,
    );
    expect(clusters).toEqual({ labels: Uint32Array.from(labels), count: new Set(labels).size });
  });
});
