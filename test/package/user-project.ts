import { findBrowser } from '@isobit/remote';
import { chromium } from '@playwright/test';
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect } from 'vitest';
import { browserFlags } from '../browser/flags.ts';
import { serveSite } from '../browser/site.ts';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
export const SUBPATHS = Object.keys(exports)
  .filter((path) => !path.endsWith('.json'))
  .map((path) => `isobit${path.slice(1)}`);

async function runIn(cwd, command, ...args) {
  const { stdout } = await promisify(execFile)(command, args, { cwd, timeout: 400_000 }).catch(
    (error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    },
  );
  return stdout;
}

export async function packed(folder) {
  const flags = ['--ignore-scripts', '--silent', '--pack-destination', folder];
  return join(folder, (await runIn('.', 'npm', 'pack', ...flags)).trim());
}

/** What is committed, and not the working tree. */
export const gitUrl = () => `git+${pathToFileURL('.')}`;

/** A folder outside the checkout, with the files of `project/` and isobit installed. */
export function userProject(source, ...installFlags) {
  const project = {
    folder: '',
    installed: '',
    run: (command, ...args) => runIn(project.folder, command, ...args),
    isobit: (...args) => project.run('npx', '--no', 'isobit', ...args),
  };
  beforeAll(async () => {
    const folder = (project.folder = mkdtempSync(join(tmpdir(), 'isobit-user-')));
    cpSync('test/package/project', folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
    const imports = SUBPATHS.map((path, k) => `export * as subpath${k} from '${path}';\n`);
    writeFileSync(join(folder, 'every-type.ts'), imports.join(''));
    // That one is imported for its effect on the globals.
    const quiet = imports.filter((line) => !line.includes('webgpu/auto'));
    writeFileSync(join(folder, 'every-subpath.js'), quiet.join(''));
    project.installed = await source(folder);
    await project.run('npm', 'install', '--prefer-offline', ...installFlags, project.installed);
  }, 600_000);
  afterAll(() => rmSync(project.folder, { recursive: true }));
  return project;
}

export async function expectToRunInNode({ run, isobit }) {
  expect(await run(process.execPath, 'program.js', 'cpu')).toBe('cpu: 1000000\n');
  expect(JSON.parse(await isobit('mst', 'edges.txt', '--json')).totalWeight).toBe(11);
}

/** The package's own declarations are checked too. */
export function checkTypes({ run }, flags, tsc = resolve('node_modules/typescript/bin/tsc')) {
  const files = ['mistakes.ts', 'every-type.ts'];
  return run(
    process.execPath,
    tsc,
    '--noEmit',
    '--strict',
    '--target',
    'es2022',
    ...flags,
    ...files,
  );
}

/** Opens each page. Gives its words, its workers, and the gzipped bytes of all that it fetched. */
export async function visit(urls) {
  const browser = await chromium.launch({ executablePath: findBrowser(), args: browserFlags });
  try {
    const visits = [];
    for (const url of urls) {
      const page = await browser.newPage();
      const fetched = new Set<string>();
      page.context().on('request', (request) => fetched.add(request.url()));
      await page.goto(url);
      const text = await page.locator('output:not(:empty)').textContent({ timeout: 120_000 });
      let bytes = 0;
      for (const file of fetched) bytes += gzipSync(await (await fetch(file)).arrayBuffer()).length;
      visits.push({ text, workers: page.workers().length, bytes });
      await page.close();
    }
    return visits;
  } finally {
    await browser.close();
  }
}

export async function expectSmallPagesThatWork({ folder }) {
  const site = await serveSite(folder);
  const backends = ['webgpu', 'webgl2', 'cpu'];
  const visits = await visit(backends.map((name) => `${site.isolatedUrl}?backend=${name}`)).finally(
    site.close,
  );
  console.log(visits.map(({ bytes }, k) => `${backends[k]}: ${bytes} bytes gzipped`).join(', '));
  expect(visits.map(({ text }) => text)).toEqual(backends.map((name) => `${name}: 12 24`));
  expect(visits[2].workers).toBeGreaterThan(0);
  for (const { text, bytes } of visits) expect(bytes, text).toBeLessThanOrEqual(80_000);
}
