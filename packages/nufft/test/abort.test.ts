import { expect, test } from 'vitest';
import {
  densityCompensation,
  estimateSensitivities,
  nufft,
  planNufft,
  planSpreader,
  planToeplitz,
  reconstruct,
} from '../src/index.ts';
import { draw, onTheCpu } from './helpers.ts';

const cpu = onTheCpu();
const trajectory = { points: draw(1, 600, Math.PI), modes: [300] };
const samples = draw(2, 2400);
const type3 = (count) => ({
  type: 3,
  points: draw(1, count),
  targets: draw(2, count),
  dimensions: 1,
});

const JOBS = {
  'a batch': (engine, options) =>
    nufft(engine, { type: 1, ...trajectory, values: samples }, options),
  'a plan': (engine, options) => planNufft(engine, { type: 2, ...trajectory }, options),
  'type 3': (engine, options) => planNufft(engine, type3(600), options),
  'a direct sum': (engine, options) => nufft(engine, { ...type3(3), values: draw(3, 6) }, options),
  async 'new points'(engine, options) {
    const plan = await planNufft(engine, { type: 2, ...trajectory });
    await plan.setPoints(draw(3, 9), undefined, options).finally(() => plan.dispose());
  },
  'a spreader': (engine, options) =>
    planSpreader(engine, { points: trajectory.points, grid: 64 }, options),
  'density compensation': (engine, options) =>
    densityCompensation(engine, trajectory, { ...options, iterations: 2 }),
  'coil maps': (engine, options) =>
    estimateSensitivities(engine, { ...trajectory, samples, weights: draw(3, 600, 1, 1) }, options),
  'the normal operator': (engine, options) => planToeplitz(engine, trajectory, options),
  'a reconstruction': (engine, options) =>
    reconstruct(
      engine,
      { ...trajectory, samples, sensitivities: draw(3, 1200) },
      { ...options, iterations: 2 },
    ),
};

test.each(Object.entries(JOBS))(
  '%s can be aborted at each of its waits, and keeps no memory',
  async (_name, job) => {
    const { engine } = cpu;
    let waits = 0;
    for (; ; waits++) {
      const controller = new AbortController();
      const { signal } = controller;
      // Each wait asks the signal first.
      let left = waits;
      signal.throwIfAborted = () => {
        if (left-- === 0) controller.abort('enough');
        AbortSignal.prototype.throwIfAborted.call(signal);
      };
      const outcome = await job(engine, { signal }).catch((reason) => reason);
      expect(outcome === 'enough', String(outcome)).toBe(signal.aborted);
      outcome?.dispose?.();
      expect((await engine.profile()).liveBytes).toBe(0);
      if (!signal.aborted) break;
    }
    expect(waits).toBeGreaterThan(1);
  },
);

test('a timer can abort a long job', async () => {
  const options = { iterations: 1e9, signal: AbortSignal.timeout(50) };
  await expect(densityCompensation(cpu.engine, trajectory, options)).rejects.toThrow(/timeout/);
});
