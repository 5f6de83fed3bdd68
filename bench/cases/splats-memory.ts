import { rmSync } from 'node:fs';
import type { Benchmark } from '../harness.ts';
import { convert, inScratchFolder, writeScene } from '../splat-scene.ts';

/** Linux carries a parent's peak into `maxRSS`, and not into the figure in /proc. */
const REPORT_PEAK = `
  import { existsSync, readFileSync } from 'node:fs';
  process.on('exit', () => {
    const status = existsSync('/proc/self/status') ? readFileSync('/proc/self/status', 'utf8') : '';
    console.error('peak KiB', /VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS);
  });`;

export default {
  title: 'Peak resident memory in converting Gaussian splats of degree 3 to LCC',
  run: (report) =>
    inScratchFolder(async (path) => {
      const hook = `--import=data:text/javascript,${encodeURIComponent(REPORT_PEAK)}`;
      const [small, large] = [1_000_000, 10_000_000].map((count) => {
        writeScene(path('scene.ply'), count);
        const stderr = convert(path('scene.ply'), count, path('scene'), hook);
        rmSync(path('scene'), { recursive: true });
        return (Number(/peak KiB (\d+)/.exec(stderr)![1]) * 1024) / 1e6;
      });
      report.figure('1M splats', small, 'MB');
      report.figure('10M splats (2.5 GB)', large, 'MB', { atMost: 400 });
      report.figure('10M over 1M', large / small, '×', { atMost: 1.3 });
    }),
} satisfies Benchmark;
