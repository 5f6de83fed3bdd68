import { afterAll, beforeAll, expect, test } from 'vitest';
import { compare, openBoth } from './differential/compare.ts';
import { EDGE_SHADERS, verdictOn } from './differential/edge-shaders.ts';
import { count } from './kit.ts';

let devices;
beforeAll(async () => void (devices = await openBoth({ backend: 'cpu' })));
afterAll(() => devices?.forEach((device) => device.destroy()));

test('shaders are refused where Dawn refuses them, and at the same call', async () => {
  for (const shader of EDGE_SHADERS) {
    const [ours, theirs] = await Promise.all(devices.map((device) => verdictOn(device, shader)));
    expect.soft(ours, JSON.stringify(shader)).toBe(theirs);
  }
});

test('random calls, valid and invalid, give the contents and the errors that Dawn does', async () => {
  const { differences, seen } = await compare(devices, count(12));
  expect(differences).toEqual([]);
  for (const call of [
    'createBindGroup',
    'createComputePipeline',
    'finish',
    'submit',
    'writeBuffer',
  ])
    expect([...seen.keys()]).toEqual(
      expect.arrayContaining([`${call} returns`, `${call} returns, invalid`]),
    );
});
