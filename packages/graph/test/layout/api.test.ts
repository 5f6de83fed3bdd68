import { createLayout, resumeLayout } from '@isobit/graph';
import { InputError } from '@isobit/ir';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { adaptiveSteps } from '../../../../conformance/src/oracles/force-atlas.ts';
import { cpuEngine } from './cpu-engine.ts';
import { undisposedBytes } from '../../../../test/engines.ts';
import { cloud, distanceIn, graphOf, grid, network, positionsAfter, star } from './graphs.ts';

const setup = cpuEngine();
const open = (graph, options?) => createLayout(setup.engine, graph, options);
const after = (graph, steps, options?) => positionsAfter(setup.engine, graph, steps, options);
const edgesOf = (...pairs) => {
  const { sources, targets } = graphOf(0, pairs);
  return { sources, targets };
};
const path = graphOf(
  3,
  [
    [0, 1],
    [1, 2],
  ],
  [2, 3],
);

describe('input', () => {
  test("d3's nodes and links and a graphology graph give what typed arrays do", async () => {
    const own = { positions: [1, 2, 30, 4, -5, 60], pinned: [1], sizes: [1, 4, 1] };
    const expected = await after(path, 9, { ...own, adjustSizes: true });
    const d3 = {
      nodes: [
        { id: 'a', x: 1, y: 2 },
        { id: 'b', x: 0, y: 0, fx: 30, fy: 4, size: 4 },
        { id: 'c', x: -5, y: 60 },
      ],
      links: [
        { source: 'a', target: 'b', value: 2 },
        { source: 'b', target: 'c', value: 3 },
      ],
    };
    const graphology = {
      export: () => ({
        nodes: [
          { key: 'a', attributes: { x: 1, y: 2 } },
          { key: 'b', attributes: { x: 30, y: 4, fixed: true, size: 4 } },
          { key: 'c', attributes: { x: -5, y: 60 } },
        ],
        edges: d3.links.map(({ value, ...ends }) => ({ ...ends, attributes: { weight: value } })),
      }),
    };
    for (const graph of [d3, graphology])
      expect(await after(graph, 9, { adjustSizes: true })).toEqual(expected);
    expect([...expected.subarray(2, 4)]).toEqual([30, 4]);
  });

  test('edges that a file lists from both ends pull once', async () => {
    const both = {
      ...graphOf(
        3,
        [
          [0, 1],
          [1, 0],
          [1, 2],
          [2, 1],
        ],
        [2, 2, 3, 3],
      ),
      symmetry: 'both-directions',
    };
    expect(await after(both, 5)).toEqual(await after(path, 5));
  });

  test('given positions are the start, and the seed decides the rest', async () => {
    const [graph, positions] = [grid(6, 6), cloud(36, 2)];
    expect(await after(graph, 0, { positions })).toEqual(positions);
    expect(await after(graph, 2, { seed: 5 })).toEqual(await after(graph, 2, { seed: 5 }));
    expect(await after(graph, 2, { seed: 5 })).not.toEqual(await after(graph, 2, { seed: 6 }));
  });

  test('a setting of the forces leaves the springs as Gephi has them', async () => {
    const graph = network(40, 120);
    const plain = await after(graph, 3, { tighten: false });
    expect(await after(graph, 3, { scalingRatio: 10 })).toEqual(plain);
    expect(await after(graph, 3)).not.toEqual(plain);
  });

  test.each([
    [null, {}, /expected \{ nodeCount/],
    [graphOf(2, [[0, 2]]), {}, /edge 0 joins nodes 0 and 2/],
    [graphOf(2, [[0, 1]], [NaN]), {}, /edge 0 is NaN/],
    [path, { gravitation: 1 }, /no option "gravitation"/],
    [path, { dimensions: 4 }, /dimensions must be 2 or 3/],
    [path, { barnesHutTheta: NaN }, /barnesHutTheta must be a number from 0/],
    [path, { seed: 1.5 }, /seed must be a whole number/],
    [path, { multilevel: 'no' }, /multilevel must be true or false/],
    [path, { positions: [1, 2] }, /expected 6 coordinates/],
    [path, { positions: [0, 0, 1, 1, Infinity, 2] }, /not Infinity/],
    [path, { pinned: [1] }, /node 1 is pinned but has no position/],
    [path, { sizes: [1, -1, 1] }, /size of node 1/],
  ])('is refused when wrong (%#)', async (graph, options, message) => {
    const refusal = open(graph, options);
    await expect(refusal).rejects.toThrow(message);
    await expect(refusal).rejects.toThrow(InputError);
  });

  test('too many nodes are refused at once', async () => {
    await expect(open(graphOf(2 ** 24 + 1, []))).rejects.toThrow(InputError);
    await expect((await open(path)).update({ addNodes: 2 ** 24 })).rejects.toThrow(InputError);
  });
});

describe('running', () => {
  test('steps add up however they are split, and fill one buffer', async () => {
    const [graph, options] = [network(80, 200), { reorderEvery: 4, edgeFraction: 0.8 }];
    const layout = await open(graph, options);
    const { positions } = layout;
    await Promise.all([layout.step(), layout.step(3), layout.step(0), layout.step(2)]);
    await layout.run({ iterations: 5 });
    expect([layout.iteration, positions.type]).toEqual([11, 'f32x2']);
    expect(layout.positions).toBe(positions);
    expect(await positions.read()).toEqual(await after(graph, 11, options));
  });

  test("reordering is invisible in the user's ids", async () => {
    const graph = network(200, 600);
    const options = { positions: cloud(200, 2), pinned: [7], barnesHutTheta: 0 };
    const [plain, reordered] = await Promise.all(
      [0, 2].map((reorderEvery) => after(graph, 5, { ...options, reorderEvery })),
    );
    expect(Math.max(...plain.map((x, k) => Math.abs(x - reordered[k])))).toBeLessThan(0.01);
    const layout = await open(star(100), { reorderEvery: 1, shardSize: 8 });
    await layout.step(2);
    expect([...layout.shardsPerNode()]).toEqual([13, ...Array(100).fill(1)]);
  });

  test('a run stops once it converges, and reports progress', async () => {
    const reports = [];
    const onProgress = (progress) => reports.push(progress);
    const layout = await open(grid(5, 5), { onProgress });
    const { iterations, converged } = await layout.run({ iterations: 5000, onProgress });
    expect([converged, iterations < 1000]).toEqual([true, true]);
    expect(reports[0].phase).toBe('start');
    expect(reports.at(-1)).toEqual({ phase: 'steps', done: iterations, total: 5000 });
    const before = await layout.readPositions();
    expect(await layout.run({ iterations: 50, tolerance: 0 })).toEqual({
      iterations: 50,
      converged: false,
    });
    const moves = (await layout.readPositions()).map((x, k) => Math.abs(x - before[k]));
    expect(Math.max(...moves)).toBeLessThan(distanceIn(before, 0, 1) / 100);
  });

  test('an abort from a timer stops a run, which can then go on', async () => {
    const layout = await open(grid(8, 8));
    const run = layout.run({ iterations: 1e9, tolerance: 0, signal: AbortSignal.timeout(20) });
    await expect(run).rejects.toMatchObject({ name: 'TimeoutError' });
    await layout.step();
    expect(await layout.readPositions()).toEqual(await after(grid(8, 8), layout.iteration));
  });

  test('disposal, and an abort of the start, leave no device memory', async () => {
    const before = await undisposedBytes(setup.engine);
    const controller = new AbortController();
    const start = open(grid(20, 20), {
      signal: controller.signal,
      onProgress: () => controller.abort(),
    });
    await expect(start).rejects.toMatchObject({ name: 'AbortError' });
    const layout = await open(grid(8, 8), { linLogMode: true, reorderEvery: 2 });
    await layout.step(5);
    await layout.update({ addNodes: 2 });
    layout.dispose();
    await expect(layout.step()).rejects.toThrow(/disposed/);
    expect(await undisposedBytes(setup.engine)).toBe(before);
  });

  test('a node can be pinned, dragged and freed', async () => {
    const layout = await open(grid(5, 5), { reorderEvery: 3 });
    const placeOf = async () => [...(await layout.readPositions()).subarray(6, 8)];
    await layout.pin(3, [500, -40]);
    await layout.step(10);
    expect(await placeOf()).toEqual([500, -40]);
    await layout.unpin(3);
    await layout.step(10);
    expect((await placeOf())[0]).toBeLessThan(499);
    await expect(layout.pin(25)).rejects.toThrow(/no node 25/);
  });
});

describe('changes', () => {
  test('leave the rest in place, and the steps then follow the new graph', async () => {
    const physics = {
      dimensions: 2,
      scalingRatio: 2,
      gravity: 1,
      edgeWeightInfluence: 1,
      maxMove: 1e6,
    };
    const layout = await open(
      graphOf(4, [
        [0, 1],
        [1, 2],
        [2, 3],
        [3, 0],
      ]),
      { ...physics, reorderEvery: 2 },
    );
    await layout.step(5);
    const before = await layout.readPositions();
    await layout.update({
      addNodes: { count: 2, positions: [NaN, NaN, 70, 80], pinned: [1] },
      addEdges: { ...edgesOf([4, 0], [4, 5]), weights: Float32Array.of(3, 1) },
      removeNodes: [1],
      removeEdges: edgesOf([0, 3]),
    });
    const start = await layout.readPositions();
    expect([layout.nodeCount, layout.positions.length]).toEqual([5, 5]);
    expect([...start.subarray(0, 6)]).toEqual([...before.subarray(0, 2), ...before.subarray(4)]);
    expect(distanceIn(start, 3, 0)).toBeLessThan(3);
    await layout.step(3);
    const changed = graphOf(
      5,
      [
        [1, 2],
        [3, 0],
        [3, 4],
      ],
      [1, 3, 1],
    );
    const expected = adaptiveSteps(changed, start, { ...physics, pinned: [4] }, 3);
    expect([...(await layout.readPositions())]).toEqual(
      [...expected].map((x) => expect.closeTo(x, 3)),
    );
  });

  test('can grow a graph from nothing, during a run', async () => {
    const layout = await open(graphOf(0, []));
    let added;
    const onProgress = () => (added ??= layout.update({ addNodes: 3, addEdges: edgesOf([0, 1]) }));
    await layout.run({ iterations: 200, tolerance: 0, onProgress });
    const positions = await layout.readPositions();
    expect(distanceIn(positions, 0, 1)).toBeLessThan(distanceIn(positions, 0, 2) / 2);
  });

  test('do nothing when refused', async () => {
    const layout = await open(path);
    await expect(layout.update({ addNodes: 1, addEdges: edgesOf([0, 9]) })).rejects.toThrow(
      InputError,
    );
    await expect(layout.update({ addLinks: [] })).rejects.toThrow(/"addLinks" is not one of/);
    await layout.step(3);
    expect(await layout.readPositions()).toEqual(await after(path, 3));
  });
});

describe('checkpoints', () => {
  const resume = (bytes, options?) => resumeLayout(setup.engine, bytes, options);

  test.each([
    {},
    { integrator: 'kdk', dimensions: 3, adjustSizes: true },
    { reorderEvery: 4, edgeFraction: 0.5, outboundAttractionDistribution: true },
  ])('resume bit for bit, after changes too, with %o', async (options) => {
    const layout = await open(network(90, 300), options);
    await layout.update({ removeNodes: [3] });
    await layout.pin(5);
    await layout.step(8);
    const twin = await resume(await layout.checkpoint(), { storage: 'sell' });
    for (const each of [layout, twin]) {
      await each.step(6);
      await each.update({
        addNodes: 1,
        addEdges: { ...edgesOf([89, 0]), weights: Float64Array.of(9) },
      });
      await each.step(3);
    }
    expect(await twin.checkpoint()).toEqual(await layout.checkpoint());
  });

  test('one of version 1 still opens, and carries on by its settings', async () => {
    const layout = await resume(readFileSync(new URL('version-1.checkpoint', import.meta.url)));
    expect([layout.nodeCount, layout.iteration]).toEqual([3, 2]);
    await layout.step(2);
    const physics = { dimensions: 2, scalingRatio: 3, gravity: 0.5, pinned: [1] };
    const expected = adaptiveSteps(path, [1, 2, 30, 4, -5, 60], physics, 4);
    expect([...(await layout.readPositions())]).toEqual(
      [...expected].map((x) => expect.closeTo(x, 3)),
    );
  });

  test('a damaged, foreign or later one is refused', async () => {
    const bytes = await (await open(path)).checkpoint();
    await expect(resume(bytes.with(bytes.length - 80, 1 ^ bytes.at(-80)))).rejects.toThrow(
      /damaged/,
    );
    await expect(resume(bytes.subarray(0, 200))).rejects.toThrow(/cut short/);
    await expect(resume(bytes.subarray(1))).rejects.toThrow(/not a layout checkpoint/);
    await expect(resume(bytes.with(8, 2))).rejects.toThrow(/version 2/);
    await expect(resume(bytes, { gravity: 2 })).rejects.toThrow(
      /gravity is part of the checkpoint/,
    );
    await expect(resume(bytes, { edgeForce: (d) => d })).rejects.toThrow(/without an edgeForce/);
  });
});
