import { expect, test } from '@playwright/test';
import { fileURLToPath } from 'node:url';
import { serveSite } from './site.ts';

const IS_DEEP = Boolean(process.env.ISOBIT_DEEP);

let site;
test.beforeAll(async () => {
  site = await serveSite(fileURLToPath(new URL('recovery', import.meta.url)));
});
test.afterAll(() => site.close());

const run = (page, ...args) => page.evaluate((given) => runJob(...given), args);

async function expectRecovery(page, name, [options, at], backend, recovery) {
  await page.goto(site.url);
  const { digest } = await run(page, name, { backend: 'cpu' });
  expect(await run(page, name, options, at)).toEqual({ digest, backend, recoveries: [recovery] });
}

for (const name of ['layout', 'forest', 'stitch', 'nufft', 'splats']) {
  test(`${name} recovers on the CPU from a lost context`, ({ page }) => {
    const options = { backend: ['webgl2', 'cpu'], retries: 0 };
    return expectRecovery(page, name, [options, 0], 'cpu', 'DeviceLostError: webgl2 to cpu');
  });

  // Each new device compiles the job's shaders again, which is slow in software.
  for (const backend of IS_DEEP || name === 'splats' ? ['webgl2', 'webgpu'] : []) {
    test(`${name} recovers on a new ${backend} device`, ({ page }) => {
      const at = { layout: 10, forest: 1, nufft: 0 }[name] ?? 2;
      const recovery = `DeviceLostError: ${backend} to ${backend}`;
      return expectRecovery(page, name, [{ backend }, at], backend, recovery);
    });
  }
}

test('auto recovers on the CPU from a graphics card that is too small', async ({ page }) => {
  await page.addInitScript(() => {
    const { getParameter } = WebGL2RenderingContext.prototype;
    WebGL2RenderingContext.prototype.getParameter = function (name) {
      if (name === this.MAX_TEXTURE_SIZE) return 16;
      if (name === this.MAX_ARRAY_TEXTURE_LAYERS) return 1;
      const value = getParameter.call(this, name);
      return /swiftshader/i.test(value) ? 'A graphics card' : value;
    };
  });
  await expectRecovery(page, 'forest', [{}], 'cpu', 'LimitError: webgl2 to cpu');
});
