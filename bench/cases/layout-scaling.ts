import { createEngine } from '@isobit/engine';
import { createLayout } from '@isobit/graph';
import { race, type Benchmark } from '../harness.ts';
import { socialNetwork } from '../layout/network.ts';
import { stepping } from '../layout/stepping.ts';

/** Enough to pass a renumbering of the nodes, which is when memory peaks. */
const STEPS = 110;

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

    const smallEngine = await createEngine({ backend: 'cpu', threads: 2 });
    const small = await createLayout(smallEngine, socialNetwork(100_000));
    await small.step(STEPS);
    const [more, less] = await Promise.all([engine.profile(), smallEngine.profile()]);
    const growth = more.peakBytes / less.peakBytes;
    report.figure('peak device memory, over that at a tenth of the size', growth, '×', {
      atMost: 11,
    });
    const timings = await race([stepping('100k nodes', small, 8), stepping('1M nodes', large, 2)]);
    const ratio = timings[1].medianMs / timings[0].medianMs;
    report.figure('a step, over one at a tenth of the size', ratio, '×', { atMost: 13 }, timings);
    await Promise.all([engine.dispose(), smallEngine.dispose()]);
  },
} satisfies Benchmark;
