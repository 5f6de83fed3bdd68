import { createEngine, DeviceLostError, LimitError, withRecovery } from 'isobit';
import { beforeAll, describe, expect, test } from 'vitest';
import { churn, watchWorkers } from '../packages/engine/test/lifetimes.ts';
import { requestDevice } from '../packages/webgpu/src/runtime/adapter.ts';
import { beforeEachWait } from './jobs.ts';

export const QUICKLY = { threads: 2, selfTest: false };

/** The digest of a job that meets no fault, and how often it waits for the device. */
export async function undisturbed(job) {
  const engine = await createEngine({ ...QUICKLY, backend: 'cpu' });
  let waits = 0;
  beforeEachWait(engine, () => waits++);
  return { digest: await job(engine).finally(() => engine.dispose()), waits };
}

/** Endless work makes sure that there are workers, and that one dies at its task. */
export function workerKiller() {
  const workers = watchWorkers();
  return async (engine) => {
    engine.run(churn, 64, { rounds: 4e9, state: engine.allocate('u32', 64) });
    await expect.poll(() => workers.size, { interval: 1 }).toBe(2);
    await [...workers][1].terminate();
  };
}

/** Runs a job whose first engine meets `fault` just before a wait. */
export async function recovered(job, at, fault, options) {
  const recoveries = [];
  const onRecovery = (recovery) => recoveries.push(recovery);
  const attempt = async (engine, checkpoints) => {
    if (recoveries.length === 0) beforeEachWait(engine, (wait) => wait === at && fault(engine));
    return { digest: await job(engine, checkpoints), backend: engine.info.backend, recoveries };
  };
  return withRecovery(attempt, { ...QUICKLY, ...options, onRecovery });
}

const lossOf = (from, to) => [{ error: expect.any(DeviceLostError), from, to }];

/** `pick` chooses, among a job's waits, those that a fault is to come before. */
export function testJobFaults(jobs, backends, pick) {
  describe.each(Object.entries(jobs))('%s', (_name, job) => {
    let digest, waits;
    beforeAll(async () => {
      const run = await undisturbed(job);
      [digest, waits] = [run.digest, pick(Array.from({ length: run.waits }, (_, wait) => wait))];
    });

    test('ends with the same digest after a worker is killed', async () => {
      const kill = workerKiller();
      for (const at of waits) {
        expect(await recovered(job, at, kill, { backend: 'cpu' })).toEqual({
          digest,
          backend: 'cpu',
          recoveries: lossOf('cpu', 'cpu'),
        });
      }
    });

    test.runIf(backends.includes('webgpu'))(
      'moves to the CPU from a destroyed device',
      async () => {
        const device = await requestDevice(undefined, undefined);
        const options = { backend: ['webgpu', 'cpu'], device, retries: 0 };
        expect(await recovered(job, 0, () => device.destroy(), options)).toEqual({
          digest,
          backend: 'cpu',
          recoveries: lossOf('webgpu', 'cpu'),
        });
      },
    );

    test('under lowered limits, gives the same digest or is refused and keeps no memory', async () => {
      const outcomes = new Set();
      for (let bufferBytes = 64; !outcomes.has('done'); bufferBytes *= 4) {
        const engine = await createEngine({ ...QUICKLY, backend: 'cpu', limits: { bufferBytes } });
        const outcome = await job(engine).catch((error) => error);
        outcomes.add(outcome instanceof LimitError ? 'refused' : 'done');
        if (outcome instanceof LimitError) expect(outcome.message).toMatch(/\d+.* limit .*\d+/);
        else expect(outcome).toBe(digest);
        expect((await engine.profile()).liveBytes, `at ${bufferBytes}`).toBe(0);
        await engine.dispose();
      }
      expect([...outcomes]).toEqual(['refused', 'done']);
    });

    test('rejects with the reason of an abort, and keeps no memory', async () => {
      const engine = await createEngine({ ...QUICKLY, backend: 'cpu' });
      let [left, controller] = [];
      beforeEachWait(engine, () => left-- === 0 && controller.abort('enough'));
      for (const at of [-1, 0, ...waits]) {
        [left, controller] = [at, new AbortController()];
        if (at < 0) controller.abort('enough');
        const outcome = await job(engine, controller).catch((reason) => reason);
        // An abort may come too late to stop the last piece of work.
        expect(at > 0 ? ['enough', digest] : ['enough']).toContain(outcome);
        expect((await engine.profile()).liveBytes).toBe(0);
      }
      expect(await job(engine)).toBe(digest);
      await engine.dispose();
    });

    test('rejects if its engine is disposed of, and is not tried again', async () => {
      for (const at of waits) {
        const outcome = recovered(job, at, (engine) => engine.dispose(), { backend: 'cpu' });
        await expect(outcome).rejects.toThrow('this engine has been disposed of');
      }
    });
  });
}
