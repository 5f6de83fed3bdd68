import {
  areasNamed,
  mergeReports,
  mismatchesIn,
  mismatchText,
  runSuite,
  serialiseReport,
  type Report,
  type Run,
} from '@isobit/conformance';
import { openDevice } from '@isobit/engine';
import type { BackendName } from 'isobit';
import type { Progress } from './job.ts';

export interface SuiteInput {
  readonly backends: readonly BackendName[];
  /** None means all. */
  readonly areas: readonly string[];
  readonly variants: boolean;
}

export interface SuiteResult {
  readonly cases: number;
  readonly runs: readonly (Run & { readonly mismatches: number })[];
  /** Mismatches, and back ends that failed as a whole. */
  readonly problems: readonly string[];
  /** What `isobit verify --against` reads. */
  readonly report: string;
}

export async function runSuiteOn(
  { backends, areas, variants }: SuiteInput,
  progress: Progress,
): Promise<SuiteResult> {
  const onProgress = (run: string, done: number, total: number): void =>
    progress(`${run}: case ${done + 1} of ${total}`, done / total);
  const [reports, failures]: [Report[], string[]] = [[], []];
  for (const name of backends) {
    await runSuite({ name, open: (options) => openDevice(name, options) }, areasNamed(areas), {
      variants,
      onProgress,
    }).then(
      (report) => reports.push(report),
      (error: Error) => failures.push(`${name} failed: ${error.message}`),
    );
  }
  const report = mergeReports(reports);
  const mismatches = mismatchesIn(report);
  return {
    cases: new Set(
      report.runs.flatMap(({ digests, faults }) => [
        ...Object.keys(digests),
        ...faults.map((fault) => fault.case),
      ]),
    ).size,
    runs: report.runs.map((run) => ({
      ...run,
      mismatches: mismatches.filter((each) => each.run === run.name).length,
    })),
    problems: [...failures, ...mismatches.map(mismatchText)],
    report: serialiseReport(report),
  };
}
