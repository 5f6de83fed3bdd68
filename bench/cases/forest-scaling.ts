import { createEngine } from '@isobit/engine';
import { spanningForest } from '@isobit/graph';
import assert from 'node:assert/strict';
import { generateGraph } from '../forest-graphs.ts';
import { race, type Benchmark } from '../harness.ts';

const benchmark: Benchmark = {
  title:
    'Spanning forest on the GPU back ends: 200k nodes and 800k edges against a quarter of that',
  async run(report) {
    const graphs = [50_000, 200_000].map((nodes) => generateGraph('uniform', nodes));
    const cpu = await createEngine({ backend: 'cpu' });
    const wanted = await Promise.all(graphs.map((graph) => spanningForest(cpu, graph)));
    await cpu.dispose();
    for (const backend of ['webgpu', 'webgl2'] as const) {
      const engine = await createEngine({ backend });
      const contenders = graphs.map((graph, size) => ({
        name: `${graph.nodeCount / 1000}k nodes`,
        run: async () => assert.deepEqual(await spanningForest(engine, graph), wanted[size]),
      }));
      const [small, large] = await race(contenders, { rounds: 3, warmUps: 1 });
      const driver = `${engine.info.adapter}${engine.info.software ? ', software' : ''}`;
      report.figure(
        `${backend} (${driver}): time for 4× the input`,
        large.medianMs / small.medianMs,
        '×',
        { atMost: 6 },
        [small, large],
      );
      await engine.dispose();
    }
  },
};

export default benchmark;
