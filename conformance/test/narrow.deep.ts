import { test } from 'vitest';
import { onEachBackend } from '../../test/engines.ts';
import { expectNarrowPrograms } from './narrow-programs.ts';

onEachBackend('narrow types', (setup) => {
  test('many random programs give what typed arrays do', () =>
    expectNarrowPrograms(setup.engine, 1000, setup.backend === 'cpu' ? 1000 : 150));
});
