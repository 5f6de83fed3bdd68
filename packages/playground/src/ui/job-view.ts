import type { Remote } from 'comlink';
import type { BackendChoice, JobInput, JobResult, Measurement, Progress } from '../worker/job.ts';
import type { Tasks } from '../worker/main.ts';
import { Activity } from './activity.ts';
import { button, labelled, toolbar } from './controls.ts';
import { element, fill, list, table, view, type Child } from './dom.ts';
import { acceptDrops, fileButton } from './files.ts';
import { agreement, backendMenu, digestLabel, duration, machineLabel } from './results.ts';

export interface Job<R extends JobResult> {
  readonly title: string;
  readonly lead: string;
  /** Changing one runs the job again. */
  readonly settings: Readonly<Record<string, HTMLInputElement | HTMLSelectElement>>;
  readonly stage: HTMLElement;
  run(tasks: Remote<Tasks>, input: JobInput, progress: Progress): Promise<R>;
  show(result: R): void;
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

/** A job on a sample or on the user's files, with a table of the back ends that it has run on. */
export function jobView<R extends JobResult>(job: Job<R>): HTMLElement {
  const [activity, details] = [new Activity(), element('div')];
  let files: readonly File[] = [];
  /** On the present input. */
  let runs: Measurement[] = [];

  const run = (): void =>
    activity.start('Starting…', async (tasks, progress) => {
      const result = await job.run(
        tasks,
        { backend: backend.value as BackendChoice, files },
        progress,
      );
      const { machine, milliseconds, digest, notes } = result;
      runs.push({ machine, milliseconds, digest });
      job.stage.classList.remove('stale');
      job.show(result);
      fill(details, list(notes), comparison(runs));
      return result.summary;
    });
  const restart = (chosen = files): void => {
    if (!Object.values(job.settings).every((control) => control.reportValidity())) return;
    [files, runs] = [chosen, []];
    job.stage.classList.add('stale');
    fill(details);
    run();
  };
  const backend = backendMenu(run);
  const settings = Object.entries(job.settings).map(([name, control]) => {
    control.onchange = () => restart();
    return labelled(name, control);
  });

  restart();
  const controls = toolbar(
    labelled('Back end', backend),
    ...settings,
    fileButton('Open files…', true, restart),
    button('Use the sample', () => restart([])),
  );
  const whole = view(job.title, job.lead, controls, activity.element, job.stage, details);
  return acceptDrops(whole, restart, (message) => activity.say(message, 'failed'));
}
