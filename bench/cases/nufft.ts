import { createEngine, type Engine } from '@isobit/engine';
import { planNufft, type NufftPlan } from '@isobit/nufft';
import assert from 'node:assert/strict';
import { race, type Benchmark, type Contender } from '../harness.ts';
import {
  fromHost,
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

type Side = 'ours' | 'peer' | 'oneThread';
/** The milliseconds of executing and of setting points. */
type Case = Record<Side, readonly number[]>;

const STEPS = { execute: [0], 'set points': [1], 'both steps': [0, 1] };

function speedUps(cases: readonly Case[], over: Side, steps: readonly number[]): number[] {
  const timeOf = (times: readonly number[]): number =>
    steps.reduce((sum, step) => sum + times[step], 0);
  return cases.map((each) => timeOf(each[over]) / timeOf(each.ours));
}

function stepsOf(
  name: string,
  engine: Engine,
  plan: NufftPlan,
  points: Float32Array,
  values: Float32Array,
): Contender[] {
  return [
    { name, run: async () => void (await fromHost(engine, plan.execute, values)) },
    { name, run: () => plan.setPoints(points).then(() => engine.finish()) },
  ];
}

const benchmark: Benchmark = {
  title:
    'Non-uniform FFT of 4M points at 1e-5, beside FINUFFT in single precision, on two CPU threads',
  async run(report) {
    const engine = await createEngine({ backend: 'cpu', threads: 2 });
    const single = await createEngine({ backend: 'cpu', threads: 1 });
    const finufft = await startPython('finufft_transform.py');
    const peerStep = (step: string) => async () =>
      (await finufft.ask<{ milliseconds: number }>({ step })).milliseconds;
    const cases: Case[] = [];
    const errors: number[][] = [];
    const strengths = randomValues(POINTS);

    for (const modes of SHAPES) {
      for (const layout of LAYOUTS) {
        const points = pointsOf(layout, modes.length);
        await finufft.save('points', points);
        for (const type of [1, 2] as const) {
          const [plan, singlePlan] = await Promise.all(
            [engine, single].map((each) =>
              planNufft(each, { type, points, modes }, { tolerance: TOLERANCE }),
            ),
          );
          const values = strengths.subarray(0, 2 * plan.inputLength);
          await finufft.save('values', values);
          await finufft.ask({ type, modes, tolerance: TOLERANCE });
          const errorOf = sampledError(type, points, values, modes);
          const ourError = errorOf(await fromHost(engine, plan.execute, values));
          const peerError = errorOf(new Float32Array(await finufft.load('result')));
          assert.ok(ourError < 2 * TOLERANCE, `isobit's error is ${ourError}`);
          assert.ok(peerError < 0.5, "FINUFFT's result is of another problem");
          errors.push([ourError, peerError]);

          const timings = await race(
            [
              ...stepsOf('isobit', engine, plan, points, values),
              ...['execute', 'points'].map((step) => ({ name: 'FINUFFT', run: peerStep(step) })),
              ...stepsOf('one thread', single, singlePlan, points, values),
            ],
            { rounds: 3, warmUps: 1 },
          );
          for (const each of [plan, singlePlan]) each.dispose();
          const name = `type ${type}, ${modes.join(' × ')}, ${layout}`;
          report.speedUp(`${name}: execute`, timings[0], timings[2], { atLeast: 0.35 });
          report.speedUp(`${name}: set points`, timings[1], timings[3]);
          const [ours, peer, oneThread] = [0, 2, 4].map((first) =>
            timings.slice(first, first + 2).map(({ medianMs }) => medianMs),
          );
          cases.push({ ours, peer, oneThread });
        }
      }
    }
    for (const [name, steps] of Object.entries(STEPS)) {
      const goal = name === 'set points' ? {} : { atLeast: 1 };
      report.figure(
        `${name}: geometric mean`,
        geometricMean(speedUps(cases, 'peer', steps)),
        '×',
        goal,
      );
    }
    const slowest = Math.min(...speedUps(cases, 'peer', STEPS['both steps']));
    report.figure('both steps: slowest case', slowest, '×', { atLeast: 0.35 });
    for (const [name, steps] of Object.entries(STEPS)) {
      const mean = geometricMean(speedUps(cases, 'oneThread', steps));
      report.figure(`${name}: two threads over one, geometric mean`, mean, '×', { atLeast: 1.7 });
    }
    for (const [side, name] of ['isobit', 'FINUFFT'].entries()) {
      const worst = Math.max(...errors.map((pair) => pair[side]));
      report.figure(`${name}'s largest error, against direct sums at 16 outputs`, worst, '');
    }
    await Promise.all([engine.dispose(), single.dispose(), finufft.close()]);
  },
};

export default benchmark;
