import type { Engine, Profile } from '@isobit/engine';
import { formatBytes, formatTable } from './terminal.ts';

/** What the engine has done, for `--json` and `formatProfile`. `--trace` names a file. */
export function takeProfile(engine: Engine, _traceFile?: string): Promise<Profile> {
  return engine.profile();
}

export function formatProfile({
  passes,
  readBacks,
  peakBytes,
  strategies,
  kernels,
}: Profile): string {
  const times = kernels.map(({ name, calls, milliseconds }) => [
    name,
    calls,
    milliseconds?.toFixed(3) ?? 'no timer',
  ]);
  return [
    `${passes} passes, ${readBacks} read-backs, at most ${formatBytes(peakBytes)} of device memory`,
    formatTable([['operation', 'strategy'], ...Object.entries(strategies)]),
    formatTable([['kernel', 'calls', 'ms'], ...times]),
  ].join('\n\n');
}
