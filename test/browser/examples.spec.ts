import { findBrowser } from '@isobit/remote';
import { expect, test } from '@playwright/test';
import { decode } from 'fast-png';
import { createEngine, digest } from 'isobit';
import { createLayout } from 'isobit/graph';
import isobit from 'isobit/plugin';
import { fileURLToPath } from 'node:url';
import { communityGraph, EXTENT } from '../../examples/three-layout/graph.ts';
import { browserFlags } from './flags.ts';
import { serveSite } from './site.ts';

const round = Math.fround;

// Showing a WebGPU canvas loses the device unless the page is composited with Vulkan too.
const args = [...browserFlags, '--enable-features=Vulkan', '--use-vulkan=swiftshader'];
test.use({ launchOptions: { executablePath: findBrowser(), args } });

function exampleAt(name) {
  let site;
  test.beforeAll(async () => {
    site = await serveSite(fileURLToPath(new URL(`../../examples/${name}`, import.meta.url)), [
      isobit.vite(),
    ]);
  });
  test.afterAll(() => site.close());
  /** Opens it, and gives its last words and what the browser complained of. */
  return async (page, query) => {
    const status = page.locator('output');
    const complaints = [];
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('console', (message) => {
      const isFault = message.type() === 'error' || /INVALID_|is invalid/.test(message.text());
      if (isFault) complaints.push(message.text());
    });
    await page.goto(site.url + query);
    await expect(status).toHaveText(/digest|Failed/, { timeout: 170_000 });
    return { status: await status.textContent(), complaints };
  };
}

async function screenshotOf(page, selector) {
  const path = test.info().outputPath('example.png');
  const { width, height, channels, data } = decode(
    await page.locator(selector).screenshot({ path }),
  );
  const at = (x, y) => [...data.subarray(channels * (y * width + x)).subarray(0, 3)];
  return { width, height, at };
}

test.describe('the three.js layout', () => {
  const open = exampleAt('three-layout');
  const STEPS = 6;
  let positions;
  test.beforeAll(async () => {
    const engine = await createEngine({ backend: 'cpu', threads: 1 });
    const layout = await createLayout(engine, communityGraph(), { multilevel: false });
    await layout.step(STEPS);
    positions = await layout.readPositions();
    await engine.dispose();
  });

  for (const api of ['webgpu', 'webgl2']) {
    test(`draws each node where the CPU puts it, on ${api}`, async ({ page }) => {
      expect(await open(page, `?api=${api}&steps=${STEPS}&perFrame=3`)).toEqual({
        status: `${api}, step ${STEPS}, digest ${await digest(positions)}`,
        complaints: [],
      });
      // In the page's flow it lies between pixels, which would shift and blur the dots.
      await page
        .locator('canvas')
        .evaluate(({ style }) => void Object.assign(style, { position: 'fixed', top: 0, left: 0 }));
      const { width, height, at } = await screenshotOf(page, 'canvas');
      // Brighter than any edge, and dimmer than the blend where two dots overlap.
      const isLit = (x, y) => Math.max(...at(Math.floor(x), Math.floor(y))) > 170;
      const places = Array.from({ length: positions.length / 2 }, (_, node) => [
        (0.5 + positions[2 * node] / EXTENT / 2) * width,
        (0.5 - positions[2 * node + 1] / EXTENT / 2) * height,
      ]);
      expect(places.filter(([x, y]) => !isLit(x, y))).toEqual([]);
      expect(places.filter(([x, y]) => isLit(width - x, y)).length).toBeLessThan(places.length / 2);
    });
  }
});

