import { createEngine } from '@isobit/engine';
import { deviceName } from '../device-name.ts';
import type { Benchmark } from '../harness.ts';
import { comparePrecisions, map, nBody } from '../workloads/precisions.ts';

export default {
  title: 'Doubles: time over that of f32',
  async run(report) {
    for (const backend of ['cpu', 'webgpu', 'webgl2'] as const) {
      const engine = await createEngine({ backend });
      const [isCpu, where] = [backend === 'cpu', deviceName(engine)];
      if (isCpu) await comparePrecisions(report, `map, ${where}`, map(engine, 1 << 22), 2.2);
      await comparePrecisions(
        report,
        `n-body, ${where}`,
        nBody(engine, 1024),
        isCpu ? undefined : 50,
      );
      await engine.dispose();
    }
  },
} satisfies Benchmark;
