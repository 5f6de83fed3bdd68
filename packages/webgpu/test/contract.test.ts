import { deviceCasesFor, LOWERED_LIMITS } from '@isobit/conformance/device-cases';
import { checkDevice } from '@isobit/conformance/random';
import { afterAll, describe, test } from 'vitest';
import { createWebGpuDevice } from '../src/index.ts';

describe.for([
  { setup: 'its own limits', device: await createWebGpuDevice() },
  { setup: 'lowered limits', device: await createWebGpuDevice(LOWERED_LIMITS) },
])('with $setup', ({ device }) => {
  afterAll(() => device.dispose());
  test.for(deviceCasesFor(device))('$name', ({ run }) => run());
});

test.for([
  { setup: 'its own limits', seed: 1, limits: {} },
  { setup: 'buffers in several bindings', seed: 2, limits: { bindingBytes: 2048, gridSide: 8 } },
  { setup: 'buffers pooled in two bindings', seed: 3, limits: { bindings: 2 } },
])('random programs match the interpreter with $setup', async ({ seed, limits }) => {
  const device = await createWebGpuDevice({ limits });
  try {
    await checkDevice(device, { runs: 15, seed });
  } finally {
    await device.dispose();
  }
});
