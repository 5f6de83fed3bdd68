import { planNufft } from '@isobit/nufft';
import assert from 'node:assert/strict';
import { reportGrowth } from '../growth.ts';
import type { Benchmark } from '../harness.ts';
import {
  fromHost,
  POINTS,
  pointsOf,
  randomValues,
  sampledError,
  SHAPES,
  TOLERANCE,
} from '../nufft-problems.ts';

export default {
  title:
    'Non-uniform FFT of ten times the points and modes over that of 4M points: set points, type 1 and type 2, on two CPU threads',
  async run(report) {
    for (const usual of SHAPES) {
      await reportGrowth(report, `${usual.length}D`, async (engine, scale) => {
        const modes = usual.map((side) => Math.round(side * scale ** (1 / usual.length)));
        const points = pointsOf('uniform', modes.length, scale * POINTS);
        const plan = await planNufft(engine, { type: 2, points, modes }, { tolerance: TOLERANCE });
        const values = randomValues(plan.inputLength);
        const atPoints = await fromHost(engine, plan.execute, values);
        const error = sampledError(2, points, values, modes, 4)(atPoints);
        assert.ok(error < 3 * TOLERANCE, `the error is ${error}`);
        return {
          name: modes.join(' × '),
          async run() {
            await plan.setPoints(points);
            await fromHost(engine, plan.adjoint, atPoints);
            await fromHost(engine, plan.execute, values);
          },
        };
      });
    }
  },
} satisfies Benchmark;
