import { openScene, openSplats, writeSplats, writeStreamedSog, writeTiles } from '@isobit/splats';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { fuzz } from '../../../test/damage.ts';
import { onEachBackendIfDeep, openEngine } from '../../../test/engines.ts';
import {
  cellsOf,
  convert,
  errorsOf,
  filesIn,
  lookOf,
  ply,
  plyProperties,
  randomSplats,
  read,
  reopened,
  sceneOf,
  scratchFolder,
  splat,
  splatsOf,
  surfaceSplats,
} from './helpers.ts';

const cpu = await openEngine('cpu', { threads: 1 });
afterAll(() => cpu.dispose());

const stored = (name) => fileURLToPath(new URL(`stored/${name}`, import.meta.url));
const EXACT = { position: 1e-6, shape: 1e-5, colour: 1e-6, alpha: 1e-6, sh: 1e-6 };
/** Root mean squares that follow from each format's steps, on `surfaceSplats`. */
const STEPS = {
  ply: { position: 2e-3, shape: 4e-3, colour: 4e-3, alpha: 1.5e-3, sh: 0.01 },
  spz: { position: 1e-4, shape: 0.04, colour: 8e-3, alpha: 1.5e-3, sh: 2.5e-3 },
  sog: { position: 2e-4, shape: 0.02, colour: 5e-3, alpha: 3e-3, sh: 6e-3 },
};

function expectWithin(found, expected, bounds) {
  const errors = errorsOf(found, expected);
  for (const [key, bound] of Object.entries(bounds)) expect(errors[key], key).toBeLessThan(bound);
}

async function written(engine, splats, name, options) {
  const files = new Map();
  const result = await writeSplats(engine, (await sceneOf([splats])).lods[0], files, name, options);
  return { ...result, files };
}

