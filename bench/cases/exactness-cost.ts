import { ok } from 'node:assert';
import { relativeError } from '../../conformance/src/oracles/direct-sum.ts';
import { deviceName } from '../device-name.ts';
import { race, type Benchmark } from '../harness.ts';
import { geometricMean } from '../nufft-problems.ts';
import { JOBS } from '../workloads/jobs.ts';
import { loadSources } from '../workloads/workload.ts';

/** Software drivers get less work, in these shares. */
const BACKENDS = [
  { backend: 'cpu', scale: 16, atMost: 1.25 },
  { backend: 'webgpu', scale: 4, atMost: 1.5 },
  { backend: 'webgl2', scale: 1, atMost: 1.5 },
] as const;

export default {
  title: "What exact mode costs the jobs: its time over fast mode's",
  async run(report) {
    const isobit = await loadSources();
    for (const { backend, scale, atMost } of BACKENDS) {
      const engines = [
        await isobit.createEngine({ backend, threads: 2 }),
        await isobit.createEngine({ backend, threads: 2, fast: true }),
      ];
      const ratios: number[] = [];
      for (const [name, prepare] of Object.entries(JOBS)) {
        const runs = [
          await prepare(isobit, engines[0], scale),
          await prepare(isobit, engines[1], scale),
        ];
        const [exactResult, fastResult] = [await runs[0](), await runs[1]()];
        ok(relativeError(fastResult, exactResult) < 1e-3, `${name} differs in fast mode`);
        const [exact, fast] = await race(
          runs.map((run, k) => ({
            name: k ? 'fast' : 'exact',
            run: async () => void (await run()),
          })),
          backend === 'cpu' ? { rounds: 9 } : { rounds: 3, warmUps: 1 },
        );
        ratios.push(exact.medianMs / fast.medianMs);
        report.figure(`${name}, ${backend}`, ratios.at(-1)!, '×', {}, [exact, fast]);
      }
      report.figure(`geometric mean, ${deviceName(engines[0])}`, geometricMean(ratios), '×', {
        atMost,
      });
      for (const engine of engines) await engine.dispose();
    }
  },
} satisfies Benchmark;
