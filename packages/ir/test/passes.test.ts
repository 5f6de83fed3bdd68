import { checkDevice, checkRandomPrograms, runInterpreted } from '@isobit/conformance/random';
import { describe, test } from 'vitest';
import {
  deserialiseKernel,
  expandOwnSlots,
  lower,
  referenceDevice,
  serialiseKernel,
  simplify,
  validate,
  type Kernel,
} from '../src/index.ts';

describe('random programs keep their results and stay valid', () => {
  const passes: Record<string, (kernel: Kernel) => Kernel> = {
    simplify,
    expandOwnSlots,
    serialise: (kernel) => deserialiseKernel(serialiseKernel(kernel)),
    'lower for a GPU': (kernel) => lower(kernel, { ieee: false, lacks: [] }),
  };
  test.for(Object.keys(passes))('%s', (name) =>
    checkRandomPrograms(
      (program) => {
        const kernel = passes[name](program.kernel);
        validate(kernel);
        return runInterpreted({ ...program, kernel });
      },
      { runs: 60, seed: name.length, collectives: true, scheduled: true, subgroups: true },
    ),
  );

  test('behind the device contract', () => checkDevice(referenceDevice(), { runs: 30 }));
});
