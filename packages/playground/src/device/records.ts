/** Runs of the suite, kept from one back end to the next and until they are saved or discarded. */
import { counted } from '../state/phrases.ts';
import type { Stored } from '../state/stored.ts';
import type { Outcome } from '../worker/job.ts';
import type { SuitePlan, SuiteResult } from './suite.ts';

export interface SuiteRecord {
  /** Also tells records apart. */
  readonly startedAt: number;
  readonly plan: SuitePlan;
  readonly result?: SuiteResult;
  readonly isSaved?: boolean;
}

const KEY = 'suite';

export const isFinished = ({ plan, result }: SuiteRecord): boolean =>
  result?.done === plan.backends.length;

export class SuiteRecords {
  readonly #stored: Stored;

  constructor(stored: Stored) {
    this.#stored = stored;
  }

  /** The newest first. */
  get all(): SuiteRecord[] {
    return this.#stored.read<SuiteRecord[]>(KEY) ?? [];
  }

  /** Those that are saved, or have nothing yet, make way for it. */
  begin(plan: SuitePlan, startedAt: number): SuiteRecord {
    const kept = this.all.filter(({ isSaved, result }) => result && !isSaved);
    this.#stored.write(KEY, [{ startedAt, plan }, ...kept]);
    return { startedAt, plan };
  }

  /** Without a `next`, the record is discarded. */
  replace({ startedAt }: SuiteRecord, next?: SuiteRecord): void {
    const others = this.all.filter((each) => each.startedAt !== startedAt);
    const records = others.concat(next ?? []).sort((a, b) => b.startedAt - a.startedAt);
    this.#stored.write(KEY, records.length > 0 ? records : undefined);
  }
}

export function verdictOn(record: SuiteRecord): Outcome {
  const { done = 0, cases = 0, failures = [], mismatches = [] } = record.result ?? {};
  const problems = failures.length + mismatches.length;
  const backends = counted(record.plan.backends.length, 'back end');
  if (problems > 0)
    return { text: `${counted(problems, 'problem')} in ${counted(cases, 'case')}`, tone: 'bad' };
  if (!isFinished(record)) return { text: `${done} of ${backends} done`, tone: 'warn' };
  return { text: `${counted(cases, 'case')} gave the expected bits on ${backends}`, tone: 'good' };
}
