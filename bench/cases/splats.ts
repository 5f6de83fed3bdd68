import { race, type Benchmark } from '../harness.ts';
import { checkReadBack } from '../splat-check.ts';
import {
  conversions,
  convert,
  inScratchFolder,
  PEER,
  wholeProcess,
  writeScene,
} from '../splat-scene.ts';

const SPLATS = 1_000_000;

export default {
  title: 'Converting 1M Gaussian splats of degree 3, as a whole process on two CPU threads',
  run: (report) =>
    inScratchFolder(async (path) => {
      checkReadBack(path);
      const [ours, peer] = await race(conversions(path, SPLATS, PEER), { rounds: 5, warmUps: 1 });
      report.speedUp('speed over splat-transform 3.13', ours, peer, { atLeast: 10 });

      const [input, scene, large] = ['scene.ply', 'scene', 'large.ply'].map(path);
      writeScene(large, 10 * SPLATS);
      const times = await race(
        [
          wholeProcess('1M splats', scene, () => convert(input, SPLATS, scene)),
          wholeProcess('10M splats', scene, () => convert(large, 10 * SPLATS, scene)),
        ],
        { rounds: 3, warmUps: 1 },
      );
      const growth = times[1].medianMs / times[0].medianMs;
      report.figure('time for 10× the input', growth, '×', { atMost: 13 }, times);
    }),
} satisfies Benchmark;
