import assert from 'node:assert/strict';
import { firstAndWarm } from '../first-call/fresh-process.ts';
import { race, type Benchmark, type Timing } from '../harness.ts';
import {
  geometricMean,
  LAYOUTS,
  POINTS,
  pointsOf,
  randomValues,
  sampledError,
  SHAPES,
  TOLERANCE,
} from '../nufft-problems.ts';
import { startPython, timedBy } from '../python.ts';

const PEERS = [
  { library: 'FINUFFT', atLeast: 1 },
  { library: 'ducc0', atLeast: 0.8 },
];
const ERROR_SAMPLES = 8;

export default {
  title:
    'Non-uniform FFT of 4M points at 1e-5, from plan to result, in a fresh process on two CPU threads',
  async run(report) {
    const python = await startPython('plan_to_result.py');
    const strengths = randomValues(POINTS);
    const cases: { type: 1 | 2; timings: Timing[] }[] = [];
    for (const modes of SHAPES) {
      for (const layout of LAYOUTS) {
        const points = pointsOf(layout, modes.length);
        await python.save('points', points);
        for (const type of [1, 2] as const) {
          const values = strengths.subarray(
            0,
            type === 1 ? undefined : modes.reduce((a, b) => a * b, 2),
          );
          const problem = { type, modes, tolerance: TOLERANCE };
          await python.save('values', values);
          await python.ask(problem);
          const timings = await race(
            [
              ...firstAndWarm(python.folder, { job: 'nufft', ...problem }, 2),
              ...PEERS.map(({ library }) => timedBy(python, library, { library })),
            ],
            { rounds: 1, warmUps: 0 },
          );
          const errorOf = sampledError(type, points, values, modes, ERROR_SAMPLES);
          const errorIn = async (name: string): Promise<number> =>
            errorOf(new Float32Array(await python.load(name)));
          assert.ok((await errorIn('ours')) < 2 * TOLERANCE, "isobit's error is too large");
          for (const { library } of PEERS)
            assert.ok((await errorIn(library)) < 0.5, `${library}'s result is of another problem`);
          const [first, , finufft] = timings;
          const what = `type ${type}, ${modes.join(' × ')}, ${layout}: first call, over FINUFFT`;
          report.figure(what, finufft.medianMs / first.medianMs, '×', {}, timings);
          cases.push({ type, timings });
        }
      }
    }
    for (const type of [1, 2]) {
      for (const [peer, { library, atLeast }] of PEERS.entries()) {
        for (const [ours, call] of ['first call', 'warm'].entries()) {
          const ratios = cases
            .filter((each) => each.type === type)
            .map(({ timings }) => timings[2 + peer].medianMs / timings[ours].medianMs);
          const what = `type ${type}, ${call}, over ${library}: geometric mean`;
          report.figure(what, geometricMean(ratios), '×', { atLeast });
        }
      }
    }
    await python.close();
  },
} satisfies Benchmark;
