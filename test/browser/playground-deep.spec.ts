/** Every example, sample and saved file of the playground, and the GPUs. `npm run test:deep` runs these. */
import { writeNpy } from '@isobit/npy';
import { expect, test } from '@playwright/test';
import { encode } from 'fast-png';
import { unzipSync } from 'fflate';
import { createEngine, digest } from 'isobit';
import { createLayout, readGraph } from 'isobit/graph';
import { readFileSync } from 'node:fs';
import {
  buttonOf,
  choose,
  drop,
  enter,
  folderWith,
  MARKUP,
  openOnCpu,
  patiently,
  pixelOf,
  playground,
  rowsOf,
  saved,
  status,
} from './playground/harness.ts';
import { RING, scanFiles, tileFiles } from './playground/inputs.ts';

const site = playground();
test.describe.configure({ timeout: 600_000 });
const [CPU, WEBGPU, WEBGL2] = [
  expect.stringMatching(/^CPU/),
  'WebGPU software driver',
  'WebGL2 software driver',
];

/** Each file that the page offers is saved, and has the bytes of the command's. A zip is of its folder. */
async function expectSameFiles(page, folder) {
  const choices = page.getByLabel('File', { exact: true }).locator('option');
  await patiently(choices.first()).toBeAttached();
  const names = await choices.evaluateAll((options) => options.map(({ value }) => value));
  for (const name of names) {
    const bytes = await saved(page, name);
    const files = name.endsWith('.zip') ? Object.entries(unzipSync(bytes)) : [['', bytes]];
    expect(files.length).toBeGreaterThan(0);
    for (const [inner, data] of files) {
      const path = inner ? `${name.slice(0, -4)}/${inner}` : name;
      expect(folder.read(path).equals(data), path).toBe(true);
    }
  }
}

test("each of the editor's examples runs, and fast mode differs", async ({ page }) => {
  await page.goto(`${site.url}#kernel`);
  const same = '3 back ends gave the same bits.';
  await patiently(status(page)).toHaveText(same);
  await page.getByLabel('Shader', { exact: true }).selectOption('GLSL');
  await expect(page.getByLabel('Generated shader')).toContainText('#version 300 es');
  await page.getByLabel('Fast mode').check();
  await patiently(status(page)).toContainText('different bits, as fast mode allows');
  expect((await rowsOf(page))[1][2]).toMatch(/^differs in [\d,]+ values$/);
  await page.getByLabel('Fast mode').uncheck();
  // By hand: 0.1 × 1 + 1 / 2, two throws in 36, a point that starts outside, and the middle of 1 to 9.
  const seconds = [/^0\.6$/, /^(1[6-9]|2[0-3])\d$/, /^0$/, /^(5|4\.99999\d+|5\.00000\d+)$/];
  await expect(page.getByLabel('Example').locator('option')).toHaveCount(seconds.length + 1);
  for (const [at, second] of seconds.entries()) {
    await page.getByLabel('Example').selectOption({ index: at + 1 });
    await patiently(status(page)).toHaveText(same);
    for (const way of ['Plot', 'Image', 'Table'])
      await page.getByLabel('Show as').selectOption(way);
    await expect(page.locator('.values td').nth(3)).toHaveText(second);
  }
});

test('each sample runs, and another back end is compared with the first', async ({ page }) => {
  await page.goto(`${site.url}#mri`);
  await enter(page, 'Pixels', '64');
  await patiently(status(page)).toHaveText(/^64 × 64 pixels from 29,824 points, within \d\.\d% /);
  await page.goto(`${site.url}#stitch`);
  await patiently(status(page)).toHaveText(/^24 tiles in .*, 1 placed without a match/);
  await page.goto(`${site.url}#splats`);
  await patiently(status(page)).toHaveText(/^islands: 150,000 splats in \d+ cells/);
  await drop(page, { 'notes.txt': 'hello' });
  await patiently(status(page)).toHaveText(/^notes\.txt: expected Gaussian splats/);
  await drop(page, {
    'a.sog': readFileSync('packages/splats/test/stored/splat-transform/version-3.sog'),
  });
  await patiently(status(page)).toHaveText(/^a\.sog: 20 splats/);
  await page.getByLabel('Back end').selectOption('webgl2');
  await patiently(page.locator('.report tbody tr')).toHaveCount(2);
  expect((await rowsOf(page)).map(([machine, , , verdict]) => [machine, verdict])).toEqual([
    [CPU, '—'],
    [WEBGL2, 'same bits'],
  ]);
});

