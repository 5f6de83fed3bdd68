import { createEngine } from '@isobit/engine';
import { createLayout, readGraph } from '@isobit/graph';
import { readdirSync } from 'node:fs';
import { qualityOf } from '../../packages/graph/test/layout/quality.ts';
import { sharedData } from '../../test/shared-data.ts';
import type { Benchmark } from '../harness.ts';
import { graphologyPicture } from '../layout/graphology.ts';

const benchmark: Benchmark = {
  title: "Layouts of real graphs with the defaults, beside graphology's after 500 steps",
  async run(report) {
    const folder = sharedData('graphs');
    if (!folder) return;
    const engine = await createEngine({ backend: 'cpu', threads: 2 });
    for (const file of readdirSync(folder).filter((name) => !/README|expected/.test(name))) {
      const graph = await readGraph(`${folder}/${file}`);
      const layout = await createLayout(engine, graph);
      await layout.run();
      const ours = qualityOf(graph, await layout.readPositions());
      const theirs = qualityOf(graph, await graphologyPicture(graph, 500));
      report.figure(`${file}: neighbourhood preservation`, ours.preservation, '', {
        atLeast: theirs.preservation,
      });
      report.figure(`${file}: stress`, ours.stress, '', { atMost: theirs.stress });
      layout.dispose();
    }
    await engine.dispose();
  },
};

export default benchmark;
