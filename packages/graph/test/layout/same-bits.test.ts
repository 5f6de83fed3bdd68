import { createLayout, readGraph, resumeLayout } from '@isobit/graph';
import { expect, test } from 'vitest';
import { onEachBackendIfDeep, openEngine } from '../../../../test/engines.ts';
import { sharedData } from '../../../../test/shared-data.ts';
import { AWKWARD } from './awkward.ts';
import { cpuEngine } from './cpu-engine.ts';
import { network, positionsAfter } from './graphs.ts';

const reference = cpuEngine();
const folder = sharedData('graphs');
const graph = network(600, 4000);

onEachBackendIfDeep(
  'layout',
  (setup) => {
    const expectSame = async (input, steps, options, own = {}) => {
      const shared = { multilevel: false, ...options };
      expect(await positionsAfter(setup.engine, input, steps, { ...shared, ...own })).toEqual(
        await positionsAfter(reference.engine, input, steps, shared),
      );
    };

    test.each([{}, { shardSize: 8, tileShards: 300 }])(
      'gives the bits of one CPU thread with %o',
      (sharding) => expectSame(graph, 4, {}, sharding),
    );

    test.each(AWKWARD.filter(([name]) => /coincident|ulp|random start/.test(name)))(
      'and so do %s',
      (_, input, options) => expectSame(input, 5, options),
    );

    test.skipIf(!folder)('and so does a real graph', async () =>
      expectSame(await readGraph(`${folder}/netscience.mtx`), 10, {}),
    );

    test("resumes the CPU's checkpoint bit for bit, and steps with no read-back", async () => {
      const original = await createLayout(reference.engine, graph);
      await original.step(3);
      const layout = await resumeLayout(setup.engine, await original.checkpoint());
      await layout.step();
      await setup.engine.profile({ reset: true });
      await layout.step(4);
      const { readBacks, allocations, passes, kernels } = await setup.engine.profile();
      expect([readBacks, allocations]).toEqual([0, 0]);
      expect(passes).toBeLessThan(4 * 70);
      const repulsion = setup.backend === 'cpu' ? 'repelLeaves2d' : 'repelBodies2d';
      const { calls, milliseconds } = kernels.find(({ name }) => name === repulsion);
      expect(calls).toBe(4);
      if (setup.engine.info.features.includes('timestamps'))
        expect(milliseconds).toBeGreaterThan(0);
      await original.step(5);
      expect(await layout.checkpoint()).toEqual(await original.checkpoint());
    });
  },
  { profile: true },
);

test('the number of threads changes no bit of a larger graph', async () => {
  const [large, options] = [network(34_000, 100_000), { multilevel: false }];
  const engine = await openEngine('cpu', { threads: 3 });
  const found = await positionsAfter(engine, large, 3, options).finally(() => engine.dispose());
  const expected = await positionsAfter(reference.engine, large, 3, options);
  expect(found.findIndex((x, k) => x !== expected[k])).toBe(-1);
});