test.describe('the lockstep simulation', () => {
  const open = exampleAt('lockstep');
  const [SIDE, PER_FRAME] = [48, 50];

  /** The shader's arithmetic in JavaScript, with each result rounded and flushed. */
  function restingState() {
    const f = (x) => (Math.abs(round(x)) > 2 ** -126 ? round(x) : 0 * x);
    const drop = (cell, x, y) =>
      Math.max(1 - (((cell % SIDE) - x) ** 2 + (Math.floor(cell / SIDE) - y) ** 2) / 16, 0);
    let cells = new Float32Array(2 * SIDE * SIDE).map((_, k) =>
      k % 2 ? 0 : drop(k / 2, 15, 18) - drop(k / 2, 33, 29),
    );
    const at = (x, y) =>
      Math.min(x, y) < 0 || Math.max(x, y) >= SIDE ? 0 : cells[2 * (y * SIDE + x)];
    for (let step = 1; ; step++) {
      const next = new Float32Array(cells.length);
      for (let cell = 0; cell < SIDE * SIDE; cell++) {
        const [x, y, height] = [cell % SIDE, Math.floor(cell / SIDE), cells[2 * cell]];
        const around = f(f(f(at(x + 1, y) + at(x - 1, y)) + at(x, y + 1)) + at(x, y - 1));
        const force = f(f(f(0.2) * f(around - f(4 * height))) - f(f(0.02) * height));
        next[2 * cell + 1] = f(f(cells[2 * cell + 1] + force) * f(1 - f(0.2)));
        next[2 * cell] = f(height + next[2 * cell + 1]);
      }
      cells = next;
      if (step % PER_FRAME === 0 && cells.every((value, k) => k % 2 === 0 || value === 0))
        return { step, cells };
    }
  }

  test('has the same bits on three back ends until it rests', async ({ page }) => {
    const { step, cells } = restingState();
    expect(await open(page, `?perFrame=${PER_FRAME}`)).toEqual({
      status: `webgpu, webgl2, cpu agree at step ${step}, at rest, digest ${await digest(cells)}`,
      complaints: [],
    });
    const pictures = await page
      .locator('canvas')
      .evaluateAll((canvases) => canvases.map((canvas) => canvas.toDataURL()));
    expect(pictures).toEqual(Array(3).fill(pictures[0]));
    const { width, at } = await screenshotOf(page, 'body');
    const colours = Array.from({ length: width }, (_, x) => String(at(x, 250)));
    expect(new Set(colours).size).toBeGreaterThan(20);
  });
});

test.describe('the worker', () => {
  const open = exampleAt('worker');
  const MOST_ROUNDS = 200;

  function escapePixel(column, row) {
    const [cx, cy] = [-2.25 + (3 * column) / 512, -1.125 + (3 * row) / 512];
    let [x, y, rounds] = [cx, cy, 0];
    for (; rounds < MOST_ROUNDS && round(round(x * x) + round(y * y)) <= 4; rounds++)
      [x, y] = [round(round(round(x * x) - round(y * y)) + cx), round(2 * round(x * y) + cy)];
    return [4, 9, 20].map((slope) => (rounds < MOST_ROUNDS ? Math.min(rounds * slope, 255) : 0));
  }

  for (const backend of ['webgpu', 'webgl2', 'cpu']) {
    test(`paints the same picture on ${backend}`, async ({ page }) => {
      const pixels = new Uint8Array(4 * 512 * 384).fill(255);
      for (let k = 0; k < 512 * 384; k++) pixels.set(escapePixel(k % 512, k >> 9), 4 * k);
      const first = `${backend}, digest ${await digest(pixels)}`;
      expect(await open(page, `?backend=${backend}`)).toEqual({ status: first, complaints: [] });
      const { at } = await screenshotOf(page, 'canvas');
      expect([at(60, 60), at(350, 190)]).toEqual([escapePixel(60, 60), [0, 0, 0]]);
      if (backend !== 'cpu') return;

      await page.locator('canvas').click();
      await expect(page.locator('output')).not.toHaveText(first, { timeout: 60_000 });
      await expect(page.locator('output')).toHaveText(/digest/);
    });
  }
});

for (const [name, query] of [
  ['image-filter', ''],
  ['collisions', '&steps=4'],
]) {
  test.describe(`the ${name} page`, () => {
    const open = exampleAt(name);

    test('draws its result', async ({ page }) => {
      expect(await open(page, `?backend=cpu${query}`)).toEqual({
        status: expect.stringMatching(/^cpu.*digest/),
        complaints: [],
      });
      const { width, at } = await screenshotOf(page, 'canvas >> nth=-1');
      expect(
        new Set(Array.from({ length: width }, (_, x) => String(at(x, 100)))).size,
      ).toBeGreaterThan(5);
    });
  });
}
