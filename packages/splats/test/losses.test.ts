import { openScene, writeSplats, writeStreamedSog, writeTiles } from '@isobit/splats';
import { openLcc } from '@isobit/splats/lcc';
import { afterAll, expect, test } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import { convert, ply, plyProperties, reopened, sceneOf, splat, splatsOf } from './helpers.ts';

const cpu = await openEngine('cpu', { threads: 1 });
afterAll(() => cpu.dispose());

const SIZES = [0.002, 0.003, 0.005, 0.007];
const withGiant = (size) =>
  [...SIZES, size].map((each, x) =>
    splat({ position: [x, 0, 0], scale: Array(3).fill(Math.log(each)) }),
  );
const sizesIn = async (file) =>
  (await splatsOf(file)).map(({ scale }) => Math.exp(scale[0])).sort((a, b) => a - b);
const within = (share, sizes) =>
  sizes.map((size) => expect.toSatisfy((found) => Math.abs(found / size - 1) < share));

test.each([5, 50, 1000, 3e38])(
  'a splat of size %d leaves the others their sizes in LCC',
  async (size) => {
    const { files, warnings } = await convert(cpu, sceneOf([withGiant(size)]));
    const { lods, environment } = await openLcc(files);
    const found = [...(await sizesIn(lods[0])), ...(environment ? await sizesIn(environment) : [])];
    expect(found).toEqual(within(0.02, [...SIZES, size]));
    expect(warnings).toEqual(environment ? [expect.stringMatching(/moved 1 splat/)] : []);
  },
);

test("splats that are too small for LCC's steps are counted", async () => {
  const sizes = [1e-7, 1e-6, 2e-6, 1e-3, 1, 1, 1, 1, 2];
  const splats = sizes.map((size) => splat({ scale: Array(3).fill(Math.log(size)) }));
  const { files, clamped } = await convert(cpu, sceneOf([splats]));
  const found = await sizesIn((await openLcc(files)).lods[0]);
  const lost = sizes.filter((size, k) => Math.abs(found[k] / size - 1) > 0.5);
  expect([lost, clamped.size]).toEqual([[1e-6, 2e-6], 2]);
});

test.each(['a.compressed.ply', 'a.spz', 'a.sog'])(
  'a huge splat leaves the others their sizes in %s',
  async (name) => {
    const files = new Map();
    await writeSplats(cpu, (await sceneOf([withGiant(1000)])).lods[0], files, name);
    expect((await sizesIn((await reopened(files, name)).lods[0])).slice(0, 4)).toEqual(
      within(0.04, SIZES),
    );
  },
);

test.each([
  ['a.compressed.ply', 150],
  ['a.sog', 3000],
])('splats that the steps of %s move by more than their size are counted', async (name, far) => {
  const SIZE = 0.02;
  const places = [-far, ...Array.from({ length: 40 }, (_, k) => far + 1.37 * k)];
  const splats = places.map((x) =>
    splat({ position: [x, 0, 0], scale: Array(3).fill(Math.log(SIZE)) }),
  );
  const files = new Map();
  const { warnings } = await writeSplats(cpu, (await sceneOf([splats])).lods[0], files, name);
  const found = await splatsOf((await reopened(files, name)).lods[0]);
  const moved = found.filter(({ position }) =>
    places.every((x) => Math.abs(position[0] - x) > SIZE),
  );
  expect(warnings).toEqual([expect.stringContaining(`move ${moved.length} splats by more`)]);
});

const sh = (value) => [0, 1, 2].map(() => [value, 0, 0]);
const EXTREMES = [
  {},
  { colour: [0, 5.317, 0] },
  { colour: [-2, 0, 0] },
  { sh: sh(2) },
  { sh: sh(-5) },
  { scale: [7, 0, 0] },
].map((given) => splat({ sh: sh(0), ...given }));

test('colours that LCC cannot hold are counted and said', async () => {
  expect(await convert(cpu, sceneOf([EXTREMES.slice(0, 5)]))).toMatchObject({
    clamped: { position: 0, size: 0, colour: 2, sh: 0 },
    warnings: ["clamped the colour of 2 splats to the format's range"],
  });
});

test.each([
  ['a.ply', { size: 0, colour: 0, sh: 0 }],
  ['a.sog', { size: 0, colour: 0, sh: 0 }],
  ['a.compressed.ply', { size: 0, colour: 0, sh: 1 }],
  ['a.spz', { size: 1, colour: 1, sh: 2 }],
])('what %s cannot hold is counted', async (name, clamped) => {
  const written = await writeSplats(cpu, (await sceneOf([EXTREMES])).lods[0], new Map(), name);
  expect(written.clamped).toEqual({ position: 0, ...clamped });
  expect(written.warnings).toHaveLength(Object.values(clamped).filter(Boolean).length);
});

test.each([
  ['mip', 'antialiased'],
  ['2dgs', '2dgs'],
])('the tag %s is kept', async (mode, model) => {
  const vertex = [0, 1].map((x) => plyProperties(splat({ position: [x, 0, 0] })));
  const comment = `comment SplatRenderMode: ${mode}\n`;
  const scene = await openScene(
    ply({ vertex }, { edit: (text) => text.replace('element', `${comment}element`) }),
  );
  for (const name of ['a.ply', 'a.compressed.ply', 'a.sog', 'a.spz']) {
    const files = new Map();
    const { warnings } = await writeSplats(cpu, scene.lods[0], files, name);
    if (name.endsWith('ply')) expect(Buffer.from(files.get(name)).toString()).toContain(comment);
    if (name === 'a.spz' && model === '2dgs') expect(warnings.join()).toMatch(/no tag for 2DGS/);
    else expect((await reopened(files, name)).lods[0].model).toBe(model);
  }
  for (const [name, write] of [
    ['index.json', writeTiles],
    ['lod-meta.json', writeStreamedSog],
    ['meta.lcc'],
  ]) {
    const { files } = await convert(cpu, scene, { lodCount: 2 }, write);
    const { lods } = await (write ? reopened(files, name) : openLcc(files));
    expect(lods.map((file) => file.model)).toEqual([model, model]);
  }
});
