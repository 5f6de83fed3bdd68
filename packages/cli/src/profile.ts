import type { Engine, Profile } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import type { Command } from 'commander';
import { resolve } from 'node:path';
import { checkOutput, writeOutput } from './output-file.ts';
import { formatBytes, formatTable } from './terminal.ts';

/** Refuses a trace that would replace any other file on the command line. */
export async function checkTraceFile(command: Command): Promise<void> {
  const { trace, ...others } = command.opts();
  if (trace === undefined) return;
  const paths = [...command.args, ...Object.values(others)]
    .flatMap((value) => (value instanceof Map ? [...value.values()] : value))
    .filter((value) => typeof value === 'string');
  await checkOutput(trace, ...paths);
  if (paths.some((path) => resolve(path) === resolve(trace)))
    throw new InputError(`cannot write the trace to ${trace}: the command also uses that name`);
}

/** What the engine has done, for `--json` and `formatProfile`. `--trace` names a file. */
export async function takeProfile(engine: Engine, traceFile?: string): Promise<Profile> {
  if (traceFile !== undefined) await writeOutput(traceFile, JSON.stringify(await engine.trace()));
  return engine.profile();
}

export function formatProfile(profile: Profile): string {
  const { passes, dispatches, submissions, readBacks, copyBytesPerSecond } = profile;
  const rows = profile.kernels.map(({ name, calls, milliseconds, bytes, shareOfCopy }) => [
    name,
    calls,
    milliseconds?.toFixed(3) ?? 'no timer',
    formatBytes(bytes),
    shareOfCopy === undefined ? '' : `${Math.round(100 * shareOfCopy)}%`,
  ]);
  const totals = [
    `${passes} passes (${dispatches} dispatches) in ${submissions} submissions, ${readBacks} read-backs`,
    `at most ${formatBytes(profile.peakBytes)} of device memory`,
    ...(copyBytesPerSecond ? [`a copy moves ${formatBytes(copyBytesPerSecond)} a second`] : []),
  ];
  return [
    totals.join('\n'),
    formatTable([['operation', 'strategy'], ...Object.entries(profile.strategies)]),
    formatTable([['kernel', 'calls', 'ms', 'moved', 'of a copy'], ...rows]),
  ].join('\n\n');
}
