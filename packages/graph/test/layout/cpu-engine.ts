import { afterAll, beforeAll } from 'vitest';
import { openEngine } from '../../../../test/engines.ts';

/** For tests of meaning. That the other back ends give the same bits is tested apart. */
export function cpuEngine() {
  const setup = { engine: undefined };
  beforeAll(async () => {
    setup.engine = await openEngine('cpu', { threads: 1, selfTest: false });
  });
  afterAll(() => setup.engine?.dispose());
  return setup;
}
