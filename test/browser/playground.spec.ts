import { writeNpy } from '@isobit/npy';
import { cellCulture, photograph } from '@isobit/stitch';
import { expect, test } from '@playwright/test';
import { encode } from 'fast-png';
import { createEngine, digest } from 'isobit';
import { createLayout, readGraph } from 'isobit/graph';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import {
  drop,
  MARKUP,
  patiently,
  pixelOf,
  playground,
  rowsOf,
  saved,
  status,
} from './playground/harness.ts';

const site = playground();
const [CPU, WEBGPU, WEBGL2] = [
  expect.stringMatching(/^CPU/),
  'WebGPU software driver',
  'WebGL2 software driver',
];

test('reports each back end, and saves a suite report that the command accepts', async ({
  page,
}) => {
  const AREA = 'known-faults';
  await page.goto(site.url);
  const threads = await page.evaluate(() => navigator.hardwareConcurrency);
  await patiently(page.locator('.card h3')).toHaveText([
    `${WEBGPU}exact`,
    `${WEBGL2}exact`,
    new RegExp(`^CPU ${threads} threads?exactchosen by default`),
  ]);
  await page.getByLabel('Area').selectOption(AREA);
  await page.getByRole('button', { name: 'Run the suite' }).click();
  const golden = JSON.parse(readFileSync(`conformance/golden/${AREA}.json`, 'utf8'));
  const cases = Object.keys(golden).length;
  await patiently(status(page)).toHaveText(
    `${cases} cases gave the expected bits on WebGPU, WebGL2, CPU.`,
  );

  const path = await saved(page, 'Save the report');
  const { runs } = JSON.parse(readFileSync(path, 'utf8'));
  expect(runs.map(({ backend, digests }) => [backend, Object.values(digests).sort()])).toEqual(
    ['webgpu', 'webgl2', 'cpu'].map((backend) => [backend, Object.values(golden).sort()]),
  );
  const flags = ['--against', path, '--area', AREA, '--backend', 'cpu', '--quick', '--json'];
  const verdict = execFileSync(process.execPath, ['dist/node/cli.js', 'verify', ...flags]);
  expect(JSON.parse(verdict)).toMatchObject({ compared: cases, mismatches: 0 });
});

