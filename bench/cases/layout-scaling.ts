import { createEngine } from '@isobit/engine';
import { createLayout, type Layout } from '@isobit/graph';
import { race, type Benchmark, type Contender } from '../harness.ts';
import { socialNetwork } from '../layout/network.ts';

/** Enough to pass a renumbering of the nodes, which is when memory peaks. */
const STEPS = 110;

function stepping(name: string, layout: Layout, steps: number): Contender {
  const run = async (): Promise<number> => {
    const before = performance.now();
    await layout.step(steps);
    return (performance.now() - before) / steps;
  };
  return { name, run };
}

export default {
  title: 'A layout of 1M nodes and 10M edges',
  async run(report) {
    const engine = await createEngine({ backend: 'cpu', threads: 2 });
    const graph = socialNetwork(1_000_000);
    const before = performance.now();
    const large = await createLayout(engine, graph);
    report.figure('the multilevel start', (performance.now() - before) / 1000, 's');
    await large.step(STEPS);
    if (!(await large.readPositions()).every(Number.isFinite))
      throw new Error('a position is not finite');
    const peak = (process.resourceUsage().maxRSS * 1024) / 1e6;
    report.figure('peak memory of the process, with the input', peak, 'MB', { atMost: 1500 });

    const small = await createLayout(engine, socialNetwork(100_000));
    await small.step(STEPS);
    const timings = await race([stepping('100k nodes', small, 8), stepping('1M nodes', large, 2)]);
    const ratio = timings[1].medianMs / timings[0].medianMs;
    report.figure('a step, over one at a tenth of the size', ratio, '×', { atMost: 13 }, timings);
    await engine.dispose();
  },
} satisfies Benchmark;
