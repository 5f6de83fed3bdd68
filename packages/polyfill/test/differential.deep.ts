import { expect, test } from 'vitest';
import { backends } from '../../../test/engines.ts';
import { compare, openBoth } from './differential/compare.ts';
import { count } from './kit.ts';

test.each(backends)('many random sequences of calls agree with Dawn on %s', async (backend) => {
  const devices = await openBoth({ backend });
  const seeds = count(backend === 'cpu' ? 2000 : 100, (k) => 1000 + k);
  const { differences } = await compare(devices, seeds);
  for (const device of devices) device.destroy();
  expect(differences).toEqual([]);
});