test('the editor shows both shaders, compares back ends, and survives mistakes', async ({
  page,
}) => {
  await page.goto(`${site.url}#kernel`);
  const run = async (source) => {
    await page.getByLabel('Source').fill(source);
    await page.getByLabel('Source').press('Control+Enter');
  };
  // The random input must be drawn once, or the back ends would differ.
  await run(`// ${MARKUP}
    const third = kernel('third', { x: input(f32), out: output(f32), wave: output(f32) },
      ({ x }, i) => ({ out: f32(i).div(3), wave: sin(x.at(i)) }));
    run(third, 500, { x: new Float32Array(500).map(Math.random) });`);
  await patiently(status(page)).toContainText('3 back ends gave the same bits');
  const values = expect.stringMatching(/^out: 0, 0.333333343, 0.666666687, 1, …wave: 0\./);
  const time = expect.stringMatching(/^[\d.]+ m?s$/);
  const rows = await rowsOf(page);
  expect(rows).toEqual([
    [CPU, values, rows[0][2], '—', time, time],
    [WEBGPU, values, rows[0][2], 'same bits', time, time],
    [WEBGL2, values, rows[0][2], 'same bits', time, time],
  ]);
  const shader = page.getByLabel('Generated shader');
  await expect(shader).toContainText(/wave[^]*@compute/);
  await page.getByLabel('Shader', { exact: true }).selectOption('GLSL');
  await expect(shader).toContainText(/#version 300 es[^]*wave/);

  await page.getByLabel('Fast mode').check();
  await patiently(status(page)).toContainText('3 back ends gave different bits');
  expect((await rowsOf(page))[1][3]).toMatch(/^differs in \d+ words$/);

  await run(`\nkernel('k', { out: output(u32) },\n (_, i) => ({ out: i.add(f32(1)) }));`);
  await patiently(status(page)).toHaveText(/^Line 3: kernel "k": .*f32/);
  await run(`throw new Error('${MARKUP}')`);
  await patiently(status(page)).toHaveText(`Line 1: ${MARKUP}`);
  await run('for (;;);');
  await page.getByRole('button', { name: 'Stop' }).click();
  await expect(status(page)).toHaveText('Stopped.');
});

test("each of the editor's examples runs", async ({ page }) => {
  await page.goto(`${site.url}#kernel`);
  // By hand: 0.1 × 1 + 1 / 2, one throw in 36, and the digits 0 to 8 under a bell curve.
  const starts = [/^out: 0\./, /^out: 1, 0\.6000000/, /^bins: (9\d|1[01]\d), /, /^smoothed: 3\.99/];
  await expect(page.getByLabel('Example').locator('option')).toHaveCount(starts.length);
  for (const [index, start] of starts.entries()) {
    await page.getByLabel('Example').selectOption({ index });
    await patiently(page.locator('tbody td').nth(1)).toHaveText(start);
  }
  await patiently(status(page)).toContainText('3 back ends gave the same bits');
});

test('a dropped graph keeps its digest across back ends, and pans and zooms', async ({ page }) => {
  const ids = [MARKUP, ...'bcdefgh'];
  const ring = ids.map((id, k) => `${id},${ids[(k + 1) % 8]},${k + 1}`);
  const csv = ['source,target,weight', ...ring, 'b,f,2.5'].join('\n');
  await page.goto(`${site.url}#graph`);
  await drop(page, { 'bad.mtx': '%%MatrixMarket matrix coordinate real general\n2 2 1\n1 x 1\n' });
  await patiently(status(page)).toHaveText(/^bad\.mtx\W+(line )?3\b/);
  await drop(page, { 'kinds.csv': 'from,to,kind\na,b,x\nb,c,x\nc,a,x\n' });
  await page.getByText('How to read the file').click();
  const target = page.getByLabel('Target');
  await target.fill('kind').then(() => target.blur());
  await patiently(status(page)).toHaveText('kinds.csv: 4 nodes and 3 edges');
  await target.clear().then(() => target.blur());
  await drop(page, { 'ring.csv': csv });
  await patiently(status(page)).toHaveText('ring.csv: 8 nodes and 9 edges');
  await page.getByRole('button', { name: 'Pause' }).click();
  await page.getByLabel('Spanning tree').check();
  // The ring's edges of 1, 2, 3, 4, 6 and 7, and the chord.
  await patiently(status(page)).toContainText('7 edges in 1 tree, and weighs 25.5');

  const stepButton = page.getByRole('button', { name: 'Step' });
  const [[, before]] = await rowsOf(page);
  const first = Number(before.split(' to ')[1]);
  for (const [leg, backend] of ['webgl2', 'webgpu'].entries()) {
    await page.getByLabel('Back end').selectOption(backend);
    await stepButton.click();
    await patiently(page.locator('tbody')).toContainText(`${first + leg} to ${first + leg + 1}`);
  }
  const engine = await createEngine({ backend: 'cpu', threads: 1 });
  const layout = await createLayout(engine, await readGraph(new Blob([csv])), {
    multilevel: false,
  });
  const after = (steps) =>
    layout.step(steps).then(async () => digest(await layout.readPositions()));
  const same = expect.stringContaining('same bits');
  expect(await rowsOf(page)).toEqual([
    [CPU, before, await after(first), '—'],
    [WEBGL2, `${first} to ${first + 1}`, await after(1), same],
    [WEBGPU, `${first + 1} to ${first + 2}`, await after(1), same],
  ]);

  // The first node is found where the fitted, dragged and zoomed picture should have it.
  const positions = await layout.readPositions();
  await engine.dispose();
  const canvas = page.locator('canvas');
  await canvas.scrollIntoViewIfNeeded();
  const box = await canvas.boundingBox();
  const [xs, ys] = [0, 1].map((axis) => positions.filter((_, at) => at % 2 === axis));
  const span = (values) => Math.max(...values) - Math.min(...values);
  const scale = 0.92 * Math.min(box.width / span(xs), box.height / span(ys));
  const [x, y] = [xs, ys].map(
    (values) => scale * (values[0] - Math.min(...values) - span(values) / 2),
  );
  const expectNodeAt = async (across, down) => {
    const position = { x: box.width / 2 + across, y: box.height / 2 + down };
    await expect.poll(async () => (await pixelOf(canvas, position.x, position.y))[3]).toBe(255);
    await canvas.hover({ position });
    await expect(page.locator('.tip')).toHaveText(`${MARKUP} · degree 2`);
  };
  await expectNodeAt(x, -y);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width / 2 + 90, box.y + box.height / 2 - 60);
  await page.mouse.up();
  await expectNodeAt(90, -60);
  await page.getByLabel('Zoom in').click();
  await expectNodeAt(135, -90);
});

