import { digest } from '@isobit/engine';
import { expect, test } from 'vitest';
import { onEachBackend } from '../../../test/engines.ts';
import { nufft, planSpreader } from '../src/index.ts';
import { goldenCases, runGolden, TOLERANCES } from './golden-cases.ts';
import { applied, draw, onTheCpu, periodicSum, relativeError } from './helpers.ts';

const cpu = onTheCpu();

onEachBackend('the same bits', (setup) => {
  async function expectAsOnTheCpu(run) {
    const result = await run(setup.engine);
    expect(await digest(result)).toBe(await digest(await run(cpu.engine)));
    return result;
  }

  test.each(goldenCases)('$name', async (each) => {
    for (const eps of TOLERANCES) await expectAsOnTheCpu((engine) => runGolden(engine, each, eps));
  });

  test('a million modes', async () => {
    const [points, modes, values] = [draw(1, 8, Math.PI), [1_000_000], draw(2, 2_000_000)];
    const result = await expectAsOnTheCpu((engine) =>
      nufft(engine, { type: 2, points, modes, values }),
    );
    expect(relativeError(result, periodicSum(2, points, values, modes, -1))).toBeLessThan(2e-6);
  });

  test('a million points in one cell', async () => {
    const [points, values] = [draw(3, 1_000_000, 1e-3, 1), draw(4, 2_000_000, 1e17, 2e17)];
    const result = await expectAsOnTheCpu((engine) =>
      nufft(engine, { type: 1, points, modes: 4, values }),
    );
    expect(relativeError(result, periodicSum(1, points, values, [4], 1))).toBeLessThan(2e-6);
  });

  test('eight full bins round one corner, with strengths over thirty decades', async () => {
    // At this width, a point at 2.5 cells past a bin's edge is the first to belong to it.
    const points = draw(5, 3 * 23_000, 0.05, (2 * Math.PI * 2.5) / 32);
    const values = draw(6, 46_000).map((x, at) => x * 10 ** -(at % 30));
    await expectAsOnTheCpu(async (engine) => {
      const spreader = await planSpreader(engine, { points, grid: [32, 32, 32] });
      return applied(engine, spreader.spread, values);
    });
  });
});
