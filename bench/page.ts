import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { drawChart, type Bar } from './chart.ts';
import { describeFigure, type Figure } from './harness.ts';

export interface Result {
  readonly title: string;
  readonly machine: string;
  /** Resident in the benchmark's own process, with any peers that run in it. */
  readonly peakBytes: number;
  readonly figures: readonly Figure[];
}

const PAGE = new URL('../docs/performance.md', import.meta.url);
const CHART = new URL('../docs/performance.svg', import.meta.url);

const row = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
const nameOf = (section: string): string => /`npm run bench (\S+)`/.exec(section)![1];

function sectionOf(name: string, { title, machine, peakBytes, figures }: Result): string {
  return [
    `### ${title}`,
    '',
    `\`npm run bench ${name}\`, on ${machine}. Its process peaked at ${Math.round(peakBytes / 1e6)} MB.`,
    '',
    row(['What', 'Result', 'Target', 'Median (fastest–slowest)']),
    row(['---', '---', '---', '---']),
    ...figures.map((figure) => row(describeFigure(figure))),
  ].join('\n');
}

/** From the page itself, so that the chart also shows the benchmarks that were not run now. */
function barsOf(section: string): Bar[] {
  return [...section.matchAll(/^\| (.+?) \| ([\d.]+)× \| ≥ ([\d.]+)×/gm)].map(
    ([, what, value, target]) => ({
      label: `${nameOf(section)}: ${what}`,
      value: Number(value),
      target: Number(target),
    }),
  );
}

/** Rewrites one benchmark's section of the performance page, and the chart. The offline archive has no such page. */
export function recordOnPage(name: string, result: Result): void {
  if (!existsSync(PAGE)) return;
  const [method, ...known] = readFileSync(PAGE, 'utf8')
    .trimEnd()
    .split(/\n\n(?=### )/);
  const sections = [
    ...known.filter((section) => nameOf(section) !== name),
    sectionOf(name, result),
  ];
  sections.sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
  writeFileSync(PAGE, `${[method, ...sections].join('\n\n')}\n`);
  writeFileSync(CHART, drawChart(sections.flatMap(barsOf)));
}
