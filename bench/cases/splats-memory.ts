import { rmSync } from 'node:fs';
import type { Benchmark } from '../harness.ts';
import { PEAK_MEMORY_FLAG, peakMegabytesIn } from '../peak-memory.ts';
import { convert, inScratchFolder, writeScene } from '../splat-scene.ts';

export default {
  title: 'Peak resident memory in converting Gaussian splats of degree 3 to LCC',
  run: (report) =>
    inScratchFolder(async (path) => {
      const [[small, smallLevels], [large, largeLevels]] = [1_000_000, 10_000_000].map((count) => {
        writeScene(path('scene.ply'), count);
        return [1, 4].map((lods) => {
          const stderr = convert(path('scene.ply'), count, path('scene'), {
            lods,
            nodeFlags: [PEAK_MEMORY_FLAG],
          });
          rmSync(path('scene'), { recursive: true });
          return peakMegabytesIn(stderr);
        });
      });
      report.figure('1M splats', small, 'MB');
      report.figure('10M splats (2.5 GB)', large, 'MB', { atMost: 400 });
      report.figure('10M over 1M', large / small, '×', { atMost: 1.3 });
      report.figure('1M splats, four levels', smallLevels, 'MB');
      report.figure('10M splats, four levels', largeLevels, 'MB', { atMost: 400 });
    }),
} satisfies Benchmark;
