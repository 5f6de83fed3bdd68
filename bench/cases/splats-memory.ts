import { rmSync } from 'node:fs';
import type { Benchmark } from '../harness.ts';
import { PEAK_MEMORY_FLAG, peakMegabytesIn } from '../peak-memory.ts';
import { convert, inScratchFolder, writeScene } from '../splat-scene.ts';

export default {
  title: 'Peak resident memory in converting Gaussian splats of degree 3 to LCC',
  run: (report) =>
    inScratchFolder(async (path) => {
      const [small, large] = [1_000_000, 10_000_000].map((count) => {
        writeScene(path('scene.ply'), count);
        const stderr = convert(path('scene.ply'), count, path('scene'), PEAK_MEMORY_FLAG);
        rmSync(path('scene'), { recursive: true });
        return peakMegabytesIn(stderr);
      });
      report.figure('1M splats', small, 'MB');
      report.figure('10M splats (2.5 GB)', large, 'MB', { atMost: 400 });
      report.figure('10M over 1M', large / small, '×', { atMost: 1.3 });
    }),
} satisfies Benchmark;
