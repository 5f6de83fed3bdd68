import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findBrowser } from '@isobit/remote';
import { chromium } from '@playwright/test';
import { build, preview } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { browserFlags } from '../../test/browser/flags.ts';
import { areasNamed } from '../src/index.ts';

test('kernels, the harness and the suite survive minification, in a page', async () => {
  const outDir = await mkdtemp(join(tmpdir(), 'isobit-minified-'));
  onTestFinished(() => rm(outDir, { recursive: true }));
  const settings = { configFile: false, logLevel: 'error' };
  const rolldownOptions = {
    input: fileURLToPath(new URL('in-page.ts', import.meta.url)),
    preserveEntrySignatures: 'strict',
    output: { entryFileNames: 'check.js' },
  };
  await build({ ...settings, build: { outDir, minify: true, rolldownOptions } });
  await writeFile(join(outDir, 'index.html'), '<!doctype html>');
  expect(await readFile(join(outDir, 'check.js'), 'utf8')).not.toMatch(
    /valueToSquare|squareOfValue/,
  );

  const server = await preview({
    ...settings,
    build: { outDir },
    preview: { host: '127.0.0.1', port: 0 },
  });
  onTestFinished(() => server.close());
  const browser = await chromium.launch({ executablePath: findBrowser(), args: browserFlags });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(server.resolvedUrls.local[0]);
  expect(await page.evaluate("import('/check.js').then(({ check }) => check())")).toEqual({
    results: [18, 32],
    cases: areasNamed(['known-faults'])[0].cases().length,
    mismatches: [],
  });
});
