import { setMaxListeners } from 'node:events';
import { writeFileSync } from 'node:fs';
import {
  areasNamed,
  mergeReports,
  mismatchesIn,
  mismatchText,
  runSuite,
  serialiseReport,
  type Mismatch,
  type Report,
} from '@isobit/conformance';
import { Command } from 'commander';
import { configurationsNamed, type Configuration, type Subset } from './configurations.ts';
import { thriftyEnvironment } from './drivers.ts';
import { inChild, mapSome, serveParent } from './in-child.ts';

interface Job {
  readonly name: string;
  readonly areas: readonly string[];
  readonly variants: boolean;
}

const MOST_SHOWN = 40;

function printMatrix({ golden, runs }: Report, mismatches: readonly Mismatch[]): void {
  const areas = [...new Set(Object.keys(golden).map((id) => id.split('/')[0]))];
  const rows = runs.map(({ name, digests, milliseconds, softFloat }) => {
    const failed = new Set(mismatches.filter(({ run }) => run === name).map((each) => each.case));
    const cells = areas.map((area) => {
      const ran = [...new Set([...Object.keys(digests), ...failed])].filter((id) =>
        id.startsWith(`${area}/`),
      );
      const wrong = ran.filter((id) => failed.has(id)).length;
      return wrong > 0 ? `${wrong} FAILED` : String(ran.length || '-');
    });
    return [softFloat ? `${name}, soft float` : name, ...cells, (milliseconds / 1000).toFixed(1)];
  });
  const table = [['cases that agree', ...areas, 'seconds'], ...rows];
  const widths = table[0].map((_, column) => Math.max(...table.map((row) => row[column].length)));
  for (const row of table) {
    console.log(
      row.map((cell, column) => cell[column ? 'padStart' : 'padEnd'](widths[column])).join('  '),
    );
  }
}

/** One run for each name, where its areas ran apart. */
function withRunsJoined(report: Report): Report {
  const runs = new Map<string, Report['runs'][number]>();
  for (const run of report.runs) {
    const { digests, faults = [], milliseconds = 0 } = runs.get(run.name) ?? {};
    runs.set(run.name, {
      ...run,
      digests: { ...digests, ...run.digests },
      faults: [...faults, ...run.faults],
      milliseconds: milliseconds + run.milliseconds,
    });
  }
  return { ...report, runs: [...runs.values()] };
}

/** The command that runs the suite over `known`. One that cannot start fails it. */
export async function runMatrix(known: readonly Configuration[], ci?: Subset): Promise<void> {
  await serveParent(({ name, areas, variants }: Job) =>
    runSuite(configurationsNamed([name], known)[0], areasNamed(areas), { variants }),
  );

  const command = new Command()
    .description('Runs the determinism suite on each configuration and prints the matrix.')
    .argument('[configurations...]', known.map(({ name }) => name).join(', '))
    .option('--area <names...>', 'only these areas')
    .option('--no-variants', 'without masked features, other thread counts and lowered limits')
    .option('--jobs <count>', 'processes at once', '2')
    .option('--split', 'a process for each area, for a machine with many cores')
    .option('--seconds <count>', 'stop then, and report what has finished')
    .option('--out <file>', 'save the report, for isobit verify --against');
  if (ci) command.option('--ci', `only ${Object.keys(ci).join(', ')}`);
  const { area = [], variants, jobs, split, seconds, out, ci: isSubset } = command.parse().opts();
  const names =
    command.args.length > 0
      ? command.args
      : isSubset
        ? Object.keys(ci!)
        : known.map(({ name }) => name);
  try {
    areasNamed(area);
    configurationsNamed(names, known);
  } catch (error) {
    command.error((error as Error).message, { exitCode: 2 });
  }

  if (isSubset) Object.assign(process.env, thriftyEnvironment());
  const tasks = configurationsNamed(names, known).flatMap((configuration) => {
    const { name } = configuration;
    const part = isSubset ? ci![name] : { variants: true };
    const areas: readonly string[] = area.length > 0 ? area : (part?.areas ?? []);
    const shares = split ? areasNamed(areas).map((each) => [each.name]) : [areas];
    return shares.map((share) => ({
      configuration,
      job: { name, areas: share, variants: variants && Boolean(part?.variants) } satisfies Job,
    }));
  });
  const signal = seconds ? AbortSignal.timeout(Math.ceil(1000 * Number(seconds))) : undefined;
  if (signal) setMaxListeners(0, signal);
  const [failures, failed, announced] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const reports = await mapSome(
    tasks,
    Math.max(Number(jobs) || 1, 1),
    async ({ configuration, job }) => {
      const { name } = job;
      try {
        const report = await inChild<Report>(configuration, job, signal);
        const [{ adapter, software }] = report.runs;
        if (announced.size < announced.add(name).size)
          console.log(`${name}: ${adapter}${software ? ', emulated in software' : ''}`);
        return [report];
      } catch (error) {
        failed.add(name);
        const why = signal?.aborted ? `${seconds} seconds passed` : (error as Error).message;
        failures.add(`${name} did not run${split ? ' every area' : ''}: ${why}`);
        return [];
      }
    },
  );

  const report = withRunsJoined(mergeReports(reports.flat()));
  const mismatches = mismatchesIn(report);
  if (out) writeFileSync(out, serialiseReport(report));
  printMatrix(report, mismatches);
  for (const line of [...mismatches.slice(0, MOST_SHOWN).map(mismatchText), ...failures])
    console.log(line);
  console.log(
    `${mismatches.length} mismatches; ${names.length - failed.size} of ${names.length} configurations ran`,
  );
  if (mismatches.length + failed.size > 0) process.exitCode = 1;
}
