import { ok } from 'node:assert';
import { race, type Benchmark, type Report, type Timing } from '../harness.ts';
import { withContenders } from '../tensorflow/contenders.ts';
import { OPERATIONS } from '../tensorflow/operations.ts';
import type { Timer } from '../tensorflow/timer.ts';

const geometricMean = (values: readonly number[]): number =>
  values.reduce((product, value) => product * value) ** (1 / values.length);

/** The first call of each, whose results must agree. */
async function firstCalls(timers: Record<string, Timer>, operation: string): Promise<Timing[]> {
  let expected: readonly number[] | undefined;
  const contenders = Object.entries(timers).map(([name, time]) => ({
    name,
    async run(): Promise<number> {
      const { milliseconds, sample } = await time(operation);
      expected ??= sample;
      const slack = 1e-3 * Math.max(...expected.map(Math.abs));
      const agrees = expected.every((value, k) => Math.abs(sample[k] - value) < slack);
      ok(agrees, `${operation} differs on ${name}`);
      return milliseconds;
    },
  }));
  return race(contenders, { rounds: 1, warmUps: 0 });
}

async function compare(report: Report, timers: Record<string, Timer>): Promise<void> {
  const all = { warm: [] as Timing[][], 'first call': [] as Timing[][] };
  const speedUp = (timings: Timing[], peer = 1): number =>
    timings[peer].medianMs / timings[0].medianMs;
  for (const [operation, { title }] of Object.entries(OPERATIONS)) {
    all['first call'].push(await firstCalls(timers, operation));
    const contenders = Object.entries(timers).map(([name, time]) => ({
      name,
      run: async () => (await time(operation)).milliseconds,
    }));
    all.warm.push(await race(contenders));
    for (const [when, results] of Object.entries(all)) {
      const timings = results.at(-1)!;
      report.figure(`${title}, ${when}: beside Dawn`, speedUp(timings), '×', {}, timings);
    }
  }
  for (const [when, results] of Object.entries(all)) {
    for (const [peer, name] of [...Object.keys(timers).entries()].slice(1)) {
      const mean = geometricMean(results.map((timings) => speedUp(timings, peer)));
      const goal = when === 'warm' && name === 'Dawn' ? { atLeast: 2 } : {};
      report.figure(`Geometric mean, ${when}: beside ${name}`, mean, '×', goal);
    }
  }
}

export default {
  title: "TensorFlow.js's WebGPU shaders on the CPU back end, beside Dawn on lavapipe",
  run: (report) => withContenders((timers) => compare(report, timers)),
} satisfies Benchmark;
