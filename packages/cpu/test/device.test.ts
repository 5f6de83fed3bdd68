import { deviceCasesFor } from '@isobit/conformance/device-cases';
import { checkDevice, checkRandomPrograms, deviceRunner } from '@isobit/conformance/random';
import { lowerWideToNative } from '@isobit/ir';
import { afterAll, describe, test } from 'vitest';
import { installWideEmitter } from '../src/emit/wide/index.ts';
import { platform } from '../src/platform/node.ts';
import { createDeviceOn } from '../src/runtime/device.ts';

const eager = { ...platform, runAtMost: undefined };
const unshared = { ...eager, canShareMemory: () => false };
const setups = [
  { name: 'as in Node', host: platform, threads: 2, effort: undefined },
  { name: 'optimised, on one worker', host: eager, threads: 1, effort: 'full' },
  { name: 'across lanes, on three workers', host: eager, threads: 3, effort: 'vector' },
  { name: 'across lanes, with no shared memory', host: unshared, threads: 2, effort: 'vector' },
] as const;

describe.for(setups.map((setup, seed) => ({ ...setup, seed })))('$name', async (setup) => {
  const device = await createDeviceOn(setup.host, { threads: setup.threads }, setup.effort);
  afterAll(() => device.dispose());

  test.for(deviceCasesFor(device))('$name', ({ run }) => run());

  test('random programs agree with the interpreter', () =>
    checkDevice(device, { runs: 60, seed: setup.seed }));

  test('so do those with 64-bit types', () => {
    installWideEmitter();
    const run = (program) =>
      deviceRunner(device)({ ...program, kernel: lowerWideToNative(program.kernel) });
    return checkRandomPrograms(run, { runs: 6, seed: setup.seed, wide: true });
  });
});
