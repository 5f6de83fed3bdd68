import assert from 'node:assert/strict';
import { firstAndWarm } from '../first-call/fresh-process.ts';
import { generateGraph, SHAPES } from '../forest-graphs.ts';
import { race, type Benchmark } from '../harness.ts';
import { startPython, timedBy } from '../python.ts';

export default {
  title: 'Spanning forest of 1M nodes and 4M edges, in a fresh process on two CPU threads',
  async run(report) {
    const scipy = await startPython('scipy_forest.py');
    for (const shape of SHAPES) {
      const { nodeCount, ...arrays } = generateGraph(shape, 1_000_000);
      for (const name of ['sources', 'targets', 'weights'] as const)
        await scipy.save(name, arrays[name]);
      await scipy.ask({ nodeCount });
      const [first, warm, peer] = await race(
        [...firstAndWarm(scipy.folder, { job: 'forest', nodeCount }), timedBy(scipy, 'scipy')],
        { rounds: 3, warmUps: 0 },
      );
      const edges = new Uint32Array(await scipy.load('ours'));
      const theirs = await scipy.ask<{ edges: number; total: number }>({});
      const total = edges.reduce((sum, edge) => sum + arrays.weights[edge], 0);
      assert.equal(edges.length, theirs.edges);
      assert.ok(Math.abs(total / theirs.total - 1) < 1e-12);
      report.speedUp(`${shape}: first call, over scipy`, first, peer, { atLeast: 6 });
      report.speedUp(`${shape}: warm, over scipy`, warm, peer, { atLeast: 6 });
    }
    await scipy.close();
  },
} satisfies Benchmark;
