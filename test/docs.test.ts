import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { afterAll, expect, test } from 'vitest';

const pages = [
  'README.md',
  ...readdirSync('docs', { recursive: true }).map((path) => join('docs', path)),
]
  .filter((path) => path.endsWith('.md'))
  .map((path) => ({ path, text: readFileSync(path, 'utf8') }));
const examples = pages.flatMap(({ path, text }) =>
  [...text.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code], index) => ({
    path,
    number: index + 1,
    code,
  })),
);

// Inside the checkout, so that `isobit` resolves to the built package.
mkdirSync('test-results', { recursive: true });
const folder = resolve(mkdtempSync('test-results/docs-'));
afterAll(() => rmSync(folder, { recursive: true }));
const files = examples.map(({ path, number, code }) => {
  const file = join(folder, `${path.replace(/\W/g, '-')}-${number}.mts`);
  writeFileSync(file, code);
  return file;
});

function run(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: folder,
    encoding: 'utf8',
    timeout: 120_000,
  });
  expect(status, stripVTControlCharacters(stdout + stderr)).toBe(0);
}

test.each(examples.map((example, index) => ({ ...example, file: files[index] })))(
  'example $number of $path runs',
  ({ file }) => run('--import', 'tsx', '--import', 'isobit/register', file),
);

test('the examples type-check against the built declarations', () => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
    skipLibCheck: true,
  };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
  run(resolve('node_modules/typescript/bin/tsc'), '-p', folder);
});

test.each(pages)('the links in $path lead somewhere', ({ path, text }) => {
  const prose = text.replace(/^```.*?^```|`[^`\n]*`/gms, '');
  const links = [...prose.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target);
  expect(links.filter((target) => !existsSync(join(dirname(path), target)))).toEqual([]);
});
