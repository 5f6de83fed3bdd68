import type { Operation } from '@isobit/engine';
import { compactOperation } from './compact.ts';
import { fftOperation } from './fft/stages.ts';
import { dotOperation, reduceOperation, scanOperation } from './fold/strategies.ts';
import { matmulOperation } from './matmul.ts';
import { tallyOperation } from './scatter/tally.ts';
import { sortOperation } from './sort.ts';
import { transposeOperation } from './transpose.ts';

export const primitiveOperations: readonly Operation[] = [
  reduceOperation,
  scanOperation,
  sortOperation,
  compactOperation,
  tallyOperation,
  dotOperation,
  transposeOperation,
  matmulOperation,
  fftOperation,
];
