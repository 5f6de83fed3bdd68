import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { describeFigure, type Figure } from './harness.ts';

export interface Result {
  readonly title: string;
  readonly machine: string;
  readonly figures: readonly Figure[];
}

const PAGE = new URL('../docs/performance.md', import.meta.url);

const row = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
const nameOf = (section: string): string => /`npm run bench (\S+)`/.exec(section)![1];

function sectionOf(name: string, { title, machine, figures }: Result): string {
  return [
    `### ${title}`,
    '',
    `\`npm run bench ${name}\`, on ${machine}.`,
    '',
    row(['What', 'Result', 'Target', 'Median (fastest–slowest)']),
    row(['---', '---', '---', '---']),
    ...figures.map((figure) => row(describeFigure(figure))),
  ].join('\n');
}

/** Rewrites one benchmark's section of the performance page. The offline archive has no such page. */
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
}
