import {
  createEngine,
  DeviceError,
  DeviceLostError,
  InputError,
  LimitError,
  withRecovery,
} from 'isobit';
import { expect, test } from 'vitest';
import { requestDevice } from '../packages/webgpu/src/runtime/adapter.ts';
import { backends } from './engines.ts';
import { QUICKLY, recovered, testJobFaults, undisturbed, workerKiller } from './job-faults.ts';
import { jobs, LAYOUT_STEPS } from './jobs.ts';

const ON_CPU = { ...QUICKLY, backend: 'cpu' };
const hasWebGpu = backends.includes('webgpu');

testJobFaults(jobs, backends, (waits) => [waits[waits.length >> 1]]);

test('jobs that share an engine get the results that they get alone', async () => {
  const engine = await createEngine(ON_CPU);
  const alone = [];
  for (const job of Object.values(jobs)) alone.push(await job(engine));
  const twice = [...Object.values(jobs), ...Object.values(jobs)];
  expect(await Promise.all(twice.map((job) => job(engine)))).toEqual([...alone, ...alone]);
  await engine.dispose();
});

test('a layout takes only the steps since its last checkpoint again', async () => {
  const { digest, waits } = await undisturbed((engine) =>
    jobs.layout(engine, { onCheckpoint() {} }),
  );
  const totals = new Set();
  const onProgress = ({ total }) => totals.add(total);
  const job = (engine, attempt) => jobs.layout(engine, { ...attempt, onProgress });
  const outcome = await recovered(job, waits - 1, workerKiller(), ON_CPU);
  expect([outcome.digest, ...totals]).toEqual([digest, LAYOUT_STEPS, LAYOUT_STEPS - 100]);
});

/** Where each attempt ran, and how it all ended. */
async function attemptsOf(job, options) {
  const places = [];
  const attempt = (engine) => (places.push(engine.info.backend), job(engine));
  const outcome = await withRecovery(attempt, { ...QUICKLY, ...options }).catch((error) => error);
  return [...places, outcome];
}

test('a named back end gets new devices, and is never swapped for another', async () => {
  const kill = workerKiller();
  const job = (engine) => kill(engine).then(() => engine.finish());
  const lost = expect.any(DeviceLostError);
  expect(await attemptsOf(job, ON_CPU)).toEqual(['cpu', 'cpu', lost]);
  expect(await attemptsOf(job, { ...ON_CPU, retries: 0 })).toEqual(['cpu', lost]);
  const tooLarge = (engine) => engine.allocate('u32', 2 ** 30);
  expect(await attemptsOf(tooLarge, ON_CPU)).toEqual(['cpu', expect.any(LimitError)]);
});

test.runIf(hasWebGpu)(
  "the caller's destroyed device is replaced by one of the same back end",
  async () => {
    const device = await requestDevice(undefined, undefined);
    const job = (engine) => {
      const read = engine.allocate('u32', 1, 7).read();
      device.destroy();
      return read;
    };
    expect(await attemptsOf(job, { device })).toEqual(['webgpu', 'webgpu', Uint32Array.of(7)]);
  },
);

test.runIf(hasWebGpu)(
  "auto moves on from a limit or a driver's fault, with no second try",
  async () => {
    for (const error of [new LimitError('too large'), new DeviceError('out of memory')]) {
      const [first, second, ...rest] = await attemptsOf(() => Promise.reject(error));
      expect([[first, second].sort(), rest]).toEqual([['cpu', 'webgpu'], [error]]);
    }
  },
);

test('any other error ends the job at once', async () => {
  const job = (engine) => engine.allocate('u32', -1);
  expect(await attemptsOf(job, ON_CPU)).toEqual(['cpu', expect.any(InputError)]);
  expect(await attemptsOf(job, { retries: -1 })).toEqual([expect.any(InputError)]);
});
