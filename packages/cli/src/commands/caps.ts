import { strategiesOf, type StrategyRow } from '@isobit/conformance/operations';
import { probeBackends, type BackendReport } from '@isobit/engine';
import type { Command } from 'commander';
import { addEngineFlags, type JobFlags } from '../job.ts';
import { formatBytes, formatTable, printJson } from '../terminal.ts';

type Described = BackendReport & { readonly strategies: readonly StrategyRow[] };

export default function caps(command: Command): void {
  addEngineFlags(command.description('probe each back end, and show what it can do')).action(run);
}

async function run({ backend, fast, threads, json }: JobFlags): Promise<void> {
  const { selected, backends } = await probeBackends({ backend, fast, threads });
  const described = backends.map((report) => ({ ...report, strategies: strategiesOf(report) }));
  if (json) printJson({ selected, backends: described });
  else
    console.log(
      [overview(described), ...described.flatMap(details), `Selected: ${selected ?? 'none'}`].join(
        '\n\n',
      ),
    );
  if (!selected) process.exitCode = 1;
}

function overview(backends: readonly Described[]): string {
  const rows = backends.map(({ name, available, exact, software, reason }) => {
    const answers = [available, exact, software].map((yes, column) =>
      column > 0 && !available ? '-' : yes ? 'yes' : 'no',
    );
    return [name, ...answers, reason.replaceAll('\n', ' ')];
  });
  return formatTable([['back end', 'available', 'exact', 'software', 'reason'], ...rows]);
}

function details({ name, adapter, features, limits, threads, strategies }: Described): string[] {
  if (!features || !limits) return [];
  const sizes = Object.entries(limits).map(([limit, size]) => [
    `  ${limit}`,
    limit.endsWith('Bytes') ? formatBytes(size) : size,
  ]);
  const choices = strategies.map(({ operation, strategy, reason }) => [
    `  ${operation}`,
    strategy,
    reason,
  ]);
  return [
    `${name}: ${adapter}\n${formatTable([['  features', features.join(', ')], ...(features.includes('tasks') ? [['  threads', threads!]] : []), ...sizes])}`,
    formatTable([['  operation', 'strategy', 'why'], ...choices]),
  ];
}
