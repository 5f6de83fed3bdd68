import { deepStrictEqual, ok } from 'node:assert';
import { relativeError } from '../../../conformance/src/oracles/direct-sum.ts';
import * as core from '../../../src/index.ts';
import * as graph from '../../../src/graph.ts';
import * as lcc from '../../../src/lcc.ts';
import * as nufft from '../../../src/nufft.ts';
import * as splats from '../../../src/splats.ts';
import * as stitch from '../../../src/stitch.ts';
import { deviceName } from '../../device-name.ts';
import { JOBS } from '../../workloads/jobs.ts';
import type { Gpu, Part } from '../rig.ts';

const isobit = { ...core, ...graph, ...lcc, ...nufft, ...splats, ...stitch };

/** One job beside the CPU back end, which must give the same numbers, and beside fast mode. */
export const job =
  (name: string, backend: Gpu): Part =>
  async (rig) => {
    const scale = rig.size(1 / 4, name === 'stitching' ? 16 : 64);
    async function start(engine: core.Engine, label: string) {
      const began = performance.now();
      const once = await JOBS[name](isobit, engine, scale);
      const result = Array.from(await once());
      const milliseconds = performance.now() - began;
      return { name: label, result, milliseconds, run: async () => void (await once()) };
    }
    const engine = await rig.open(backend);
    const what = `${name}, ${deviceName(engine)}`;
    const [first, exact] = [await start(engine, 'exact'), await start(engine, 'exact')];
    const added = first.milliseconds - exact.milliseconds;
    rig.report.figure(`${what}: what the first call adds`, added, 'ms');

    const cpu = await core.createEngine({ backend: 'cpu' });
    const peers = [await start(cpu, `cpu with ${cpu.info.threads} threads`)];
    deepStrictEqual(exact.result, peers[0].result, `${what} differs from the CPU`);
    if (backend === 'webgpu') {
      peers.push(await start(await rig.open(backend, { fast: true }), 'fast'));
      ok(relativeError(peers[1].result, exact.result) < 1e-3, `${what} differs in fast mode`);
    }
    const [ours, onCpu, fast] = await rig.race([exact, ...peers]);
    rig.report.speedUp(`${what}: warm, beside the CPU back end`, ours, onCpu);
    if (fast) rig.report.speedUp(`${what}: time over fast mode's`, fast, ours);
  };
