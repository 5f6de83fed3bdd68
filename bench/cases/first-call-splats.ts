import { fileURLToPath } from 'node:url';
import { race, type Benchmark } from '../harness.ts';
import { checkReadBack } from '../splat-check.ts';
import { conversions, inScratchFolder } from '../splat-scene.ts';

const SPLATS = 1_000_000;
/** It is faster at this than the later versions are. */
const PEER = fileURLToPath(
  new URL('../peers/node_modules/splat-transform-2/bin/cli.mjs', import.meta.url),
);

export default {
  title:
    'Converting 1M Gaussian splats of degree 3, as a whole process, beside splat-transform 2.7.1',
  run: (report) =>
    inScratchFolder(async (path) => {
      checkReadBack(path);
      const [ours, peer] = await race(conversions(path, SPLATS, PEER), { rounds: 3, warmUps: 0 });
      report.speedUp('speed over splat-transform 2.7.1', ours, peer, { atLeast: 10 });
    }),
} satisfies Benchmark;
