import { createEngine } from '@isobit/engine';
import { planNufft } from '@isobit/nufft';
import assert from 'node:assert/strict';
import { race, type Benchmark } from '../harness.ts';
import {
  geometricMean,
  LAYOUTS,
  POINTS,
  pointsOf,
  randomValues,
  sampledError,
  SHAPES,
} from '../nufft-problems.ts';
import { startPython } from '../python.ts';

const TOLERANCE = 1e-12;
const GOAL = { atLeast: 0.6 };

/** With digits that no single has. */
const doubled = (singles: Float32Array): Float64Array =>
  Float64Array.from(singles, (x) => x * (1 - Math.E / 1e7));

const benchmark: Benchmark = {
  title:
    'Non-uniform FFT of 4M points at 1e-12, beside FINUFFT in double precision, on two CPU threads',
  async run(report) {
    const engine = await createEngine({ backend: 'cpu', threads: 2 });
    const finufft = await startPython('finufft_transform.py');
    const peerStep = (step: string) => async () =>
      (await finufft.ask<{ milliseconds: number }>({ step })).milliseconds;
    const [executing, inAll, errors]: number[][] = [[], [], [0, 0]];
    const strengths = doubled(randomValues(POINTS));

    for (const modes of SHAPES) {
      for (const layout of LAYOUTS) {
        const points = doubled(pointsOf(layout, modes.length));
        await finufft.save('points', points);
        for (const type of [1, 2] as const) {
          const plan = await planNufft(
            engine,
            { type, points, modes },
            { tolerance: TOLERANCE, precision: 'double' },
          );
          const values = strengths.subarray(0, 2 * plan.inputLength);
          const execute = (): Promise<Float64Array> => {
            const output = engine.scope(() => plan.execute(engine.buffer(values, 'f64x2')));
            return output.read().finally(() => output.dispose());
          };
          await finufft.save('values', values);
          await finufft.ask({ type, modes, tolerance: TOLERANCE, double: true });
          const errorOf = sampledError(type, points, values, modes, 8);
          const found = [await execute(), new Float64Array(await finufft.load('result'))].map(
            errorOf,
          );
          assert.ok(found[0] < TOLERANCE, `isobit's error is ${found[0]}`);
          assert.ok(found[1] < 1e-8, "FINUFFT's result is of another problem");
          found.forEach((error, side) => (errors[side] = Math.max(errors[side], error)));

          const timings = await race(
            [
              { name: 'isobit', run: async () => void (await execute()) },
              { name: 'isobit', run: () => plan.setPoints(points).then(() => engine.finish()) },
              ...['execute', 'points'].map((step) => ({ name: 'FINUFFT', run: peerStep(step) })),
            ],
            { rounds: 3, warmUps: 1 },
          );
          plan.dispose();
          report.speedUp(
            `type ${type}, ${modes.join(' × ')}, ${layout}: execute`,
            timings[0],
            timings[2],
          );
          const [ours, ourPoints, peer, peerPoints] = timings.map(({ medianMs }) => medianMs);
          executing.push(peer / ours);
          inAll.push((peer + peerPoints) / (ours + ourPoints));
        }
      }
    }
    report.figure('execute: geometric mean', geometricMean(executing), '×', GOAL);
    report.figure('execute: slowest case', Math.min(...executing), '×');
    report.figure('both steps: geometric mean', geometricMean(inAll), '×', GOAL);
    report.figure('both steps: slowest case', Math.min(...inAll), '×');
    for (const [side, name] of ['isobit', 'FINUFFT'].entries())
      report.figure(`${name}'s largest error, against direct sums at 8 outputs`, errors[side], '');
    await Promise.all([engine.dispose(), finufft.close()]);
  },
};

export default benchmark;
