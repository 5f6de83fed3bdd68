import { buildGrid, openScene, writePly, writeTiles } from '@isobit/splats';
import { openLcc, writeLcc } from '@isobit/splats/lcc';
import * as fs from 'node:fs';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import { convert, filesIn, plyBytes, randomSplats, sceneOf, scratchFolder } from './helpers.ts';

vi.mock('node:fs', async (original) => {
  const real = await original();
  return {
    ...real,
    writevSync: vi.fn(real.writevSync),
    renameSync: vi.fn(real.renameSync),
    unlinkSync: vi.fn(real.unlinkSync),
  };
});
const real = await vi.importActual('node:fs');
const engine = await openEngine('cpu', { threads: 1 });
afterAll(() => engine.dispose());
afterEach(() => vi.resetAllMocks());

const splats = randomSplats(400, 3);
const gridOf = async (options, environment) =>
  buildGrid(engine, await sceneOf([splats], environment), options);
const hexOf = (files) =>
  Object.fromEntries([...files].map(([name, b]) => [name, Buffer.from(b).toString('hex')]));
const failure = (code) => Object.assign(new Error(code), { code });

test.each([writeLcc, writeTiles])(
  'a folder gets the same bytes as a Map, even by short writes',
  async (write) => {
    const path = scratchFolder();
    fs.writevSync.mockImplementation((file, [first], position) =>
      real.writeSync(file, first, 0, Math.min(first.byteLength, 200), position),
    );
    const { grid, files, digest } = await convert(
      engine,
      sceneOf([splats]),
      { cellSize: 7 },
      write,
    );
    const written = await write(engine, grid, path('new', 'scene'), { chunkSize: 50 });
    expect(written.digest).toBe(digest);
    expect(hexOf(filesIn(path('new', 'scene')))).toEqual(hexOf(files));
    expect(fs.readdirSync(path())).toEqual(['new']);
  },
);

test("a scene replaces an earlier one's files, and leaves others", async () => {
  const path = scratchFolder();
  await writeLcc(engine, await gridOf({}, splats), path('out'));
  await writeTiles(engine, await gridOf(), path('out'));
  fs.writeFileSync(path('out', 'notes.txt'), 'mine');
  await writeLcc(engine, await gridOf(), path('out'), { sh: false });
  await writeTiles(engine, await gridOf({ cellSize: 500 }), path('out'));
  expect(fs.readdirSync(path('out')).join(' ')).toBe(
    'attrs.lcp data.bin index.bin index.json meta.lcc notes.txt tile-0-0-lod0.ply',
  );
  expect((await openLcc(path('out'))).lods).toMatchObject([{ count: 400, shDegree: 0 }]);
});

const failAt = (name, call, code) => () => {
  let calls = 0;
  fs[name].mockImplementation((...args) => {
    if (++calls === call) throw failure(code);
    return real[name](...args);
  });
};

test.each([
  ['a full disk', failAt('writevSync', 9, 'ENOSPC'), /the disk is full/],
  ['a failed rename', failAt('renameSync', 8, 'EIO'), /EIO/],
  [
    'an abort',
    () => {
      const controller = new AbortController();
      const onProgress = ({ done }) => done > 100 && controller.abort(new Error('enough'));
      return { signal: controller.signal, onProgress, chunkSize: 50 };
    },
    /enough/,
  ],
])('%s leaves the earlier scene whole, and nothing else', async (_, sabotage, message) => {
  const path = scratchFolder();
  await writeLcc(engine, await gridOf({ cellSize: 50 }), path('out'));
  const before = hexOf(filesIn(path('out')));
  await expect(writeLcc(engine, await gridOf(), path('out'), sabotage())).rejects.toThrow(message);
  expect(hexOf(filesIn(path('out')))).toEqual(before);
  expect(fs.readdirSync(path())).toEqual(['out']);
});

test.each([
  [writeLcc, 'data.bin'],
  [writeLcc, 'environment.bin'],
  [writeLcc, 'Index.bin'],
  [writeLcc, 'meta.lcc'],
  [writeTiles, 'index.json'],
  [writeTiles, 'tile-0-0-lod0.ply'],
])("%o refuses a user's own %s, in a folder or a Map", async (write, name) => {
  const path = scratchFolder();
  const own = new Map([[name, Buffer.from('{"mine": true}')]]);
  fs.writeFileSync(path(name), own.get(name));
  const map = new Map(own);
  for (const to of [path(), map])
    await expect(write(engine, await gridOf(), to)).rejects.toThrow(`a ${name} that belongs to no`);
  expect([filesIn(path()), map]).toEqual([own, own]);
});

