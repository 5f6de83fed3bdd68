import type { Engine, EngineOptions } from '@isobit/engine';
import { race, type Benchmark, type Contender } from '../harness.ts';
import { KERNELS } from '../workloads/kernels.ts';
import { loadSources } from '../workloads/workload.ts';

const MODES: Record<string, EngineOptions> = {
  exact: {},
  fast: { fast: true },
  flush: { flush: true },
  softFloat: { softFloat: true },
};

const benchmark: Benchmark = {
  title: 'What each float mode costs a kernel',
  async run(report) {
    const isobit = await loadSources();
    for (const backend of ['cpu', 'webgpu'] as const) {
      const engines = new Map<string, Engine>();
      for (const [mode, options] of Object.entries(MODES))
        engines.set(mode, await isobit.createEngine({ backend, threads: 2, ...options }));
      const where = `${backend}${engines.get('exact')!.info.software ? ' (software driver)' : ''}`;
      for (const work of ['map', 'n-body']) {
        const contenders: Contender[] = [];
        for (const [name, engine] of engines) {
          const run = await KERNELS[work](isobit, engine, backend === 'cpu' ? 16 : 1);
          contenders.push({ name, run: async () => void (await run()) });
        }
        const [exact, ...others] = await race(contenders, { rounds: 11, warmUps: 4 });
        for (const other of others) {
          const what = `${work}, ${where}: time of ${other.name} over exact`;
          report.figure(what, other.medianMs / exact.medianMs, '×', {}, [other, exact]);
        }
      }
      for (const engine of engines.values()) await engine.dispose();
    }
  },
};

export default benchmark;
