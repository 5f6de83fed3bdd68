import { afterAll, beforeAll, describe } from 'vitest';
import { backends } from '../../../test/engines.ts';
import { openDevice } from './kit.ts';

/** Declares `tests` for each back end. An uncaptured error lands in `setup.warnings`. */
export function onEachDevice(title, tests, names = backends) {
  describe.each(names)(`${title} on %s`, (backend) => {
    const setup = { backend, device: undefined, warnings: [] };
    beforeAll(async () => {
      const onWarning = (message) => setup.warnings.push(message);
      // The engine's own tests run the self-test, which takes seconds on a software driver.
      setup.device = await openDevice({ backend, onWarning, selfTest: false });
    });
    afterAll(() => setup.device?.destroy());
    tests(setup);
  });
}