test('an earlier manifest answers only for the files that it lists', async () => {
  const path = scratchFolder();
  const grid = await gridOf();
  await writeLcc(engine, grid, path(), { sh: false });
  for (const name of ['environment.bin', 'shcoef.bin', 'Data.bin']) {
    fs.writeFileSync(path(name), 'mine');
    await expect(writeLcc(engine, grid, path(), { sh: false })).rejects.toThrow(name);
    fs.rmSync(path(name));
  }

  await writeTiles(engine, grid, path('tiles'));
  const index = JSON.parse(fs.readFileSync(path('tiles', 'index.json'), 'utf8'));
  index.cells[0].files.push('../data.bin', 'notes.txt');
  fs.writeFileSync(path('tiles', 'index.json'), JSON.stringify(index));
  for (const name of ['notes.txt', 'tile-9-9-lod0.ply']) fs.writeFileSync(path('tiles', name), '');
  await writeTiles(engine, await gridOf({ cellSize: 500 }), path('tiles'));
  expect(fs.readdirSync(path('tiles')).join(' ')).toBe(
    'index.json notes.txt tile-0-0-lod0.ply tile-9-9-lod0.ply',
  );
  expect(fs.existsSync(path('data.bin'))).toBe(true);
});

test('a file that appears while the scene is being written is not replaced', async () => {
  const path = scratchFolder();
  const onProgress = () => fs.writeFileSync(path('data.bin'), 'mine');
  await expect(writeLcc(engine, await gridOf(), path(), { onProgress })).rejects.toThrow(
    /data.bin/,
  );
  expect(fs.readdirSync(path())).toEqual(['data.bin']);
});

test('killed at any step, a folder has one whole scene or none, and the next run mends it', async () => {
  const path = scratchFolder();
  const grids = [await gridOf({ cellSize: 50 }, splats.slice(9)), await gridOf()];
  const wholes = [];
  for (const grid of grids) {
    const files = new Map();
    await writeLcc(engine, grid, files);
    wholes.push(hexOf(files));
  }
  await writeLcc(engine, grids[0], path('out'));
  // A copy of the folder before each step is what a kill at that moment would leave.
  const copies = [];
  for (const name of ['renameSync', 'unlinkSync']) {
    fs[name].mockImplementation((...args) => {
      copies.push(path(`killed-${copies.length}`));
      real.cpSync(path('out'), copies.at(-1), { recursive: true });
      return real[name](...args);
    });
  }
  await writeLcc(engine, grids[1], path('out'));
  vi.resetAllMocks();
  expect(copies.length).toBeGreaterThan(12);

  for (const copy of copies) {
    const names = fs.readdirSync(copy);
    const visible = names.filter((name) => !name.startsWith('.'));
    const left = hexOf(visible.map((name) => [name, fs.readFileSync(`${copy}/${name}`)]));
    if ('meta.lcc' in left) expect(wholes).toContainEqual(left);
    for (const name of names) fs.utimesSync(`${copy}/${name}`, 1, 1);
    const signal = AbortSignal.abort(new Error('enough'));
    await expect(writeLcc(engine, grids[1], copy, { signal })).rejects.toThrow(/enough/);
    expect(wholes).toContainEqual(hexOf(filesIn(copy)));
  }
});

test('an input is never replaced, nor read after it has changed', async () => {
  const path = scratchFolder();
  fs.writeFileSync(path('a.ply'), plyBytes(splats));
  const scene = await openScene(path('a.ply'));
  const grid = await buildGrid(engine, scene);
  await expect(writePly(engine, scene.lods[0], path(), 'a.ply')).rejects.toThrow(/also an input/);
  await expect(writeLcc(engine, grid, path('a.ply'))).rejects.toThrow(/is a file, not a folder/);
  await writeLcc(engine, grid, path('out'));
  const again = await buildGrid(engine, await openLcc(path('out', 'meta.lcc')));
  await expect(writeLcc(engine, again, path('out'))).rejects.toThrow(/also an input/);
  fs.appendFileSync(path('a.ply'), 'x');
  await expect(writeLcc(engine, grid, path('out'))).rejects.toThrow(/changed/);
});
