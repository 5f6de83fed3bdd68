import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generatedFiles } from '../bench/page/files.ts';
import { blocksOf } from '../bench/page/tables.ts';
import { loadResults } from '../bench/results.ts';

const results = loadResults();

function withFigures(name, ...figures) {
  return new Map([...results, [name, { title: name, machine: 'a laptop', figures }]]);
}

test("the page, its chart and the README's table are what `npm run bench:page` writes", async () => {
  for (const [path, text] of await generatedFiles(results))
    expect(readFileSync(path, 'utf8'), path).toBe(text);
});

test('every recorded result is of a benchmark that exists', () => {
  const cases = readdirSync(new URL('../bench/cases', import.meta.url));
  expect(cases).toEqual(expect.arrayContaining([...results.keys()].map((name) => `${name}.ts`)));
});

test('a miss shows once, in its cell or in the list, and never rounds to its target', () => {
  const miss = { value: 5.98, unit: '×', atLeast: 6, met: false };
  const { jobs, missed, machines } = blocksOf(
    withFigures(
      'layout-step',
      { ...miss, what: 'against graphology, a' },
      { ...miss, what: 'against graphology, b', value: 9.19, met: true },
      { what: 'memory', value: 512, unit: 'MB', atMost: 400, met: false },
    ),
  );
  expect(jobs).toContain('**5.98–9.2×** (≥ 6×)');
  expect(missed).toContain('layout-step.json) | memory, **510 MB** (≤ 400 MB) |');
  expect(machines).toContain('a laptop');
});

test("a time over a peer's is shown as a speed", () => {
  const slow = { what: "8: time over scipy's", value: 4, unit: '×', atMost: 2, met: false };
  expect(blocksOf(withFigures('fft', slow)).jobs).toContain('**0.25×** (≥ 0.5×)');
});

test('a quoted figure that was renamed is an error', () => {
  const renamed = withFigures('layout-step', { what: 'speed', value: 7, unit: '×' });
  expect(() => blocksOf(renamed)).toThrow(/layout-step\.json has no such figure/);
});
