import { referenceDevice } from '@isobit/ir';
import { expect, test } from 'vitest';
import { deviceCasesFor } from '../src/device-cases/index.ts';

test.for(deviceCasesFor(referenceDevice({ without: ['timestamps'] })))('$name', ({ run }) => run());

test('a device that drops its commands fails', async () => {
  const idle = { ...referenceDevice(), submit() {} };
  for (const { run } of deviceCasesFor(idle)) await expect(run()).rejects.toThrow(/expected 0x/);
});
