import { test } from 'vitest';
import { expectAgreement } from './agreement.ts';

test.each(Array.from({ length: 3000 }, (_, k) => 1000 + k))('random function %i', (seed) =>
  expectAgreement(seed),
);
