import { createEngine } from '@isobit/engine';
import { f32x2 } from '@isobit/ir';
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
  TOLERANCE,
} from '../nufft-problems.ts';
import { startPython } from '../python.ts';

const benchmark: Benchmark = {
  title:
    'Non-uniform FFT of 4M points at 1e-5, beside FINUFFT in single precision, on two CPU threads',
  async run(report) {
    const engine = await createEngine({ backend: 'cpu', threads: 2 });
    const finufft = await startPython('finufft_transform.py');
    const peerStep = (step: string) => async () =>
      (await finufft.ask<{ milliseconds: number }>({ step })).milliseconds;
    const [executing, planning, together]: number[][] = [[], [], []];
    const errors: number[][] = [];
    const strengths = randomValues(POINTS);

    for (const modes of SHAPES) {
      for (const layout of LAYOUTS) {
        const points = pointsOf(layout, modes.length);
        await finufft.save('points', points);
        for (const type of [1, 2] as const) {
          const makePlan = () =>
            planNufft(engine, { type, points, modes }, { tolerance: TOLERANCE });
          const plan = await makePlan();
          const values = strengths.subarray(0, 2 * plan.inputLength);
          await finufft.save('values', values);
          await finufft.ask({ type, modes, tolerance: TOLERANCE });
          // From a host array to a host array, as the peer does.
          const execute = async (): Promise<Float32Array> => {
            const output = engine.scope(() => plan.execute(engine.buffer(values, f32x2)));
            return output.read().finally(() => output.dispose());
          };
          const errorOf = sampledError(type, points, values, modes);
          const ourError = errorOf(await execute());
          const peerError = errorOf(new Float32Array(await finufft.load('result')));
          assert.ok(ourError < 2 * TOLERANCE, `isobit's error is ${ourError}`);
          assert.ok(peerError < 0.5, "FINUFFT's result is of another problem");
          errors.push([ourError, peerError]);

          const [ours, peer, ourPlan, peerPlan] = await race(
            [
              { name: 'isobit', run: async () => void (await execute()) },
              { name: 'FINUFFT', run: peerStep('execute') },
              { name: 'isobit', run: async () => (await makePlan()).dispose() },
              { name: 'FINUFFT', run: peerStep('points') },
            ],
            { rounds: 3, warmUps: 0 },
          );
          plan.dispose();
          const name = `type ${type}, ${modes.join(' × ')}, ${layout}`;
          report.speedUp(`${name}: execute`, ours, peer, { atLeast: 0.35 });
          report.speedUp(`${name}: set points`, ourPlan, peerPlan);
          executing.push(peer.medianMs / ours.medianMs);
          planning.push(peerPlan.medianMs / ourPlan.medianMs);
          together.push((peer.medianMs + peerPlan.medianMs) / (ours.medianMs + ourPlan.medianMs));
        }
      }
    }
    report.figure('execute: geometric mean', geometricMean(executing), '×', { atLeast: 1 });
    report.figure('set points: geometric mean', geometricMean(planning), '×');
    report.figure('both steps: geometric mean', geometricMean(together), '×', { atLeast: 0.6 });
    report.figure('both steps: slowest case', Math.min(...together), '×', { atLeast: 0.35 });
    for (const [side, name] of ['isobit', 'FINUFFT'].entries()) {
      const worst = Math.max(...errors.map((pair) => pair[side]));
      report.figure(`${name}'s largest error, against direct sums at 16 outputs`, worst, '');
    }
    await Promise.all([engine.dispose(), finufft.close()]);
  },
};

export default benchmark;
