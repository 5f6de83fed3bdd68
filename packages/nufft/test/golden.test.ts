import { describe, test } from 'vitest';
import { goldenCases, runGolden, TOLERANCES } from './golden-cases.ts';
import { onTheCpu } from './helpers.ts';

describe.skipIf(goldenCases.length === 0)("FINUFFT's answers", () => {
  const cpu = onTheCpu();
  test.each(goldenCases)('$name is within each tolerance', async (each) => {
    for (const eps of TOLERANCES) await runGolden(cpu.engine, each, eps);
  });
});
