import { readFileSync } from 'node:fs';
import { attributeIn, checkLook, lookOf } from '../../conformance/src/oracles/lcc.ts';
import { cellsOf, splatsInPly } from '../../conformance/src/oracles/splat-scenes.ts';
import { race, type Benchmark } from '../harness.ts';
import {
  convert,
  inScratchFolder,
  PEER,
  runNode,
  wholeProcess,
  writeScene,
} from '../splat-scene.ts';

const SPLATS = 1_000_000;
const CHECKED_SPLATS = 20_000;

function checkReadBack(path: (name: string) => string): void {
  writeScene(path('small.ply'), CHECKED_SPLATS);
  convert(path('small.ply'), CHECKED_SPLATS, path('small'));
  runNode(PEER, '-L', '0', path('small/meta.lcc'), '-r', '90,0,0', path('back.ply'));
  const [given, back] = ['small.ply', 'back.ply'].map((name) =>
    splatsInPly(readFileSync(path(name))),
  );
  const files = new Map([['meta.lcc', readFileSync(path('small/meta.lcc'))]]);
  const [sizes, sh] = ['scale', 'shcoef'].map((name) => attributeIn(files, name));
  cellsOf([given], [30, 30])
    .flatMap(({ lods }) => lods[0])
    .forEach((splat, k) => checkLook(lookOf(back[k]), lookOf(splat), sizes, sh));
}

export default {
  title: 'Converting 1M Gaussian splats of degree 3, as a whole process on two CPU threads',
  run: (report) =>
    inScratchFolder(async (path) => {
      checkReadBack(path);
      const [input, scene, compressed] = ['scene.ply', 'scene', 'out.compressed.ply'].map(path);
      writeScene(input, SPLATS);
      const [ours, peer] = await race(
        [
          wholeProcess('isobit to LCC', scene, () => convert(input, SPLATS, scene)),
          wholeProcess('splat-transform to compressed PLY', compressed, () =>
            runNode(PEER, input, compressed),
          ),
        ],
        { rounds: 5, warmUps: 1 },
      );
      report.speedUp('speed over splat-transform 3.13', ours, peer, { atLeast: 10 });

      const large = path('large.ply');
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
