import type { Operation } from '@isobit/engine';
import { compactOperation } from './compact.ts';
import { fftOperation } from './fft/stages.ts';
import { reduceOperation, scanOperation } from './fold/strategies.ts';
import { tallyOperation } from './scatter/tally.ts';
import { sortOperation } from './sort.ts';

export const primitiveOperations: readonly Operation[] = [
  reduceOperation,
  scanOperation,
  sortOperation,
  compactOperation,
  tallyOperation,
  fftOperation,
];
