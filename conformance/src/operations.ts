import { collectiveOperations, type Operation } from '@isobit/engine';
import { forestOperations, layoutOperations, sparseOperations } from '@isobit/graph';
import { nufftOperations } from '@isobit/nufft';
import { primitiveOperations } from '@isobit/primitives';

/** Every operation that has more than one strategy. */
export const OPERATIONS: readonly Operation[] = [
  ...collectiveOperations,
  ...primitiveOperations,
  ...forestOperations,
  ...sparseOperations,
  ...layoutOperations,
  ...nufftOperations,
];
