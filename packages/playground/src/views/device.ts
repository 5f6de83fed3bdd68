import { Activity } from '../ui/activity.ts';
import { button, checkbox, labelled, menu, saveButton, toolbar } from '../ui/controls.ts';
import { badge, element, fill, list, table, view } from '../ui/dom.ts';
import { BACKEND_TITLES, counted, duration, machineLabel } from '../ui/results.ts';
import type { Probe, Probed } from '../worker/probe.ts';
import type { SuiteResult } from '../worker/suite.ts';

const REPORT_NAME = 'isobit-report.json';
const MOST_PROBLEMS_SHOWN = 40;

function facts(title: string, pairs: readonly (readonly [string, string])[]): HTMLElement {
  const entries = pairs.flatMap(([name, value]) => [
    element('dt', {}, name),
    element('dd', {}, value),
  ]);
  return element('details', {}, element('summary', {}, title), element('dl', {}, ...entries));
}

function backendCard(report: Probed, isSelected: boolean): HTMLElement {
  const {
    name,
    available,
    exact,
    reason,
    adapter,
    features = [],
    limits = {},
    strategies,
  } = report;
  const verdict = exact
    ? badge('exact', 'good')
    : available
      ? badge('not exact', 'bad')
      : badge('not available', 'plain');
  const sizes = Object.entries<number>(limits).map(
    ([limit, size]) => [limit, size.toLocaleString('en')] as const,
  );
  return element(
    'article',
    { className: 'card', ariaLabel: BACKEND_TITLES[name] },
    element(
      'h3',
      {},
      machineLabel({ ...report, backend: name }),
      verdict,
      isSelected && badge('chosen by default', 'plain'),
    ),
    available && element('p', {}, adapter),
    element('p', 'quiet', reason.replace(/^passed|^failed/, 'It $&')),
    name === 'cpu' &&
      !crossOriginIsolated &&
      element(
        'p',
        'quiet',
        'It has one thread, as this page is served without cross-origin isolation.',
      ),
    available && facts('Features and limits', [['features', features.join(', ')], ...sizes]),
    available &&
      facts(
        'Strategies',
        strategies.map(({ operation, strategy }) => [operation, strategy]),
      ),
  );
}

function suiteReport({ runs, problems, report }: SuiteResult): HTMLElement[] {
  const rows = runs.map((run) => [
    element('span', {}, machineLabel(run), run.name.slice(run.backend.length)),
    String(Object.keys(run.digests).length),
    badge(String(run.mismatches), run.mismatches === 0 ? 'good' : 'bad'),
    duration(run.milliseconds),
  ]);
  const hidden = problems.length - MOST_PROBLEMS_SHOWN;
  return [
    table(['Back end', 'Cases', 'Mismatches', 'Time'], rows),
    list(
      [...problems.slice(0, MOST_PROBLEMS_SHOWN), ...(hidden > 0 ? [`and ${hidden} more`] : [])],
      'problems',
    ),
    toolbar(
      saveButton('Save the report', REPORT_NAME, report),
      element(
        'p',
        'quiet',
        'Compare it on another machine with ',
        element('code', {}, `npx isobit verify --against ${REPORT_NAME}`),
      ),
    ),
  ];
}

function suitePanel({ backends, areas }: Probe): HTMLElement {
  const [activity, results] = [new Activity(), element('div')];
  const area = menu({ '': 'All', ...Object.fromEntries(areas.map((name) => [name, name])) });
  const [thorough, variants] = checkbox('Also vary features, threads and limits', false);
  const usable = backends.filter(({ available }) => available).map(({ name }) => name);
  const run = (): void => {
    fill(results);
    activity.start('Starting…', async (tasks, progress) => {
      const input = {
        backends: usable,
        areas: [area.value].filter(Boolean),
        variants: variants.checked,
      };
      const result = await tasks.runSuite(input, progress);
      fill(results, ...suiteReport(result));
      const { cases, problems } = result;
      if (problems.length > 0)
        throw new Error(`${counted(problems.length, 'problem')} in ${counted(cases, 'case')}.`);
      return `${counted(cases, 'case')} gave the expected bits on ${usable.map((name) => BACKEND_TITLES[name]).join(', ')}.`;
    });
  };
  return view(
    'Check the promise',
    'The determinism suite runs on each back end above, and compares every result with an independent answer and a recorded digest. All of it can take some minutes.',
    toolbar(
      Object.assign(button('Run the suite', run, 'primary'), { disabled: usable.length === 0 }),
      labelled('Area', area),
      thorough,
    ),
    activity.element,
    results,
  );
}

export function deviceView(): HTMLElement {
  const [activity, cards] = [new Activity(), element('div', 'cards')];
  const lead =
    'Write a kernel once, run it on WebGPU, WebGL2 or the CPU, and get the same bits. This is what your browser has.';
  const whole = view('This device', lead, activity.element, cards);
  activity.start('Probing the back ends…', async (tasks) => {
    if (!isSecureContext)
      throw new Error(
        'Serve this page over HTTPS or from localhost: WebGPU and digests need that.',
      );
    const probe = await tasks.probe();
    fill(cards, ...probe.backends.map((each) => backendCard(each, each.name === probe.selected)));
    whole.append(suitePanel(probe));
  });
  return whole;
}
