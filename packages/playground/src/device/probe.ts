import { AREAS } from '@isobit/conformance';
import { strategiesOf, type StrategyRow } from '@isobit/conformance/operations';
import { probeBackends, type BackendName, type BackendReport } from 'isobit';

export interface Probed extends BackendReport {
  readonly strategies: readonly StrategyRow[];
}

export interface Probe {
  readonly selected: BackendName | null;
  readonly backends: readonly Probed[];
  /** Of the determinism suite. */
  readonly areas: readonly string[];
}

export async function probe(): Promise<Probe> {
  const { selected, backends } = await probeBackends();
  return {
    selected,
    backends: backends.map((report) => ({ ...report, strategies: strategiesOf(report) })),
    areas: AREAS.map(({ name }) => name),
  };
}
