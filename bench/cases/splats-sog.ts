import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { errorsOf } from '../../conformance/src/oracles/splat-errors.ts';
import {
  plyBytes,
  splatsInPly,
  surfaceSplats,
  type Splat,
} from '../../conformance/src/oracles/splat-scenes.ts';
import { race, type Benchmark, type Report } from '../harness.ts';
import { CLI, inScratchFolder, PEER, runNode, wholeProcess } from '../splat-scene.ts';

const SPLATS = 100_000;
/** The peer's time goes with splats times palette, and a sixteenth has the same share in its palette. */
const FEWER = SPLATS / 16;
/** The peer is stopped after this many times our time. */
const PATIENCE = 8;
const ONCE = { rounds: 1, warmUps: 0 };

type Path = (name: string) => string;

const ours = (path: Path): ReturnType<typeof wholeProcess> =>
  wholeProcess('isobit', path('ours.sog'), () =>
    runNode(CLI, 'splats', path('in.ply'), '--out', path('ours.sog'), '--backend', 'cpu'),
  );

const peerCommand = (path: Path): string[] => [
  PEER,
  '-w',
  '-g',
  'cpu',
  path('in.ply'),
  path('peer.sog'),
];

/** The peer decodes both files. */
function compareErrors(
  report: Report,
  path: Path,
  splats: readonly Splat[],
  keys: readonly ('position' | 'shape' | 'colour' | 'alpha' | 'sh')[],
): void {
  const [own, other] = ['ours.sog', 'peer.sog'].map((name) => {
    runNode(PEER, '-w', path(name), '--ply-logit-opacity', path('back.ply'));
    return errorsOf(splatsInPly(readFileSync(path('back.ply'))), splats);
  });
  for (const key of keys) {
    const what = `RMS error of ${key} over the peer's, ${splats.length.toLocaleString('en')} splats`;
    report.figure(what, own[key] / other[key], '×', { atMost: 1 });
  }
}

export default {
  title:
    'Converting Gaussian splats of degree 3 to SOG, as a whole process on the CPU, beside splat-transform 3.13',
  run: (report) =>
    inScratchFolder(async (path) => {
      const few = surfaceSplats(FEWER, 3);
      writeFileSync(path('in.ply'), plyBytes(few));
      const peer = wholeProcess('splat-transform', path('peer.sog'), () =>
        runNode(...peerCommand(path)),
      );
      const [fast, slow] = await race([ours(path), peer], ONCE);
      report.speedUp('speed, 6,250 splats', fast, slow);
      compareErrors(report, path, few, ['sh']);
      const [size, peerSize] = ['ours.sog', 'peer.sog'].map((name) => statSync(path(name)).size);
      report.figure("size over the peer's, 6,250 splats", size / peerSize, '×');

      const many = surfaceSplats(SPLATS, 3);
      writeFileSync(path('in.ply'), plyBytes(many));
      const [own] = await race([ours(path)], ONCE);
      const stopped = wholeProcess(
        `splat-transform, stopped if unfinished at ${PATIENCE}×`,
        path('peer.sog'),
        () => {
          const timeout = Math.ceil(PATIENCE * own.medianMs);
          const { status, error, stderr } = spawnSync(process.execPath, peerCommand(path), {
            timeout,
            killSignal: 'SIGKILL',
          });
          assert.ok(
            status === 0 || (error as NodeJS.ErrnoException)?.code === 'ETIMEDOUT',
            `${stderr}`,
          );
        },
      );
      report.speedUp('least speed, 100,000 splats', own, (await race([stopped], ONCE))[0], {
        atLeast: 5,
      });

      // Without the harmonics the peer finishes, and the other attributes do not depend on them.
      runNode(...peerCommand(path), '-H', '0');
      const plain = many.map((splat) => ({ ...splat, sh: [[], [], []] }));
      compareErrors(report, path, plain, ['position', 'shape', 'colour', 'alpha']);
    }),
} satisfies Benchmark;
