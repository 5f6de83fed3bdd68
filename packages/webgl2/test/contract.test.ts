import { deviceCasesFor, LOWERED_LIMITS } from '@isobit/conformance/device-cases';
import { checkDevice } from '@isobit/conformance/random';
import { createBrowserDevice } from '@isobit/remote';
import { afterAll, describe, test } from 'vitest';

const [plain, lowered] = await Promise.all([
  createBrowserDevice('webgl2'),
  createBrowserDevice('webgl2', { limits: { ...LOWERED_LIMITS.limits, bindings: 2 } }),
]);
afterAll(() => Promise.all([plain.dispose(), lowered.dispose()]));

describe.for([
  { limits: 'its own', device: plain, seed: 1 },
  { limits: 'lowered', device: lowered, seed: 2 },
])('with $limits limits', ({ device, seed }) => {
  test.for(deviceCasesFor(device))('$name', ({ run }) => run());
  test('random programs agree with the interpreter', () => checkDevice(device, { runs: 15, seed }));
});
