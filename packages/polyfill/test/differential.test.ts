import { expect, test, vi } from 'vitest';
import { compare, openBoth } from './differential/compare.ts';
import { count } from './kit.ts';

// Mesa's cache mixes up texture code of different vector widths, and then crashes or misreads.
vi.stubEnv('MESA_SHADER_CACHE_DISABLE', 'true');

test('random calls, valid and invalid, give the contents and the errors that Dawn does', async () => {
  const devices = await openBoth({ backend: 'cpu' });
  const { differences, seen } = await compare(devices, count(12));
  for (const device of devices) device.destroy();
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
