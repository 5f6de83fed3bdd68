import type { Fields, Settings } from '../state/fields.ts';
import type { Input } from '../state/input.ts';
import type { JobResult, Measurement, Outcome } from '../worker/job.ts';
import { list, table, type Child } from './dom.ts';
import { inputView, type InputAttempt, type InputView } from './input-view.ts';
import { agreement, digestLabel, duration, machineLabel } from './results.ts';

export interface Job<F extends Fields, R extends JobResult> extends Omit<InputView<F>, 'present'> {
  /** An outcome alone says what is still to be given. */
  run(attempt: InputAttempt<Settings<F>>): Promise<R> | Outcome;
  render(result: R, attempt: InputAttempt<Settings<F>>): Child[];
}

function comparison(runs: readonly Measurement[]): HTMLElement {
  const hint = runs.length === 1 ? 'Choose another back end to compare.' : '—';
  const rows = runs.map(({ machine, milliseconds, digest }, at): Child[] => [
    machineLabel(machine),
    duration(milliseconds),
    digestLabel(digest),
    at === 0 ? hint : agreement(digest === runs[0].digest),
  ]);
  return table(['Back end', 'Time, with compiling', 'Digest', 'Against the first'], rows);
}

/** A job that runs to its end, with a table of the back ends that the same input has run on. */
export function jobView<F extends Fields, R extends JobResult>(job: Job<F, R>): HTMLElement {
  const runsOn = new WeakMap<Input, Measurement[]>();
  return inputView({
    ...job,
    async present(attempt) {
      const result = await job.run(attempt);
      if ('text' in result) return result;
      const { machine, milliseconds, digest, notes, summary } = result;
      const runs = [...(runsOn.get(attempt.input) ?? []), { machine, milliseconds, digest }];
      runsOn.set(attempt.input, runs);
      attempt.show(
        list(notes.map(attempt.reword)),
        ...job.render(result, attempt),
        comparison(runs),
      );
      return { text: summary };
    },
  });
}