test('a dropped scan of one bright pixel is reconstructed where it was', async ({ page }) => {
  await page.goto(`${site.url}#mri`);
  await page.getByLabel('Pixels').selectOption('64');
  await patiently(status(page)).toHaveText(/^64 × 64 pixels from 29,824 points, within \d\.\d% /);

  const [COUNT, ROW, COLUMN] = [6000, -20, 9];
  const data = new Float64Array(2 * COUNT).map(
    (_, at) => Math.PI * (2 * ((Math.floor(at / 2) * [0.7548777, 0.5698403][at % 2]) % 1) - 1),
  );
  const phase = (point) => -(ROW * data[2 * point] + COLUMN * data[2 * point + 1]);
  const samples = data.map((_, at) => (at % 2 ? Math.sin : Math.cos)(phase(at >> 1)));
  const points = writeNpy({ dtype: 'float64', shape: [COUNT, 2], data });
  await drop(page, { [`${MARKUP}.npy`]: points });
  await patiently(status(page)).toContainText(`complex samples; found ${MARKUP}.npy (float64)`);
  await drop(page, {
    'y.npy': writeNpy({ dtype: 'complex128', shape: [COUNT], data: samples }),
    'k.npy': points,
  });
  await patiently(status(page)).toHaveText('64 × 64 pixels from 6,000 points, on 1 coil');
  const image = page.getByRole('img', { name: 'The reconstruction' });
  expect(await pixelOf(image, 32 + COLUMN, 32 + ROW)).toEqual([255, 255, 255, 255]);
  expect((await pixelOf(image, 32 + ROW, 32 + COLUMN))[0]).toBeLessThan(10);
});

test('dropped tiles are placed where they were cut', async ({ page }) => {
  await page.goto(`${site.url}#stitch`);
  await patiently(status(page)).toHaveText(/^24 tiles in .*, 1 placed without a match/);
  await drop(page, { 'a1.png': 'not a picture', 'a2.png': 'nor this' });
  await patiently(status(page)).toHaveText('a1.png: expected a TIFF, PNG, JPEG or BMP image');

  const specimen = cellCulture({ width: 260, height: 260 }, 150);
  const corners = {
    'r0_c0.png': [0, 0],
    'r0_c1.png': [91, 3],
    'r1_c0.png': [2, 88],
    'r1_c1.png': [94, 92],
  };
  const tiles = Object.entries(corners).map(([name, corner]) => [
    name,
    encode({
      ...photograph(specimen, corner, { width: 128, height: 128 }),
      depth: 16,
      channels: 1,
    }),
  ]);
  await drop(page, Object.fromEntries(tiles));
  await patiently(status(page)).toHaveText('4 tiles in 222 × 220 pixels, 0 placed without a match');
  const lines = readFileSync(await saved(page, 'Save the positions'), 'utf8')
    .trim()
    .split('\n');
  expect(lines).toEqual(['file,x,y', ...Object.entries(corners).map(String)]);
});

test('splats fall in their cells, on a file server without isolation too', async ({ page }) => {
  await page.goto(`${site.plainUrl}#splats`);
  await patiently(status(page)).toHaveText(/^islands: 150,000 splats in \d+ cells/);
  const choose = (name, buffer) =>
    page
      .locator('[type=file]')
      .setInputFiles({ name, mimeType: 'application/octet-stream', buffer });
  await choose('notes.txt', Buffer.from('hello'));
  await patiently(status(page)).toHaveText(/^notes\.txt: expected Gaussian splats/);

  await choose('a.sog', readFileSync('packages/splats/test/stored/splat-transform/version-3.sog'));
  await patiently(status(page)).toHaveText(/^a\.sog: 20 splats/);

  const floats = new Float32Array(3 * 8);
  [0, 45, 5].forEach((x, splat) => floats.set([x, x, 0, 1, 1, 1], 8 * splat));
  await choose('three.splat', Buffer.from(floats.buffer));
  await page.getByLabel('Cell size').fill('30');
  await page.getByLabel('Cell size').press('Enter');
  await patiently(status(page)).toContainText('3 splats in 2 cells of 30 × 30');
  await page.getByLabel('Back end').selectOption('webgl2');
  await patiently(page.locator('tbody tr')).toHaveCount(2);
  expect((await rowsOf(page)).map(([machine, , , verdict]) => [machine, verdict])).toEqual([
    ['CPU 1 thread', '—'],
    [WEBGL2, 'same bits'],
  ]);
  await page.locator('canvas').hover();
  await expect(page.locator('.tip')).toHaveText('Cell 0, 0 · 2 splats');
});
