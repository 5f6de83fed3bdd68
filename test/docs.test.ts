import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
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
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import manifest from '../package.json' with { type: 'json' };
import { IN_CI, SOFTWARE } from '../scripts/configurations.ts';

const pages = [
  'README.md',
  'CHANGELOG.md',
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
  return stdout;
}

test('the examples run', () => {
  // They share a process, as starting one costs more than most do. Those that set globals go last.
  const installs = (file) => Number(readFileSync(file, 'utf8').includes('isobit/webgpu'));
  const imports = [...files]
    .sort((a, b) => installs(a) - installs(b))
    .map((file) => `await import(${JSON.stringify(pathToFileURL(file))});`);
  writeFileSync(join(folder, 'all.mjs'), `${imports.join('\n')}\nconsole.log('all ran');`);
  expect(run('--import', 'tsx', '--import', 'isobit/register', 'all.mjs')).toContain('all ran');
});

test('the tutorial prints what it says, and so does plain JavaScript', () => {
  const text = readFileSync('docs/tutorial.md', 'utf8');
  expect(text).toContain(`npm install ./isobit-${manifest.version}.tgz`);
  for (const [, code, name] of text.matchAll(/^```js\n(\/\/ (\S+)\n.*?)^```/gms))
    writeFileSync(join(folder, name), code);
  const [main, tests] = [...text.matchAll(/^```console\n\$ node (.*?)\n(.*?)^```/gms)].map(
    ([, args, shown]) => ({ printed: run(...args.split(' ')), shown }),
  );
  expect(stripVTControlCharacters(main.printed)).toBe(main.shown);
  expect(tests.printed).toMatch(/pass 2\b/);

  const f = Math.fround;
  const [dt, beta] = [f(0.01), f(8 / 3)];
  const points = Float32Array.from({ length: 3000 }, (_, k) => 1 + k / 1e6);
  for (let at = 0; at < points.length; at += 3) {
    for (let step = 0; step < 2000; step++) {
      const [x, y, z] = [points[at], points[at + 1], points[at + 2]];
      points[at] += f(dt * f(10 * f(y - x)));
      points[at + 1] += f(dt * f(f(x * f(28 - z)) - y));
      points[at + 2] += f(dt * f(f(x * y) - f(beta * z)));
    }
  }
  const digest = createHash('sha256').update(points).digest('hex').slice(0, 16);
  expect(main.shown).toBe(`${points[0]} ${digest}\n`);
});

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

/** As GitHub makes them. */
function anchorsOf(path) {
  const text = readFileSync(path, 'utf8').replace(/^```.*?^```/gms, '');
  return [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

test.each(pages)('the links in $path lead somewhere', ({ path, text }) => {
  const prose = text.replace(/^```.*?^```|`[^`\n]*`/gms, '');
  const links = [...prose.matchAll(/\]\((?!https?:)([^)]+)/g)].map(([, link]) => link);
  const broken = links.filter((link) => {
    const [file, anchor] = link.split('#');
    const target = file ? join(dirname(path), file) : path;
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('the conformance page lists the configurations, and the areas that CI runs on each', () => {
  const text = readFileSync('docs/conformance.md', 'utf8');
  const rows = [...text.matchAll(/^\| `(cpu|web[\w-]+)` *\|[^|]*\|([^|]*)\|$/gm)];
  const areasOf = (name) => (name in IN_CI ? (IN_CI[name].areas?.join(', ') ?? 'all') : '');
  expect(rows.map(([, name, areas]) => [name, areas.replaceAll('`', '').trim()])).toEqual(
    SOFTWARE.map(({ name }) => [name, areasOf(name)]),
  );
});
