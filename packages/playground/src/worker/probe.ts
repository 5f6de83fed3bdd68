import { OPERATIONS } from '@isobit/cli/operations';
import { AREAS } from '@isobit/conformance';
import { chooseStrategy } from '@isobit/engine';
import { probeBackends, type BackendName, type BackendReport } from 'isobit';

export interface Probed extends BackendReport {
  readonly strategies: readonly (readonly [operation: string, strategy: string])[];
}

export interface Probe {
  readonly selected: BackendName | null;
  readonly backends: readonly Probed[];
  /** Of the determinism suite. */
  readonly areas: readonly string[];
}

function strategiesOf({ features, limits }: BackendReport): Probed['strategies'] {
  if (!features || !limits) return [];
  return OPERATIONS.map((each) => [
    each.name,
    chooseStrategy(each, { features, limits }).strategy.name,
  ]);
}

export async function probe(): Promise<Probe> {
  const { selected, backends } = await probeBackends();
  return {
    selected,
    backends: backends.map((report) => ({ ...report, strategies: strategiesOf(report) })),
    areas: AREAS.map(({ name }) => name),
  };
}
