import {
  areasNamed,
  mergeReports,
  mismatchesIn,
  mismatchText,
  parseReport,
  runSuite,
  serialiseReport,
  type Run,
} from '@isobit/conformance';
import { openDevice } from '@isobit/engine';
import type { BackendName } from 'isobit';
import type { Progress } from '../worker/job.ts';

export interface SuitePlan {
  readonly backends: readonly BackendName[];
  /** None means all. */
  readonly areas: readonly string[];
  readonly variants: boolean;
}

interface RunSummary extends Omit<Run, 'digests' | 'faults'> {
  readonly cases: number;
  readonly mismatches: number;
}

export interface SuiteResult {
  /** How many of the plan's back ends have had their turn. */
  readonly done: number;
  readonly cases: number;
  readonly runs: readonly RunSummary[];
  /** Of back ends as a whole. */
  readonly failures: readonly string[];
  readonly mismatches: readonly string[];
  /** What `isobit verify --against` reads. */
  readonly report: string;
}

/** Runs the plan's next back end, and adds it to the result so far. */
export async function runSuiteOn(
  { backends, areas, variants }: SuitePlan,
  earlier: SuiteResult | undefined,
  progress: Progress,
): Promise<SuiteResult> {
  const onProgress = (run: string, done: number, total: number): void =>
    progress(`${run}: case ${done + 1} of ${total}`, done / total);
  const { done = 0, failures: failed = [] } = earlier ?? {};
  const [reports, failures] = [earlier ? [parseReport(earlier.report)] : [], [...failed]];
  const name = backends[done];
  await runSuite({ name, open: (options) => openDevice(name, options) }, areasNamed(areas), {
    variants,
    onProgress,
  }).then(
    (report) => reports.push(report),
    (error: Error) => failures.push(`${name} failed: ${error.message}`),
  );
  const report = mergeReports(reports);
  const mismatches = mismatchesIn(report);
  return {
    done: done + 1,
    cases: new Set(
      report.runs.flatMap(({ digests, faults }) => [
        ...Object.keys(digests),
        ...faults.map((fault) => fault.case),
      ]),
    ).size,
    runs: report.runs.map(({ digests, faults: _faults, ...run }) => ({
      ...run,
      cases: Object.keys(digests).length,
      mismatches: mismatches.filter((each) => each.run === run.name).length,
    })),
    failures,
    mismatches: mismatches.map(mismatchText),
    report: serialiseReport(report),
  };
}
