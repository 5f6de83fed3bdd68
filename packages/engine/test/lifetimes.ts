import { inout, kernel, range, u32, uniform, variable } from '@isobit/ir';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import { Engine, openDevice } from '../src/index.ts';

export const churn = kernel(
  'churn',
  { rounds: uniform(u32), state: inout(u32) },
  ({ rounds, state }) => {
    const word = variable(state.get());
    range(0, rounds, () => word.set(word.mul(1664525).add(1013904223)));
    return { state: word };
  },
);

export function churned(word, rounds) {
  for (let round = 0; round < rounds; round++) word = (Math.imul(word, 1664525) + 1013904223) >>> 0;
  return word;
}

/** The workers that start during this test and have not yet ended. */
export function watchWorkers() {
  const live = new Set();
  const note = (worker) => live.add(worker.once('exit', () => live.delete(worker)));
  process.on('worker', note);
  onTestFinished(() => void process.off('worker', note));
  return live;
}

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

export async function heapBytes() {
  for (let round = 0; round < 3; round++) {
    await new Promise((resolve) => setTimeout(resolve, 10));
    collect();
  }
  return process.memoryUsage().heapUsed;
}

/** Runs of many sizes, some recorded, leave no buffer live and soon stop asking the device for more. */
async function expectSteadyRuns(backend, runs) {
  const engine = await openEngine(backend, { selfTest: false, profile: true });
  async function work(run) {
    const length = 1 + 300 * (run % 10);
    const describe = () =>
      engine.run(churn, length, { rounds: 2, state: engine.allocate(u32, length, run) });
    const program = run % 2 ? engine.record(describe) : undefined;
    const { state } = program?.run() ?? describe();
    expect((await state.read(length - 1))[0]).toBe(churned(run, 2));
    (program ?? state).dispose();
  }
  const warm = runs / 10;
  for (let run = 0; run < warm; run++) await work(run);
  await engine.profile({ reset: true });
  const before = await heapBytes();
  for (let run = warm; run < runs; run++) await work(run);
  expect(await engine.profile()).toMatchObject({ allocations: 0, liveBytes: 0, reclaimedBytes: 0 });
  expect((await heapBytes()) - before).toBeLessThan(2e6);
  await engine.dispose();
}

/** A device that has been collected holds no memory, and no worker or browser can hold it. */
async function expectReleasedEngines(backend, engines) {
  const workers = watchWorkers();
  const devices = [];
  let mostWorkers = 0;
  async function live() {
    const device = await openDevice(backend, { threads: 2 });
    devices.push(new WeakRef(device));
    const engine = new Engine(device);
    const [length, rounds] = backend === 'cpu' ? [100_000, 500] : [1000, 2];
    const { state } = engine.run(churn, length, { rounds, state: engine.allocate(u32, length) });
    expect((await state.read(0, 1))[0]).toBe(churned(0, rounds));
    mostWorkers = Math.max(mostWorkers, workers.size);
    await engine.dispose();
  }
  for (let round = 0; round < engines; round++) await live();
  await heapBytes();
  expect({
    mostWorkers,
    workers: workers.size,
    devices: devices.filter((each) => each.deref()).length,
  }).toEqual({
    mostWorkers: backend === 'cpu' ? 2 : 0,
    workers: 0,
    devices: 0,
  });
}

export async function expectNoLeaks(backend, runs, engines) {
  await expectSteadyRuns(backend, runs);
  await expectReleasedEngines(backend, engines);
}
