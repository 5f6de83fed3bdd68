import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { kruskal } from '../../conformance/src/oracles/kruskal.ts';
import { generateGraph } from '../forest-graphs.ts';
import { race, type Benchmark } from '../harness.ts';
import { inScratchFolder, runNode } from '../splat-scene.ts';

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const [CLI, SMALL_KERNEL] = ['../../dist/node/cli.js', '../first-call/small-kernel.js'].map(here);

export default {
  title: 'Small programs, as whole processes',
  run: (report) =>
    inScratchFolder(async (path) => {
      const graph = generateGraph('uniform', 77);
      const { sources, targets, weights } = graph;
      const rows = Array.from(weights, (weight, k) => `${sources[k]},${targets[k]},${weight}\n`);
      writeFileSync(path('small.csv'), `source,target,weight\n${rows.join('')}`);
      const command = (name: string) => () =>
        runNode(CLI, name, path('small.csv'), '--json').stdout;
      const programs = [
        {
          name: 'import, createEngine() and one kernel',
          run: () => runNode(SMALL_KERNEL).stdout,
          atMost: 2,
        },
        { name: 'isobit mst on 77 nodes', run: command('mst'), atMost: 4 },
        { name: 'isobit layout on 77 nodes', run: command('layout'), atMost: 4 },
      ];
      const [doubled, forest, layout] = programs.map(({ run }) => run());
      assert.equal(doubled.trim(), '2,4,6');
      assert.ok(Math.abs(JSON.parse(forest).totalWeight - kruskal(graph).totalWeight) < 1e-9);
      assert.ok(JSON.parse(layout).converged);

      const [bare, ...ours] = await race(
        [
          { name: 'node -e 0', run: () => void runNode('-e', '0') },
          ...programs.map(({ name, run }) => ({ name, run: () => void run() })),
        ],
        { rounds: 11, warmUps: 1 },
      );
      ours.forEach((own, k) => {
        const [what, { atMost }] = [`${own.name}: time over a bare Node's`, programs[k]];
        report.figure(what, own.medianMs / bare.medianMs, '×', { atMost }, [own, bare]);
      });
    }),
} satisfies Benchmark;
