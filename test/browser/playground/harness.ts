import { expect, test } from '@playwright/test';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { build, preview } from 'vite';

/** It would run if it were ever read as HTML. */
export const MARKUP = '<img src=x onerror=alert(1)>';

/** Builds the playground for a file's tests, and holds each to a clean console and a phone's width. */
export function playground() {
  const site = { url: '', plainUrl: '' };
  let outDir, servers, complaints;
  test.beforeAll(async () => {
    outDir = await mkdtemp(join(tmpdir(), 'isobit-playground-'));
    const config = {
      root: 'packages/playground',
      logLevel: 'error',
      build: { outDir, emptyOutDir: true },
      preview: { host: '127.0.0.1', port: 0 },
    };
    await build(config);
    // The second is any file server: it has no special headers, and the site is in a folder.
    servers = [
      await preview(config),
      await preview({ ...config, configFile: false, base: '/a/b/' }),
    ];
    [site.url, site.plainUrl] = servers.map((server) => server.resolvedUrls.local[0]);
  });
  test.afterAll(async () => {
    await Promise.all(servers.map((server) => server.close()));
    await rm(outDir, { recursive: true });
  });
  test.beforeEach(({ page }) => {
    complaints = [];
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  });
  test.afterEach(async ({ page }) => {
    expect(complaints).toEqual([]);
    await expect(page.locator('main img')).toHaveCount(0);
    await page.setViewportSize({ width: 360, height: 700 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });
  return site;
}

export const patiently = expect.configure({ timeout: 150_000 });
export const status = (page) => page.locator('output').first();

/** The text of each cell of the table, with a digest in full. */
export function rowsOf(page) {
  return page
    .locator('.report tbody tr')
    .evaluateAll((rows) =>
      rows.map((row) =>
        [...row.cells].map(
          (cell) => cell.querySelector('.digest:only-child')?.title ?? cell.textContent,
        ),
      ),
    );
}

/** `files` has each one's bytes or text, by name. */
export async function drop(page, files) {
  const listed = Object.entries(files).map(([name, data]) => [
    name,
    Buffer.from(data).toString('base64'),
  ]);
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    for (const [name, text] of entries)
      transfer.items.add(
        new File([Uint8Array.from(atob(text), (each) => each.charCodeAt(0))], name),
      );
    return transfer;
  }, listed);
  await page.locator('.lead').dispatchEvent('drop', { dataTransfer });
}

/** Opens a view on the CPU, which spares each worker the probing of two emulated GPUs. */
export async function openOnCpu(page, url) {
  await page.goto(url);
  await page.getByLabel('Back end').selectOption('cpu');
}

export async function choose(page, button, paths) {
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button.click()]);
  await chooser.setFiles(paths);
}

export const buttonOf = (within, name) => within.getByRole('button', { name, exact: true });

export async function enter(page, label, text) {
  const field = page.getByLabel(label, { exact: true });
  await field.fill(text);
  await field.press('Enter');
}

/** The path of what a button saves. `file` is first chosen in the menu beside it. */
export async function savedPath(page, button, file) {
  if (file) await page.getByLabel('File', { exact: true }).selectOption(file);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    buttonOf(page, button).click(),
  ]);
  return download.path();
}

export const saved = async (page, file) => readFileSync(await savedPath(page, 'Save', file));

/** A folder of the test's own with these files, and the command line in it. */
export function folderWith(files) {
  const pathOf = (name) => test.info().outputPath('files', name);
  for (const [name, data] of Object.entries(files)) {
    mkdirSync(dirname(pathOf(name)), { recursive: true });
    writeFileSync(pathOf(name), data);
  }
  const run = (line) =>
    execFileSync(
      process.execPath,
      [resolve('dist/node/cli.js'), ...line.split(' '), '--backend', 'cpu'],
      {
        cwd: pathOf('.'),
        stdio: 'pipe',
      },
    );
  return { pathOf, run, read: (name) => readFileSync(pathOf(name)) };
}

/** Red, green, blue and alpha. */
export function pixelOf(canvas, x, y) {
  return canvas.evaluate(
    (node, at) => [...node.getContext('2d').getImageData(...at, 1, 1).data],
    [x, y],
  );
}
