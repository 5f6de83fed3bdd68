import { f32, f32x2, inout, input, InputError, kernel, output } from '@isobit/ir';
import { expect, test } from 'vitest';
import { onEachBackend, openEngine } from '../../../test/engines.ts';

const step = kernel(
  'step',
  { x: input(f32), sum: inout(f32), pair: output(f32x2) },
  ({ x, sum }, i) => ({ sum: sum.get().add(x.at(i)), pair: f32x2(x.at(i)) }),
);

async function stepTwice(engine) {
  const [x, sum] = [engine.buffer(new Float32Array(50_000)), engine.allocate(f32, 80_000)];
  await engine.profile({ reset: true });
  for (let k = 0; k < 2; k++) engine.run(step, 50_000, { x, sum });
  engine.fill(x, 1, 0, 10);
  await sum.read(0, 3);
}

onEachBackend(
  'the profiler',
  (setup) => {
    test('counts passes and bytes, and compares timed kernels with a copy', async () => {
      await stepTwice(setup.engine);
      const profile = await setup.engine.profile();
      expect(profile).toMatchObject({ passes: 3, dispatches: 2, submissions: 1, readBacks: 1 });
      const [stepped, filled] = ['step', '(fill)'].map((wanted) =>
        profile.kernels.find(({ name }) => name === wanted),
      );
      expect([stepped.bytes, filled.bytes]).toEqual([2 * 50_000 * (4 + 8 + 8), 40]);
      const isTimed = setup.engine.info.features.includes('timestamps');
      expect(profile.copyBytesPerSecond > 0).toBe(isTimed);
      if (!isTimed) return;
      const bytesPerSecond = (1000 * stepped.bytes) / stepped.milliseconds;
      expect(stepped.shareOfCopy).toBeCloseTo(bytesPerSecond / profile.copyBytesPerSecond);
    });
  },
  { profile: true, limits: { bufferBytes: 1 << 22 } },
);

test('a trace has each command after the one before it, and the wait for a read', async () => {
  const engine = await openEngine('cpu', { profile: true });
  await stepTwice(engine);
  const { traceEvents } = JSON.parse(JSON.stringify(await engine.trace()));
  const track = (name) => {
    const { tid } = traceEvents.find(({ ph, args }) => ph === 'M' && args.name === name);
    return traceEvents.filter((event) => event.tid === tid && event.ph !== 'M');
  };
  expect(track('host').map(({ name }) => name)).toEqual(['submit', 'read back']);
  const commands = track('device');
  expect(commands.map(({ name }) => name)).toEqual(['step', 'step', '(fill)']);
  expect(commands[0].dur).toBeGreaterThan(0);
  expect(commands[1].ts).toBe(commands[0].ts + commands[0].dur);
  await expect((await openEngine('cpu')).trace()).rejects.toThrow(InputError);
});
