import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { VULKAN_MANIFESTS } from '../../scripts/drivers.ts';
import type { Benchmark } from '../harness.ts';
import { geometricMean } from '../nufft-problems.ts';
import type { Comparison } from '../release/compare.ts';
import { buildBoth } from '../release/first-release.ts';

const COMPARE = fileURLToPath(new URL('../release/compare.ts', import.meta.url));

/** Software drivers get less work, in these shares. */
const DRIVERS = [
  { backend: 'cpu', scale: 16, atMost: 1.1 },
  { backend: 'webgpu', scale: 4, atMost: 1.3, icd: VULKAN_MANIFESTS.lavapipe },
  { backend: 'webgpu', scale: 4, atMost: 1.3, icd: VULKAN_MANIFESTS.swiftshader },
  { backend: 'webgl2', scale: 1, atMost: 1.3 },
];

export default {
  title: 'What subnormals, infinities and NaN cost: time over 0.1.0, which left them out',
  async run(report) {
    buildBoth();
    for (const { backend, scale, atMost, icd } of DRIVERS) {
      const env = {
        ...process.env,
        MESA_SHADER_CACHE_DISABLE: '1',
        ...(icd && { VK_ICD_FILENAMES: icd }),
      };
      const args = [...process.execArgv, COMPARE, backend, String(scale)];
      const printed = execFileSync(process.execPath, args, { env, encoding: 'utf8' });
      const { device, workloads }: Comparison = JSON.parse(printed);
      const ratios = Object.entries(workloads).map(([name, { warm }]) => {
        const ratio = warm[0].medianMs / warm[1].medianMs;
        report.figure(`${name}, ${device}`, ratio, '×', {}, warm);
        return ratio;
      });
      report.figure(`geometric mean, ${device}`, geometricMean(ratios), '×', { atMost });
      const firsts = Object.values(workloads).map(({ firstMs }) => firstMs[0] / firstMs[1]);
      report.figure(`geometric mean of first calls, ${device}`, geometricMean(firsts), '×');
    }
  },
} satisfies Benchmark;
