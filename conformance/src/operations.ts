import {
  chooseStrategy,
  collectiveOperations,
  type BackendReport,
  type Operation,
} from '@isobit/engine';
import { forestOperations, layoutOperations, sparseOperations } from '@isobit/graph';
import { nufftOperations } from '@isobit/nufft';
import { primitiveOperations } from '@isobit/primitives';
import { splatOperations } from '@isobit/splats';

/** Every operation that has more than one strategy. */
const OPERATIONS: readonly Operation[] = [
  ...collectiveOperations,
  ...primitiveOperations,
  ...forestOperations,
  ...sparseOperations,
  ...layoutOperations,
  ...nufftOperations,
  ...splatOperations,
];

export interface StrategyRow {
  readonly operation: string;
  readonly strategy: string;
  readonly reason: string;
}

/** What a back end would use for each operation, and why. */
export function strategiesOf({ features, limits, software }: BackendReport): StrategyRow[] {
  if (!features || !limits) return [];
  return OPERATIONS.map((operation) => {
    const { strategy, reason } = chooseStrategy(operation, { features, limits, software });
    return { operation: operation.name, strategy: strategy.name, reason };
  });
}
