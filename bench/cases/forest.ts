import { createEngine } from '@isobit/engine';
import { spanningForest, type SpanningForest } from '@isobit/graph';
import assert from 'node:assert/strict';
import { generateGraph, SHAPES } from '../forest-graphs.ts';
import { race, type Benchmark } from '../harness.ts';
import { startPython } from '../python.ts';

interface ScipyForest {
  readonly milliseconds: number;
  readonly edges: number;
  readonly total: number;
}

const benchmark: Benchmark = {
  title: 'Spanning forest of 1M nodes and 4M edges with f64 weights, on two CPU threads',
  async run(report) {
    const [engine, single] = [
      await createEngine({ backend: 'cpu', threads: 2 }),
      await createEngine({ backend: 'cpu', threads: 1 }),
    ];
    const scipy = await startPython('scipy_forest.py');
    for (const shape of SHAPES) {
      const graph = generateGraph(shape, 1_000_000);
      for (const name of ['sources', 'targets', 'weights'] as const)
        await scipy.save(name, graph[name]);
      await scipy.ask({ nodeCount: graph.nodeCount });

      let [forest, theirs] = [] as unknown as [SpanningForest, ScipyForest];
      const [ours, peer, oneThread] = await race([
        { name: 'isobit', run: async () => void (forest = await spanningForest(engine, graph)) },
        {
          name: 'scipy',
          run: async () => (theirs = await scipy.ask<ScipyForest>({})).milliseconds,
        },
        { name: 'one thread', run: async () => void (await spanningForest(single, graph)) },
      ]);
      assert.equal(forest.edges.length, theirs.edges);
      assert.ok(Math.abs(forest.totalWeight / theirs.total - 1) < 1e-12);
      report.speedUp(`${shape}: speed over scipy`, ours, peer, { atLeast: 6 });
      report.speedUp(`${shape}: two threads over one`, ours, oneThread, { atLeast: 1.7 });
    }
    await Promise.all([engine.dispose(), single.dispose(), scipy.close()]);
  },
};

export default benchmark;
