/** Against splat-transform, which needs `npm --prefix bench/peers ci`. */
import { buildGrid, openScene, openSplats, writeSplats, writeStreamedSog } from '@isobit/splats';
import { writeLcc } from '@isobit/splats/lcc';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import { sharedData } from '../../../test/shared-data.ts';
import {
  attributeIn,
  cellsOf,
  checkLook,
  errorsOf,
  filesIn,
  levelsOf,
  likenesses,
  lookOf,
  plyBytes,
  randomSplats,
  scratchFolder,
  splatsInPly,
  splatsOf,
  surfaceSplats,
  wallSplats,
} from './helpers.ts';

const PEER = 'bench/peers/node_modules/@playcanvas/splat-transform/bin/cli.mjs';
const folder = sharedData('splats');
const names = folder ? readdirSync(folder).filter((name) => /\.(ply|splat|spz)$/.test(name)) : [];
const cpu = await openEngine('cpu');
afterAll(() => cpu.dispose());

const peer = (...args) =>
  execFileSync(process.execPath, [PEER, '-w', '-g', 'cpu', ...args], { stdio: 'pipe' });

function readByPeer(path, ...args) {
  peer(...args, '--ply-logit-opacity', path('decoded.ply'));
  return splatsInPly(readFileSync(path('decoded.ply')));
}

function expectSame(found, expected) {
  const errors = errorsOf(found, expected);
  for (const key of ['position', 'shape', 'colour', 'alpha', 'sh'])
    expect(errors[key], key).toBeLessThan(1e-4);
}

const splats = surfaceSplats(1200, 3);
function withInput() {
  const path = scratchFolder();
  writeFileSync(path('in.ply'), plyBytes(splats));
  return path;
}

test.each(['a.ply', 'a.compressed.ply', 'a.spz', 'a.sog', 'meta.json'])(
  'it reads our %s, which is no further from the input than its own',
  async (name) => {
    const [path, theirs] = [withInput(), scratchFolder()];
    await writeSplats(cpu, await openSplats(path('in.ply')), path('out'), name);
    const found = readByPeer(path, path('out', name));
    expectSame(found, await splatsOf(await openSplats(path('out', name)), 999));
    peer(path('in.ply'), '--sog-version', '2', theirs(name));
    const [ours, its] = [found, readByPeer(path, theirs(name))].map((each) =>
      errorsOf(each, splats),
    );
    for (const key of ['position', 'shape', 'colour', 'alpha', 'sh'])
      expect.soft(ours[key], key).toBeLessThanOrEqual(1.05 * its[key]);
  },
);

test('it reads each level of our streamed SOG', async () => {
  const path = withInput();
  const grid = await buildGrid(cpu, await openScene(path('in.ply')), { cellSize: 4, lodCount: 3 });
  await writeStreamedSog(cpu, grid, path('out'));
  const { lods } = await openScene(path('out'));
  expect(lods.map(({ count }) => count)).toEqual([1200, 600, 300]);
  for (const [lod, file] of lods.entries())
    expectSame(
      readByPeer(path, '-L', `${lod}`, path('out', 'lod-meta.json')),
      await splatsOf(file, 999),
    );
});

test.each(
  [
    ['a.ply'],
    ['a.ply', '--ply-inria'],
    ['a.ply', '-d', '25%'],
    ['a.compressed.ply'],
    ['a.sog', '--sog-version', '2'],
    ['a.sog', '--sog-version', '3'],
    ['meta.json'],
    ['lod-meta.json', '-l', '0'],
    ['a.glb'],
    ['a.csv'],
  ].map((words) => words.join(' ')),
)('we read its %s as it does', async (words) => {
  const [name, ...flags] = words.split(' ');
  const path = withInput();
  peer(path('in.ply'), ...flags, path(name));
  expectSame(await splatsOf(await openSplats(path(name)), 999), readByPeer(path, path(name)));
});

// It leaves SPZ in PLY's axes, and the file does not say so.
test.each(['3', '4'])(
  'we read its SPZ of version %s as it does, with keepAxes',
  async (version) => {
    const path = withInput();
    peer(path('in.ply'), '--spz-version', version, path('a.spz'));
    expectSame(
      await splatsOf(await openSplats(path('a.spz'), { keepAxes: true }), 999),
      readByPeer(path, path('a.spz')),
    );
  },
);

test('we read the scene in its viewer page', async () => {
  const path = withInput();
  peer(path('in.ply'), '-H', '0', path('a.html'));
  const plain = splats.map((splat) => ({ ...splat, sh: [[], [], []] }));
  const errors = errorsOf(await splatsOf(await openSplats(path('a.html')), 999), plain);
  for (const key of ['position', 'colour', 'alpha']) expect(errors[key], key).toBeLessThan(3e-3);
  expect(errors.shape).toBeLessThan(0.02);
});

/** The peer decodes both the input and our scene, so no reader of ours has a say. */
test.skipIf(!folder).each(names)('it reads %s back from LCC', async (name) => {
  const [path, input, cellSize] = [scratchFolder(), join(folder, name), [0.05, 0.08]];
  await writeLcc(
    cpu,
    await buildGrid(cpu, await openScene(input, { keepAxes: true }), { cellSize }),
    path('scene'),
  );
  const given = readByPeer(path, input);
  const back = readByPeer(path, '-L', '0', path('scene', 'meta.lcc'), '-r', '90,0,0');
  const files = filesIn(path('scene'));
  const [sizes, sh] = ['scale', 'shcoef'].map((key) => attributeIn(files, key));
  const expected = cellsOf([given], cellSize).flatMap(({ lods }) => lods[0]);
  expect(back).toHaveLength(given.length);
  back.forEach((splat, k) => checkLook(lookOf(splat), lookOf(expected[k]), sizes, sh));
});

test.each([
  ['a wall', () => wallSplats(64)],
  ['surfaces', () => surfaceSplats(8000, 1)],
  ['a cloud', () => randomSplats(3000, 0)],
  ...names.map((name) => [name, async () => splatsOf(await openSplats(join(folder, name)), 9999)]),
])('levels of %s look at least as true as its decimations', async (name, make) => {
  const [path, given] = [scratchFolder(), await make()];
  writeFileSync(path('in.ply'), plyBytes(given));
  const [, ...coarser] = await levelsOf(cpu, given, 4);
  // It may write opacities above 1. They count, but for the wall: see docs/splats.md.
  const opacity = name === 'a wall' ? ['--ply-logit-opacity'] : [];
  const theirs = coarser.flatMap(({ length }) =>
    ['--decimate', '--decimate-adaptive'].map((flag) => {
      peer(path('in.ply'), flag, `${length}`, ...opacity, path('out.ply'));
      return splatsInPly(readFileSync(path('out.ply')));
    }),
  );
  const found = likenesses(given, [...coarser, ...theirs], 128);
  for (const lod of coarser.keys())
    expect
      .soft(found[lod])
      .toBeGreaterThanOrEqual(Math.max(found[3 + 2 * lod], found[4 + 2 * lod]));
});
