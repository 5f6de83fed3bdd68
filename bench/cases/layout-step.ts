import { createEngine } from '@isobit/engine';
import { createLayout, resumeLayout } from '@isobit/graph';
import { race, type Benchmark } from '../harness.ts';
import { ourRepulsion, repulsionError, withoutSprings } from '../layout/force-error.ts';
import { graphologyLayout, inferSettings } from '../layout/graphology.ts';
import { socialNetwork } from '../layout/network.ts';
import { d3Stepper, ngraphStepper } from '../layout/other-peers.ts';
import { stepping } from '../layout/stepping.ts';

const NODES = 100_000;
const STEPS_PER_ROUND = 10;

export default {
  title: 'A layout step with 100k nodes and 1M edges, from a picture that has unfolded',
  async run(report) {
    const graph = socialNetwork(NODES);
    const engine = await createEngine({ backend: 'cpu', threads: 2 });
    const layout = await createLayout(engine, graph);
    await layout.step(20);
    const start = await layout.readPositions();

    const graphology = graphologyLayout(graph, start);
    const settings = { ...inferSettings(NODES), barnesHutOptimize: true };
    graphology.step({ ...settings, gravity: 0, scalingRatio: 1 });
    const theirs = withoutSprings(graph, start, graphology.forces());
    const ours = await ourRepulsion(engine, graph, start, layout.settings.barnesHutTheta);
    const [ourError, theirError] = [ours, theirs].map((f) => 100 * repulsionError(graph, start, f));
    report.figure("graphology's error in repulsion, at its default theta", theirError, '%');
    report.figure("isobit's, at its default theta", ourError, '%', { atMost: theirError });

    const single = await createEngine({ backend: 'cpu', threads: 1 });
    const onOneThread = await resumeLayout(single, await layout.checkpoint());
    const [isobit, oneThread, ...peers] = await race(
      [
        stepping('isobit', layout, STEPS_PER_ROUND),
        stepping('one thread', onOneThread, STEPS_PER_ROUND),
        { name: 'graphology', run: () => graphology.step(settings) },
        { name: 'd3-force', run: await d3Stepper(graph, start) },
        { name: 'ngraph.forcelayout', run: await ngraphStepper(graph, start) },
      ],
      { rounds: 7, warmUps: 1 },
    );
    for (const [place, peer] of peers.entries())
      report.speedUp(`against ${peer.name}`, isobit, peer, place === 0 ? { atLeast: 100 } : {});
    const least = peers[0].fastestMs / isobit.slowestMs;
    report.figure("our slowest round against graphology's fastest", least, '×', { atLeast: 100 });
    report.speedUp('two threads over one', isobit, oneThread, { atLeast: 1.7 });
    await Promise.all([engine.dispose(), single.dispose()]);
  },
} satisfies Benchmark;