describe('one file', () => {
  test.each([
    ['a.compressed.ply', /^ply.*element chunk/s, STEPS.ply],
    ['A.SPZ', /^.\x8b/, STEPS.spz],
    ['a.sog', /^PK/, STEPS.sog],
    ['meta.json', /^{"version":2/, STEPS.sog],
  ])('called %s has that format, and every splat', async (name, start, bounds) => {
    for (const [count, degree] of [
      [1, 0],
      [257, 1],
      [1100, 3],
    ]) {
      const splats = surfaceSplats(count, degree);
      const { files, dropped } = await written(
        cpu,
        [...splats, { ...splats[0], opacity: NaN }],
        name,
      );
      expect([dropped, Buffer.from(files.get(name)).toString('latin1')]).toEqual([
        1,
        expect.stringMatching(start),
      ]);
      const slack = count === 1 ? 2 : 1;
      const loose = Object.fromEntries(
        Object.entries(bounds).map(([key, bound]) => [key, slack * bound]),
      );
      expectWithin(await splatsOf((await reopened(files, name)).lods[0], 500), splats, loose);
    }
  });

  test.each(['a.splat', 'a', 'a/b.ply'])('called %s is refused', (name) =>
    expect(written(cpu, [splat()], name)).rejects.toThrow(/expected a/),
  );
});

onEachBackendIfDeep("SOG's palette", (setup) => {
  test('finds the clusters that there are, with the same bits', async () => {
    const kinds = randomSplats(24, 1, 2);
    const splats = randomSplats(1200, 1).map((each, k) => ({
      ...each,
      sh: each.sh.map((channel, c) =>
        channel.map((noise, j) => kinds[k % 24].sh[c][j] + noise / 100),
      ),
    }));
    const { files, digest } = await written(setup.engine, splats, 'meta.json', { palette: 24 });
    expect(JSON.parse(Buffer.from(files.get('meta.json'))).shN.count).toBe(24);
    expectWithin(await splatsOf((await reopened(files, 'meta.json')).lods[0], 500), splats, {
      sh: 3e-3,
    });
    expect((await written(cpu, splats, 'meta.json', { palette: 24, chunkSize: 99 })).digest).toBe(
      digest,
    );
  });
});

describe('streamed SOG', () => {
  const lods = [surfaceSplats(600, 1), surfaceSplats(200, 1, 2)];
  const sky = surfaceSplats(9, 1, 3);

  test("has each level and the environment, and each leaf's splats lie in its box", async () => {
    const { files } = await convert(cpu, sceneOf(lods, sky), { cellSize: 4 }, writeStreamedSog);
    const scene = await reopened(files, 'lod-meta.json');
    for (const [k, file] of [...scene.lods, scene.environment].entries())
      expectWithin(await splatsOf(file, 500), [...lods, sky][k], STEPS.sog);

    const { tree, filenames } = JSON.parse(Buffer.from(files.get('lod-meta.json')));
    const units = await Promise.all(
      filenames.map(async (name) => splatsOf((await reopened(files, name)).lods[0], 500)),
    );
    const leavesOf = (node) => node.children?.flatMap(leavesOf) ?? [node];
    expect(leavesOf(tree)).toHaveLength(9);
    for (const { bound, lods: runs } of leavesOf(tree)) {
      const inside = Object.values(runs).flatMap(({ file, offset, count }) =>
        units[file].slice(offset, offset + count),
      );
      const isInside = (value, k) => value >= bound.min[k] && value <= bound.max[k];
      expect(inside.every(({ position }) => position.every(isInside))).toBe(true);
    }
  });

  test.each(['lod-meta.json', '0_0/meta.json', '0_0/quats.webp'])(
    "leaves a user's own %s",
    async (name) => {
      const path = scratchFolder();
      mkdirSync(path('0_0'));
      writeFileSync(path(name), '{}');
      const into = (engine, grid) => writeStreamedSog(engine, grid, path('.'));
      await expect(convert(cpu, sceneOf([[splat()]]), {}, into)).rejects.toThrow(name);
      expect(readdirSync(path('.'), { recursive: true }).sort()).toEqual(['0_0', name]);
      expect(readFileSync(path(name), 'utf8')).toBe('{}');
    },
  );

  test('never has a part replaced while it is the input', async () => {
    const path = scratchFolder();
    await convert(cpu, sceneOf([[splat()]]), {}, (_, grid) =>
      writeStreamedSog(cpu, grid, path('.')),
    );
    const writing = writeSplats(cpu, await openSplats(path('.')), path('0_0'), 'meta.json');
    await expect(writing).rejects.toThrow(/is also an input/);
  });

  test('replaces all of an earlier scene', async () => {
    const path = scratchFolder();
    const into = (engine, grid) => writeStreamedSog(engine, grid, path('out'));
    await convert(cpu, sceneOf(lods, sky), {}, into);
    await convert(cpu, sceneOf([[splat()]]), {}, into);
    expect(readdirSync(path('out'))).toEqual(['0_0', 'lod-meta.json']);
    expect([...filesIn(path('out', '0_0')).keys()]).not.toContain('shN_labels.webp');
  });
});

describe("other tools' files", () => {
  test.each([
    ['version-2.sog', STEPS.sog],
    ['version-3.sog', STEPS.sog],
    ['scene.glb', EXACT],
  ])('%s has the splats that it was made of', async (name, bounds) =>
    expectWithin(await read(stored(`splat-transform/${name}`)), surfaceSplats(20, 2), bounds),
  );

  test.each(['version-3.sog', 'scene.glb'])('%s survives damage', (name) =>
    fuzz(readFileSync(stored(`splat-transform/${name}`)), read, { runs: 100 }),
  );

  test('opacity_linear is alpha, and what is above 1 is counted', async () => {
    const { opacity: _, ...rest } = plyProperties(splat());
    const file = await openSplats(
      ply({ vertex: [0.25, 0.9, 1.5].map((alpha) => ({ ...rest, opacity_linear: alpha })) }),
    );
    expect((await splatsOf(file)).map((each) => lookOf(each).rgba[3])).toEqual(
      [0.25, 0.9, 1].map((alpha) => expect.closeTo(alpha, 6)),
    );
    expect(file.warnings).toEqual([expect.stringMatching(/above 1 .* 1 splat$/)]);
  });

  test.each([
    ['commas', (text) => text],
    ['semicolons and decimal commas', (text) => text.replaceAll(',', ';').replaceAll('.', ',')],
    [
      'a title, capitals, CRLF and empty rows',
      (text) => `\ufeffScan\n\n${text.toUpperCase()}\n\n`.replaceAll('\n', '\r\n'),
    ],
    ['an empty last column', (text) => text.replace(/$/gm, ',').replace(',\n', ',note\n')],
    ['commas in quoted labels', (text) => text.replace(/^/gm, '"wall, north",')],
  ])('CSV with %s', async (_, edit) => {
    const splats = randomSplats(9, 1);
    const rows = splats.map(plyProperties);
    const text = [Object.keys(rows[0]), ...rows.map(Object.values)].join('\n');
    expect(await read(new File([edit(text)], 'a.csv'))).toEqual(splats);
  });

  test("a spreadsheet's error in CSV is not taken for a comment", async () => {
    const row = plyProperties(splat());
    const text = [Object.keys(row), '# one, 2', Object.values({ ...row, x: '#DIV/0!' })].join('\n');
    await expect(read(new File([text], 'a.csv'))).rejects.toThrow(/line 3: .* for x, found "#DIV/);
  });
});

test('the tiles of release 0.1.0 open whole, and the same scene is written as they were', async () => {
  const lods = [randomSplats(12, 1), randomSplats(3, 1, 2)];
  const scene = await openScene(stored('tiles-0.1.0'));
  for (const [lod, file] of scene.lods.entries())
    expect(await splatsOf(file)).toEqual(cellsOf(lods, [60, 60]).flatMap((cell) => cell.lods[lod]));
  expect([scene.lods.length, await splatsOf(scene.environment)]).toEqual([
    2,
    randomSplats(2, 0, 3),
  ]);
  const { files } = await convert(cpu, scene, { cellSize: 60 }, writeTiles);
  expect(new Map([...files].map(([name, bytes]) => [name, Buffer.from(bytes)]))).toEqual(
    filesIn(stored('tiles-0.1.0')),
  );
});
