import { findBrowser } from '@isobit/remote';
import { chromium } from '@playwright/test';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { browserFlags } from '../browser/flags.ts';
import { ISOLATION } from '../browser/site.ts';

/** Serves a project's files from two origins, and gives a way to open a page on the first. */
export function pagesOf(project) {
  let browser, current;
  const servers = [0, 1].map(() =>
    createServer(async ({ url }, response) => {
      const isPage = url === '/';
      const body = isPage
        ? current.html
        : await readFile(join(project.folder, url)).catch(() => undefined);
      response.writeHead(body ? 200 : 404, {
        'Content-Type': isPage ? 'text/html' : 'text/javascript',
        'Access-Control-Allow-Origin': '*',
        ...current.headers,
      });
      response.end(body);
    }),
  );
  const origin = (k) => `http://127.0.0.1:${servers[k].address().port}`;

  beforeAll(async () => {
    for (const server of servers) await once(server.listen(0, '127.0.0.1'), 'listening');
    browser = await chromium.launch({ executablePath: findBrowser(), args: browserFlags });
  });
  afterAll(async () => {
    await browser.close();
    for (const server of servers) server.close();
  });

  /** Gives the page's `outcome`, the workers that it started, and its errors. */
  async function open(tags, { isStrict = false, isIsolated = true, before = () => {} } = {}) {
    const policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval' 'nonce-ours'";
    current = {
      html: `<!doctype html><link rel="icon" href="/">${tags}`,
      headers: {
        ...(isIsolated && ISOLATION),
        ...(isStrict && { 'Content-Security-Policy': policy }),
      },
    };
    const page = await browser.newPage();
    const errors = [];
    let workers = 0;
    page.on('worker', () => workers++);
    page.on('pageerror', ({ message }) => errors.push(message));
    page.on('console', (line) => line.type() === 'error' && errors.push(line.text()));
    await page.addInitScript(before);
    await page.goto(origin(0));
    const outcome = await page.evaluate(() => globalThis.outcome).finally(() => page.close());
    return { ...outcome, workers, errors };
  }
  return { open, otherOrigin: () => origin(1) };
}
