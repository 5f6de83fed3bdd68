import { spawnSync } from 'node:child_process';
import { DeviceLostError, InputError, u32 } from '@isobit/ir';
import { describe, expect, test } from 'vitest';
import { backends, onEachBackend, openEngine } from '../../../test/engines.ts';
import { requestDevice } from '../../webgpu/src/runtime/adapter.ts';
import { churn, churned, expectNoLeaks, watchWorkers } from './lifetimes.ts';

const DISPOSED = new InputError('this engine has been disposed of');
const failuresOf = (waits) => Promise.all(waits.map((wait) => wait.catch((error) => error)));

onEachBackend(
  'calls at the same time',
  (setup) => {
    test('tasks that share an engine each get their own results', async () => {
      const { engine } = setup;
      async function task(rounds) {
        const state = engine.allocate(u32, 1 + rounds, rounds);
        for (let step = 0; step < 3; step++) {
          engine.run(churn, state.length, { rounds, state });
          await (rounds % 2 ? engine.finish() : state.read());
        }
        // The memory goes to another task while this read is under way.
        const last = state.read(rounds, 1);
        state.dispose();
        return (await last)[0];
      }
      const all = Array.from({ length: 12 }, (_, rounds) => rounds);
      expect(await Promise.all(all.map(task))).toEqual(all.map((n) => churned(n, 3 * n)));
    });

    test('a read sees the work queued before it, and none after', async () => {
      const { engine } = setup;
      const state = engine.allocate(u32, 1, 5);
      const reads = [0, 1, 2, 3].map(() => {
        const read = state.read();
        engine.run(churn, 1, { rounds: 1, state });
        return read;
      });
      const words = (await Promise.all(reads)).map(([word]) => word);
      expect(words).toEqual([0, 1, 2, 3].map((rounds) => churned(5, rounds)));
    });

    test('disposal rejects what is waiting and all that follows, and not as a loss', async () => {
      const { engine, backend } = setup;
      const state = engine.allocate(u32, 64);
      const rounds = backend === 'cpu' ? 4e9 : 1000;
      const program = engine.record(() => engine.run(churn, 64, { rounds, state }));
      program.run();
      const waits = () => failuresOf([state.read(), engine.finish(), engine.profile()]);
      const pending = waits();
      await Promise.all([engine.dispose(), engine.dispose()]);
      expect([...(await pending), ...(await waits())]).toEqual(Array(6).fill(DISPOSED));
      for (const act of [
        () => program.run(),
        () => engine.buffer(Uint32Array.of(1)),
        () => engine.fill(state, 1),
        () => state.write(Uint32Array.of(1)),
      ]) {
        expect(act).toThrow(DISPOSED);
      }
      expect(() => [program, state].map((each) => each.dispose())).not.toThrow();
    });
  },
  { selfTest: false },
);

async function expectLoss(engine, rounds, lose) {
  const state = engine.allocate(u32, 64);
  const waits = () => {
    engine.run(churn, 64, { rounds, state });
    return failuresOf([state.read(), engine.finish(), engine.profile()]);
  };
  const pending = waits();
  await lose();
  const failures = [...(await pending), ...(await waits())];
  expect(failures).toEqual(Array(6).fill(expect.any(DeviceLostError)));
  await engine.dispose();
}

test.runIf(backends.includes('webgpu'))('a destroyed device rejects every wait', async () => {
  const device = await requestDevice(undefined, undefined);
  const engine = await openEngine('webgpu', { device, profile: true });
  await expectLoss(engine, 1000, () => device.destroy());
});

test('a worker that is killed rejects every wait, and the others stop', async () => {
  const workers = watchWorkers();
  const engine = await openEngine('cpu', { selfTest: false });
  await expectLoss(engine, 4e9, async () => {
    await expect.poll(() => workers.size).toBe(2);
    await [...workers][1].terminate();
  });
  await expect.poll(() => workers.size).toBe(0);
});

// WebGL2 is a browser here. The remote device's tests see it exit, and a page counts its objects.
describe.each(backends.filter((name) => name !== 'webgl2'))('on %s', (backend) => {
  test('200 runs and 4 engines leak nothing', () => expectNoLeaks(backend, 200, 4));

  test('a script that forgets to dispose exits, even with work that nobody waits for', () => {
    const script = `
      import { createEngine } from '@isobit/engine';
      const engine = await createEngine({ backend: '${backend}', threads: 2, profile: true, selfTest: false });
      const state = engine.allocate('u32', 100000, 1);
      const run = () => engine.run(${JSON.stringify(churn)}, 100000, { rounds: 500, state });
      console.log(String(await run().state.read(7, 1)));
      run();`;
    const flags = ['--import', 'tsx', '--input-type', 'module', '--eval', script];
    const { stdout, stderr, status } = spawnSync(process.execPath, flags, {
      encoding: 'utf8',
      timeout: 120_000,
    });
    expect([stdout.trim(), status], stderr).toEqual([String(churned(1, 500)), 0]);
  });
});
