import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { kruskal } from '../../conformance/src/oracles/kruskal.ts';
import { generateGraph } from '../forest-graphs.ts';
import { race, type Benchmark } from '../harness.ts';
import { inScratchFolder, runNode } from '../splat-scene.ts';

const CLI = fileURLToPath(new URL('../../dist/node/cli.js', import.meta.url));

export default {
  title: 'A whole `isobit mst` process on 100 nodes and 400 edges',
  run: (report) =>
    inScratchFolder(async (path) => {
      const graph = generateGraph('uniform', 100);
      const { sources, targets, weights } = graph;
      const rows = Array.from(weights, (weight, k) => `${sources[k]},${targets[k]},${weight}\n`);
      writeFileSync(path('small.csv'), `source,target,weight\n${rows.join('')}`);
      const mst = (): string => runNode(CLI, 'mst', path('small.csv'), '--json').stdout;
      assert.ok(Math.abs(JSON.parse(mst()).totalWeight - kruskal(graph).totalWeight) < 1e-9);
      const [ours, bare] = await race(
        [
          { name: 'isobit mst', run: () => void mst() },
          { name: 'node -e 0', run: () => void runNode('-e', '0') },
        ],
        { rounds: 21 },
      );
      report.figure("time over a bare Node's", ours.medianMs / bare.medianMs, '×', { atMost: 4 }, [
        ours,
        bare,
      ]);
    }),
} satisfies Benchmark;