test('a suite goes on after a reload, and its report outlives another', async ({ page }) => {
  await page.goto(site.url);
  await page.getByLabel('Area').selectOption('known-faults', { timeout: 150_000 });
  await buttonOf(page, 'Run the suite').click();
  const verdict = page.locator('.record h3');
  await verdict.getByText('1 of 3 back ends done').waitFor();
  page.once('dialog', (dialog) => dialog.accept());
  await page.reload();
  await buttonOf(page, 'Continue').click();
  const finished = [/gave the expected bits on 3 back ends$/];
  await patiently(verdict).toHaveText(finished);
  await page.reload();
  await patiently(verdict).toHaveText(finished);
  expect((await rowsOf(page)).map(([machine]) => machine.trim())).toEqual([WEBGPU, WEBGL2, CPU]);
});

test('a dropped graph keeps its digest across back ends, and pans and zooms', async ({ page }) => {
  await page.goto(`${site.url}#graph`);
  await drop(page, { 'ring.csv': RING });
  await patiently(status(page)).toHaveText('ring.csv: 8 nodes and 9 edges');
  await patiently(buttonOf(page, 'Resume')).toBeVisible();
  await page.getByLabel('Spanning tree').check();
  // The ring's edges of 1, 2, 3, 4, 6 and 7, and the chord.
  await patiently(status(page)).toContainText('7 edges in 1 tree, and weighs 25.5');

  const stepButton = page.getByRole('button', { name: 'Step' });
  const [[, before]] = await rowsOf(page);
  const first = Number(before.split(' to ')[1]);
  for (const [leg, backend] of ['webgl2', 'webgpu'].entries()) {
    await page.getByLabel('Back end').selectOption(backend);
    await stepButton.click();
    await patiently(page.locator('.report tbody')).toContainText(
      `${first + leg} to ${first + leg + 1}`,
    );
  }
  const engine = await createEngine({ backend: 'cpu', threads: 1 });
  const layout = await createLayout(engine, await readGraph(new Blob([RING])));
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

test('Kernel saves what `run` does', async ({ page }) => {
  const shader = `
    @group(0) @binding(0) var photo: texture_2d<f32>;
    @group(0) @binding(1) var<storage> gains: array<vec3f>;
    @group(0) @binding(2) var toned: texture_storage_2d<rgba8unorm, write>;
    @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
      textureStore(toned, id.xy, textureLoad(photo, id.xy, 0) * vec4f(gains[id.y % 2], 1));
    }`;
  const folder = folderWith({
    's.wgsl': shader,
    'photo.png': encode({ width: 5, height: 3, data: new Uint8Array(60).map((_, at) => 4 * at) }),
    'gains.npy': writeNpy({
      dtype: 'float32',
      shape: [2, 3],
      data: Float32Array.of(1, 0.5, 2, 0, 1, 0.25),
    }),
  });
  await page.goto(`${site.url}#kernel`);
  await page.getByLabel('Source').fill(shader);
  await page.getByLabel('gains: array').selectOption('listed numbers');
  await enter(page, "gains's numbers", '1, 0.5, 2; 0, 1, 0.25');
  await choose(
    page,
    buttonOf(page.getByRole('group', { name: 'photo' }), 'Choose…'),
    folder.pathOf('photo.png'),
  );
  await patiently(status(page)).toHaveText('3 back ends gave the same bits.');
  for (const name of ['toned.npy', 'toned.png']) {
    folder.run(`run s.wgsl --in photo=photo.png gains=gains.npy --out toned=${name}`);
    expect(await saved(page, name)).toEqual(folder.read(name));
  }
});

test('Graph saves what `layout` and `mst` do, after a stop too', async ({ page }) => {
  const folder = folderWith({ 'ring.csv': RING });
  folder.run(
    'layout ring.csv --out layout.csv --out-edges edges.csv --png layout.png --svg layout.svg',
  );
  for (const format of ['gexf', 'graphml', 'json'])
    folder.run(`layout ring.csv --out layout.${format}`);
  folder.run('mst ring.csv --out forest.csv --labels components.csv');
  await page.route('**/session-*.js', () => {});
  await openOnCpu(page, `${site.url}#graph`);
  await drop(page, { 'ring.csv': RING });
  await expect(page.getByLabel('Name by')).toBeVisible();
  await buttonOf(page, 'Stop').click();
  await page.unroute('**/session-*.js');
  await buttonOf(page, 'Try again').click();
  await patiently(buttonOf(page, 'Resume')).toBeVisible();
  await expectSameFiles(page, folder);
});

test('MRI saves what `reconstruct` and `nufft` do', async ({ page }) => {
  const folder = folderWith({ ...scanFiles(), 'image/.keep': '' });
  const input = '--points k.npy --values y.npy --modes 32,24';
  for (const out of ['image.npy', 'image.npz', 'image.png', 'image/image.cfl'])
    folder.run(`reconstruct ${input} --out ${out}`);
  folder.run(`nufft --type 1 ${input} --out gridded.npy`);
  await openOnCpu(page, `${site.url}#mri`);
  await drop(page, scanFiles());
  await enter(page, 'Image size', '32 x 24');
  await expectSameFiles(page, folder);
  await page.getByLabel('Density weights').selectOption('already in the samples');
  expect(await saved(page, 'image.npy')).toEqual(folder.read('gridded.npy'));
});

test('Stitching saves what `stitch` does', async ({ page }) => {
  const folder = folderWith(tileFiles());
  folder.run(
    'stitch scan --out positions.csv --mosaic mosaic.tif --report report.csv --pairs pairs.csv',
  );
  folder.run('stitch scan --out positions.txt --mosaic mosaic.ome.tif');
  folder.run('stitch scan --out TileConfiguration.txt --mosaic mosaic.png');
  await openOnCpu(page, `${site.url}#stitch`);
  await choose(page, buttonOf(page, 'Open a folder…'), folder.pathOf('scan'));
  await patiently(status(page)).toContainText('4 tiles');
  await expectSameFiles(page, folder);
});

test('Splats saves what `splats` does, and opens those folders', async ({ page }) => {
  const folder = folderWith({
    'a.sog': readFileSync('packages/splats/test/stored/splat-transform/version-3.sog'),
  });
  for (const format of ['sog', 'spz', 'compressed.ply', 'ply'])
    folder.run(`splats a.sog --up y --out scene.${format}`);
  for (const format of ['sog', 'ply', 'lcc'])
    folder.run(
      `splats a.sog --up y --cell 2 --lods 2 --out cells-${format} --out-format ${format} --png cells.png`,
    );
  await openOnCpu(page, `${site.url}#splats`);
  await choose(page, buttonOf(page, 'Open files…'), folder.pathOf('a.sog'));
  await patiently(status(page)).toContainText('a.sog');
  await page.getByLabel('Up axis').selectOption('y');
  await enter(page, 'Cell size', '2');
  await enter(page, 'Levels', '2');
  await expectSameFiles(page, folder);
  for (const [format, manifest] of Object.entries({
    sog: 'lod-meta.json',
    ply: 'index.json',
    lcc: 'meta.lcc',
  })) {
    await choose(page, buttonOf(page, 'Open a folder…'), folder.pathOf(`cells-${format}`));
    await patiently(status(page)).toHaveText(new RegExp(`^${manifest}.*: 20 splats`));
    await expect(page.getByLabel('Level of detail').locator('option')).toHaveCount(2);
  }
});
