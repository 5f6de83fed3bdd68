import { expect, test } from '@playwright/test';
import { createHash } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { kruskal } from '../../conformance/src/oracles/kruskal.ts';
import { testGraph } from './page/work.ts';
import { serveSite } from './site.ts';

function expectedDigest() {
  const round = Math.fround;
  const floats = Float32Array.from({ length: 1000 }, (_, i) => {
    let x = round((i + 1) / 1025);
    for (let step = 0; step < 50; step++) x = round(round(x * round(1 - x)) * round(3.9));
    return Math.sqrt(x);
  });
  const { edges, labels } = kruskal(testGraph());
  return createHash('sha256').update(floats).update(edges).update(labels).digest('hex');
}

const digest = expectedDigest();
const IN_ORDER = { backend: ['webgpu', 'webgl2', 'cpu'] };

function withoutWebGpu() {
  delete Navigator.prototype.gpu;
}

function withoutWebGl2() {
  for (const Canvas of [HTMLCanvasElement, OffscreenCanvas])
    Canvas.prototype.getContext = () => null;
}

/** The only driver here is software, which `auto` ranks below the CPU unless it passes for hardware. */
function withHardwareName() {
  const { getParameter } = WebGL2RenderingContext.prototype;
  WebGL2RenderingContext.prototype.getParameter = function (name) {
    const value = getParameter.call(this, name);
    return /swiftshader/i.test(value) ? 'A graphics card' : value;
  };
}

let site;
test.beforeAll(async () => {
  site = await serveSite(fileURLToPath(new URL('page', import.meta.url)));
});
test.afterAll(() => site.close());

async function open(page, url, ...changes) {
  const complaints = [];
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  for (const change of changes) await page.addInitScript(change);
  await page.goto(url);
  return complaints;
}

for (const [title, changes, options, backend] of [
  ['a page with WebGPU uses it', [], IN_ORDER, 'webgpu'],
  ['with no WebGPU it falls back to WebGL2', [withoutWebGpu], IN_ORDER, 'webgl2'],
  ['with neither it falls back to the CPU', [withoutWebGpu, withoutWebGl2], IN_ORDER, 'cpu'],
  ['auto falls back to WebGL2 on hardware', [withoutWebGpu, withHardwareName], {}, 'webgl2'],
  ['auto falls back to the CPU with neither', [withoutWebGpu, withoutWebGl2], {}, 'cpu'],
  ['auto ranks software drivers below the CPU', [], {}, 'cpu'],
]) {
  test(`${title}, with the same bits`, async ({ page }) => {
    const complaints = await open(page, site.url, ...changes);
    expect(await page.evaluate(() => crossOriginIsolated)).toBe(false);
    expect(await page.evaluate((given) => compute(given), options)).toEqual({
      backend,
      threads: 1,
      digest,
    });
    expect(complaints).toEqual([]);
  });
}

test('an isolated page uses threads, with the same bits', async ({ page }) => {
  await open(page, site.isolatedUrl);
  expect(await page.evaluate(() => compute({ backend: 'cpu', threads: 3 }))).toEqual({
    backend: 'cpu',
    threads: 3,
    digest,
  });
});

test('a back end that is asked for by name is never replaced', async ({ page }) => {
  await open(page, site.url, withoutWebGpu);
  await expect(page.evaluate(() => compute({ backend: 'webgpu' }))).rejects.toThrow(
    /webgpu is not available/,
  );
});

for (const kind of ['url', 'isolatedUrl']) {
  test(`long CPU work stays off the main thread (${kind})`, async ({ page }) => {
    await open(page, site[kind]);
    const { longestGap, total } = await page.evaluate(() => stall({ backend: 'cpu', threads: 2 }));
    expect(longestGap).toBeLessThan(total / 2);
  });
}
