/** Times each workload in both builds on one driver, which the environment chose, and prints JSON. */
import { ok } from 'node:assert';
import type { BackendName } from '@isobit/ir';
import { deviceName } from '../device-name.ts';
import { race, type Timing } from '../harness.ts';
import { JOBS } from '../workloads/jobs.ts';
import { KERNELS } from '../workloads/kernels.ts';
import { loadBuild } from '../workloads/workload.ts';
import { FIRST_RELEASE, THIS_BUILD } from './first-release.ts';

export interface Comparison {
  readonly device: string;
  /** This build's times come first. */
  readonly workloads: Record<string, { firstMs: number[]; warm: Timing[] }>;
}

const [backend, scale, ...only] = process.argv.slice(2);
const builds = [await loadBuild(THIS_BUILD, 'js'), await loadBuild(FIRST_RELEASE, 'js')];
const engines = [];
for (const { createEngine } of builds)
  engines.push(await createEngine({ backend: backend as BackendName, threads: 2 }));

const workloads: Comparison['workloads'] = {};
for (const [workload, prepare] of Object.entries({ ...KERNELS, ...JOBS })) {
  if (only.length > 0 && !only.includes(workload)) continue;
  const [contenders, firstMs, results] = [[], [], []] as [
    Parameters<typeof race>[0][0][],
    number[],
    number[][],
  ];
  for (const [position, name] of ['now', '0.1.0'].entries()) {
    const start = performance.now();
    const run = await prepare(builds[position], engines[position], Number(scale));
    results.push(Array.from(await run()));
    firstMs.push(performance.now() - start);
    contenders.push({ name, run: async () => void (await run()) });
  }
  // The jobs have changed since, and are checked against oracles by their own benchmarks.
  if (workload in KERNELS) ok(String(results[0]) === String(results[1]), `${workload} differs`);
  const rounds = backend === 'cpu' ? { rounds: 15, warmUps: 4 } : { rounds: 5, warmUps: 1 };
  workloads[workload] = { firstMs, warm: await race(contenders, rounds) };
}
console.log(JSON.stringify({ device: deviceName(engines[0]), workloads } satisfies Comparison));
for (const engine of engines) await engine.dispose();
