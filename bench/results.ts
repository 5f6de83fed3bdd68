/** Each benchmark's last recorded run, which `results/` keeps as JSON. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Figure } from './harness.ts';

export interface Result {
  readonly title: string;
  readonly machine: string;
  /** Resident in the benchmark's own process, with any peers that run in it. */
  readonly peakBytes?: number;
  /** Why a run that was saved elsewhere is not to be recorded, as for a rehearsal. */
  readonly unrecorded?: string;
  readonly figures: readonly Figure[];
}

/** By the benchmark's name, in alphabetical order. */
export type Results = ReadonlyMap<string, Result>;

export const RESULTS = fileURLToPath(new URL('results', import.meta.url));

export function loadResults(): Results {
  const names = readdirSync(RESULTS).flatMap((file) => /^.+(?=\.json$)/.exec(file) ?? []);
  const read = (name: string): Result =>
    JSON.parse(readFileSync(join(RESULTS, `${name}.json`), 'utf8'));
  return new Map(names.toSorted().map((name) => [name, read(name)]));
}

/** A line for each figure, so that a diff shows which ones moved. */
export function saveResult(name: string, { figures, ...run }: Result, folder = RESULTS): void {
  const short = (_: string, value: unknown): unknown =>
    typeof value === 'number' ? Number(value.toPrecision(4)) : value;
  const fields = Object.entries(run).map(([key, value]) => `  "${key}": ${JSON.stringify(value)},`);
  const rows = figures.map((figure) => `    ${JSON.stringify(figure, short)}`).join(',\n');
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, `${name}.json`),
    ['{', ...fields, '  "figures": [', rows, '  ]', '}\n'].join('\n'),
  );
}
