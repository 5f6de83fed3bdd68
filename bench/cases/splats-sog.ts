import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { errorsOf } from '../../conformance/src/oracles/splat-errors.ts';
import {
  plyBytes,
  splatsInPly,
  surfaceSplats,
} from '../../conformance/src/oracles/splat-scenes.ts';
import { race, type Benchmark } from '../harness.ts';
import { CLI, inScratchFolder, PEER, runNode, wholeProcess } from '../splat-scene.ts';

export default {
  title: 'Converting 100,000 Gaussian splats of degree 3 to SOG, as a whole process on the CPU',
  run: (report) =>
    inScratchFolder(async (path) => {
      const splats = surfaceSplats(100_000, 3);
      const [input, ...outputs] = ['scene.ply', 'ours.sog', 'peer.sog'].map(path);
      writeFileSync(input, plyBytes(splats));
      const [ours, peer] = await race(
        [
          wholeProcess('isobit', outputs[0], () =>
            runNode(CLI, 'splats', input, '--out', outputs[0], '--backend', 'cpu'),
          ),
          wholeProcess('splat-transform', outputs[1], () =>
            runNode(PEER, '-g', 'cpu', input, outputs[1]),
          ),
        ],
        // The peer takes many minutes.
        { rounds: 1, warmUps: 0 },
      );
      report.speedUp('speed over splat-transform 3.13', ours, peer, { atLeast: 5 });

      const [own, other] = outputs.map((output) => {
        runNode(PEER, '-w', output, '--ply-logit-opacity', path('back.ply'));
        return errorsOf(splatsInPly(readFileSync(path('back.ply'))), splats);
      });
      for (const key of ['position', 'shape', 'colour', 'alpha', 'sh'] as const)
        report.figure(`RMS error of ${key}, over the peer's`, own[key] / other[key], '×', {
          atMost: 1,
        });
      const [size, peerSize] = outputs.map((output) => statSync(output).size);
      report.figure("size over the peer's", size / peerSize, '×');
    }),
} satisfies Benchmark;
