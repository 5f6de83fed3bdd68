import { spanningForest } from '@isobit/graph';
import assert from 'node:assert/strict';
import { generateGraph, SHAPES } from '../forest-graphs.ts';
import { reportGrowth } from '../growth.ts';
import type { Benchmark } from '../harness.ts';

export default {
  title: 'Spanning forest of 10M nodes and 40M edges over that of a tenth, on two CPU threads',
  async run(report) {
    for (const shape of SHAPES) {
      const meanWeights: number[] = [];
      await reportGrowth(report, shape, async (engine, scale) => {
        const graph = generateGraph(shape, scale * 1_000_000, { mayRepeat: true });
        const { labels, edges, totalWeight } = await spanningForest(engine, graph);
        assert.ok(
          graph.sources.every((node, edge) => labels[node] === labels[graph.targets[edge]]),
        );
        meanWeights.push(totalWeight / edges.length);
        return {
          name: `${scale}M nodes`,
          run: async () => void (await spanningForest(engine, graph)),
        };
      });
      // The mean weight in the forest of such a graph does not depend on its size.
      assert.ok(Math.abs(meanWeights[1] / meanWeights[0] - 1) < 0.01);
    }
  },
} satisfies Benchmark;
