import { test } from 'vitest';
import { onEachBackend } from '../../../test/engines.ts';
import { expectAgreement } from './agreement.ts';
import { INPUTS } from './harness.ts';

const seeds = (first, count) => Array.from({ length: count }, (_, k) => first + k);

test.each(seeds(0, 120))(
  'random function %i means in a kernel what it does in JavaScript',
  (seed) => expectAgreement(seed),
);

onEachBackend('random functions', (setup) => {
  test.each(seeds(200, 3))('%i', (seed) =>
    expectAgreement(seed, (built) => {
      const buffers = Object.entries(INPUTS).map(([key, array]) => [
        key,
        setup.engine.buffer(array),
      ]);
      return setup.engine.run(built, INPUTS.x.length, Object.fromEntries(buffers)).out.read();
    }),
  );
});
