import {
  areasNamed,
  compareReports,
  correctedCases,
  mergeReports,
  mismatchesIn,
  mismatchText,
  parseReport,
  runSuite,
  serialiseReport,
  sharedCases,
  type Area,
  type Candidate,
  type Mismatch,
  type Report,
} from '@isobit/conformance';
import { BACKENDS, openDevice } from '@isobit/engine';
import { InputError, UnavailableError, type BackendName } from '@isobit/ir';
import { Option, type Command } from 'commander';
import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { wholeNumber } from '../flags.ts';
import { checkOutput, writeOutput } from '../output-file.ts';
import { formatTable, note, printable, printJson, showProgress } from '../terminal.ts';

interface Flags {
  readonly out?: string;
  readonly against?: string;
  readonly backend?: readonly (BackendName | 'auto')[];
  readonly area?: readonly string[];
  readonly quick?: boolean;
  readonly threads?: number;
  readonly json?: boolean;
}

interface Absence {
  readonly name: BackendName;
  readonly reason: string;
}

/** Reports take a few megabytes, so a file past this is something else. */
const MOST_REPORT_BYTES = 256 << 20;
const MOST_SHOWN = 40;

export default function verify(command: Command): void {
  command
    .description('run the determinism suite on every available back end')
    .option('--out <file>', 'save a report')
    .option('--against <file>', "compare with another machine's report")
    .addOption(
      new Option('--backend <names...>', 'only these, and fail if one is missing').choices([
        'auto',
        ...BACKENDS,
      ]),
    )
    .option('--area <names...>', 'only these areas of the suite')
    .option('--quick', 'without masked features, other thread counts and lowered limits')
    .option('--threads <count>', 'CPU threads', wholeNumber(1))
    .option('--json', 'print one JSON object')
    .action(run);
}

async function readReport(path: string): Promise<Report> {
  try {
    return parseReport(await text(createReadStream(path, { end: MOST_REPORT_BYTES })));
  } catch (cause) {
    throw new InputError(`cannot read ${path}: ${(cause as Error).message}`, { cause });
  }
}

/** A back end that does not open is absent. One that opens and then fails is an error. */
async function runBackends(
  areas: readonly Area[],
  { backend = ['auto'], quick, threads }: Flags,
): Promise<[Report, Absence[], Absence[]]> {
  const reports: Report[] = [];
  const [absent, failed]: Absence[][] = [[], []];
  for (const name of BACKENDS.filter(
    (each) => backend.includes('auto') || backend.includes(each),
  )) {
    let hasOpened = false;
    const open: Candidate['open'] = async (options) => {
      const device = await openDevice(name, { threads, ...options });
      hasOpened = true;
      return device;
    };
    try {
      reports.push(
        await runSuite({ name, open }, areas, { variants: !quick, onProgress: showProgress }),
      );
    } catch (error) {
      const isOptional = error instanceof UnavailableError && !hasOpened && !backend.includes(name);
      (isOptional ? absent : failed).push({ name, reason: (error as Error).message });
    }
  }
  showProgress('', 0, 0);
  return [mergeReports(reports), absent, failed];
}

function summary(
  { runs }: Report,
  mismatches: readonly Mismatch[],
  corrected: readonly string[] = [],
): string {
  const rows = runs.map(({ name, adapter, backend, softFloat, digests, faults }) => [
    name,
    new Set([...Object.keys(digests), ...faults.map((fault) => fault.case)]).size,
    mismatches.filter((mismatch) => mismatch.run === name).length,
    name === backend ? `${adapter}${softFloat ? ', in soft float' : ''}` : '',
  ]);
  const hidden = mismatches.length - MOST_SHOWN;
  return [
    formatTable([['run', 'cases', 'mismatches', 'adapter'], ...rows]),
    ...corrected.map((id) => `${id}: corrected between the two reports' releases`),
    ...mismatches.slice(0, MOST_SHOWN).map(mismatchText),
    ...(hidden > 0 ? [`and ${hidden} more, which --json lists`] : []),
  ].join('\n');
}

async function run(flags: Flags): Promise<void> {
  const { out, against, json } = flags;
  const areas = areasNamed(flags.area ?? []);
  await checkOutput(out, ...(against === undefined ? [] : [against]));
  const other = against === undefined ? undefined : await readReport(against);
  const ids = areas.flatMap((area) => area.cases().map(({ name }) => `${area.name}/${name}`));
  const compared = other && sharedCases(ids, other);
  if (compared?.length === 0) throw new InputError(`${against} has none of the cases to be run`);

  const [report, absent, failed] = await runBackends(areas, flags);
  if (out !== undefined && report.runs.length > 0) await writeOutput(out, serialiseReport(report));
  const mismatches = [...mismatchesIn(report), ...(other ? compareReports(report, other) : [])];
  const corrected = other && correctedCases(report, other);
  const cases = sharedCases(ids, report).length;
  const backends = [...new Set(report.runs.map(({ backend }) => backend))];

  for (const { name, reason } of absent) note(`${name} is not available: ${reason}`);
  for (const { name, reason } of failed) note(`${name} failed: ${reason}`);
  if (json) {
    const unavailable = [...absent, ...failed];
    printJson({
      cases,
      backends,
      mismatches: mismatches.length,
      compared: compared?.length,
      corrected,
      unavailable,
      details: mismatches,
    });
  } else {
    const withOther = compared ? `, ${compared.length} of them compared with ${against}` : '';
    const withCorrected = corrected?.length ? `, ${corrected.length} corrected` : '';
    const verdict = `${cases} cases on ${backends.join(', ') || 'no back end'}${withOther}: ${mismatches.length} mismatches${withCorrected}`;
    console.log(printable(`${summary(report, mismatches, corrected)}\n${verdict}`));
  }
  if (mismatches.length + failed.length > 0 || backends.length === 0) process.exitCode = 1;
}
