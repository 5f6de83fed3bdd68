import { digest } from '@isobit/engine';
import { describe, expect, test } from 'vitest';
import { onEachBackend } from '../../../test/engines.ts';
import { goldenCases, runGolden, TOLERANCES } from './golden-cases.ts';
import { onTheCpu } from './helpers.ts';

describe.skipIf(goldenCases.length === 0)("FINUFFT's answers", () => {
  const cpu = onTheCpu();
  test.each(goldenCases)('$name is within each tolerance', async (each) => {
    for (const eps of TOLERANCES) await runGolden(cpu.engine, each, eps);
  });

  const sample = goldenCases.filter(({ name }) => /2d-clustered|1d-odd|t2-3d/.test(name));
  onEachBackend('a sample', (setup) =>
    test.each(sample)('$name has the same bits', async (each) => {
      const results = [setup, cpu].map(async ({ engine }) =>
        digest(await runGolden(engine, each, '1e-6')),
      );
      expect(await results[0]).toBe(await results[1]);
    }),
  );
});
