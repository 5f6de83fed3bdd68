import { expect, test } from '@playwright/test';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';

const FILES = {
  '/isobit.js': 'dist/script/webgpu.js',
  '/program.js': 'test/webgpu-api/program.js',
};

/** The page has one origin and the script another, as when it comes from a CDN. */
let [site, cdn] = ['', ''];
const servers = [0, 1].map(() =>
  createServer(({ url }, response) => {
    const { pathname, searchParams } = new URL(url, site);
    const backend = searchParams.get('backend');
    const choice = backend ? `data-backend="${backend}"` : '';
    const made = {
      '/': `<script src="${cdn}/isobit.js" ${choice}></script><script src="/program.js"></script>`,
      '/worker.js': `delete WorkerNavigator.prototype.gpu;
        importScripts('${cdn}/isobit.js', '/program.js');
        outcome.then(postMessage);`,
    };
    response.setHeader('Content-Type', pathname === '/' ? 'text/html' : 'text/javascript');
    if (searchParams.has('strict'))
      response.setHeader(
        'Content-Security-Policy',
        `default-src 'self'; script-src 'self' ${cdn} 'wasm-unsafe-eval'`,
      );
    response.end(FILES[pathname] ? readFileSync(FILES[pathname]) : made[pathname]);
  }),
);

test.beforeAll(async () => {
  for (const server of servers) await new Promise((done) => server.listen(0, '127.0.0.1', done));
  [site, cdn] = servers.map((server) => `http://127.0.0.1:${server.address().port}`);
});
test.afterAll(() => servers.forEach((server) => server.close()));

const outcomeIn = (page) => page.evaluate(() => globalThis.outcome);

test('one script tag runs a program in a page and a worker that have no WebGPU', async ({
  page,
}) => {
  await page.addInitScript(() => delete Navigator.prototype.gpu);
  await page.goto(site);
  expect(await outcomeIn(page)).toBe('cpu is right');
  const fromWorker = () =>
    new Promise((done) => (new Worker('/worker.js').onmessage = ({ data }) => done(data)));
  expect(await page.evaluate(fromWorker)).toBe('cpu is right');
  const draw = () => document.createElement('canvas').getContext('webgpu').getCurrentTexture();
  await expect(page.evaluate(draw)).rejects.toThrow(/rendering is not supported/);
});

test('it runs under a content policy that allows no worker', async ({ page }) => {
  await page.goto(`${site}/?backend=cpu&strict`);
  expect(await outcomeIn(page)).toBe('cpu is right');
});

test('a program that asks at once gets our adapter if the browser turns out to have none', async ({
  page,
}) => {
  await page.addInitScript(() => (GPU.prototype.requestAdapter = async () => null));
  await page.goto(site);
  expect(await outcomeIn(page)).toBe('cpu is right');
});

test("the browser's own WebGPU is left alone, unless a back end is named", async ({ page }) => {
  await page.goto(site);
  expect(await outcomeIn(page)).toBe('native is right');
  await page.goto(`${site}/?backend=cpu`);
  expect(await outcomeIn(page)).toBe('cpu is right');
});
