/** The files that quote recorded figures. In Markdown, only what stands between two markers is generated. */
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import type { Results } from '../results.ts';
import { drawChart } from './chart.ts';
import { blocksOf, chartRowsOf } from './tables.ts';

const BLOCK = /(<!-- figures: (\S+) -->)[^]*?(<!-- end of figures -->)/g;

/** The blocks that each file must hold. */
const PAGES = {
  'README.md': ['headline'],
  'docs/performance.md': ['machines', 'jobs', 'engines', 'costs', 'missed', 'others'],
};

const pathOf = (file: string): string => fileURLToPath(new URL(`../../${file}`, import.meta.url));

/** What each file should hold, by its path. */
export async function generatedFiles(results: Results): Promise<Map<string, string>> {
  const blocks = blocksOf(results);
  const files = new Map([[pathOf('docs/performance.svg'), drawChart(chartRowsOf(results))]]);
  for (const [file, names] of Object.entries(PAGES)) {
    const [filepath, found] = [pathOf(file), [] as string[]];
    const text = readFileSync(filepath, 'utf8').replace(BLOCK, (_, start, name, end) => {
      found.push(name);
      return [start, blocks[name], end].join('\n\n');
    });
    if (found.toSorted().join() !== names.toSorted().join())
      throw new Error(`${file} must have "<!-- figures: NAME -->" blocks for ${names.join(', ')}`);
    files.set(filepath, await format(text, { ...(await resolveConfig(filepath)), filepath }));
  }
  return files;
}
