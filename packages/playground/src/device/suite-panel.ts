import { Stored } from '../state/stored.ts';
import { Activity } from '../ui/activity.ts';
import {
  button,
  checkbox,
  download,
  guardLeaving,
  labelled,
  menu,
  toolbar,
} from '../ui/controls.ts';
import { badge, element, fill, list, table, view, type Child } from '../ui/dom.ts';
import { duration, machineLabel } from '../ui/results.ts';
import type { Probe } from './probe.ts';
import { isFinished, SuiteRecords, verdictOn, type SuiteRecord } from './records.ts';
import type { SuiteResult } from './suite.ts';

const REPORT_NAME = 'isobit-report.json';
const MOST_PROBLEMS_SHOWN = 40;

function findings({ runs, failures, mismatches }: SuiteResult): Child[] {
  const rows = runs.map((run) => [
    element('span', {}, machineLabel(run), run.name.slice(run.backend.length)),
    String(run.cases),
    badge(String(run.mismatches), run.mismatches === 0 ? 'good' : 'bad'),
    duration(run.milliseconds),
  ]);
  const problems = [...failures, ...mismatches];
  const hidden = problems.splice(MOST_PROBLEMS_SHOWN).length;
  return [
    table(['Back end', 'Cases', 'Mismatches', 'Time'], rows),
    list([...problems, ...(hidden > 0 ? [`and ${hidden} more`] : [])], 'problems'),
  ];
}

export function suitePanel({ backends, areas }: Probe): HTMLElement {
  const [activity, cards, stored] = [new Activity(), element('div'), new Stored()];
  const records = new SuiteRecords(stored);
  const area = menu({ '': 'All', ...Object.fromEntries(areas.map((name) => [name, name])) });
  const [thorough, variants] = checkbox('Also vary features, threads and limits', false);
  const usable = backends.filter(({ available }) => available).map(({ name }) => name);
  let running: SuiteRecord | undefined;

  function change(record: SuiteRecord, next?: SuiteRecord): void {
    records.replace(record, next);
    showRecords();
  }

  function cardOf(record: SuiteRecord): HTMLElement {
    const { startedAt, plan, result, isSaved } = record;
    const { text, tone } = verdictOn(record);
    const save = (): void => {
      download(new Blob([result!.report]), REPORT_NAME);
      change(record, { ...record, isSaved: isFinished(record) });
    };
    const when = new Date(startedAt).toLocaleString();
    return element(
      'article',
      'card record',
      element('h3', tone, text),
      element(
        'p',
        'quiet',
        `${plan.areas[0] ?? 'All areas'} · ${when} · ${isSaved ? 'saved' : 'not saved'}`,
      ),
      ...(result ? findings(result) : []),
      startedAt !== running?.startedAt &&
        toolbar(
          !isFinished(record) && !running && button('Continue', () => carryOn(record)),
          result && button('Save the report', save),
          button('Discard', () => change(record)),
        ),
    );
  }

  function showRecords(): void {
    // A disabled button would lose the focus.
    run.ariaDisabled = String(running !== undefined);
    fill(cards, ...records.all.map(cardOf));
  }

  function setRunning(record?: SuiteRecord): void {
    running = record;
    showRecords();
  }

  function carryOn(from: SuiteRecord): void {
    let record = from;
    activity.start('Starting…', async ({ tasks, progress, signal }) => {
      signal.onabort = () => setRunning();
      setRunning(record);
      while (!isFinished(record)) {
        const result = await tasks.runSuite(record.plan, record.result, progress);
        change(from, (record = { ...record, result }));
      }
      setRunning();
    });
    activity.reveal();
  }

  const run = button(
    'Run the suite',
    () => {
      const plan = {
        backends: usable,
        areas: [area.value].filter(Boolean),
        variants: variants.checked,
      };
      if (!running) carryOn(records.begin(plan, Date.now()));
    },
    'primary',
  );
  run.disabled = usable.length === 0;
  guardLeaving(
    () => running !== undefined || (stored.isAtRisk && records.all.some(({ isSaved }) => !isSaved)),
  );
  showRecords();
  return view(
    'Check the promise',
    'The determinism suite runs on each back end above, and compares every result with an independent answer and a recorded digest. All of it can take some minutes.',
    toolbar(run, labelled('Area', area), thorough),
    activity.element,
    cards,
    element(
      'p',
      'quiet',
      'Compare a saved report on another machine with ',
      element('code', {}, `npx isobit verify --against ${REPORT_NAME}`),
    ),
  );
}
