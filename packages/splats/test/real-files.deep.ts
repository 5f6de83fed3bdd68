import { buildGrid, openScene, openSplats, writeTiles } from '@isobit/splats';
import { writeLcc } from '@isobit/splats/lcc';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { onEachBackend, openEngine } from '../../../test/engines.ts';
import { sharedData } from '../../../test/shared-data.ts';
import {
  attributeIn,
  cellsOf,
  checkLook,
  convert,
  filesIn,
  lookOf,
  scratchFolder,
  splatsInPly,
  splatsOf,
} from './helpers.ts';

const folder = sharedData('splats');
const names = folder ? readdirSync(folder).filter((name) => /\.(ply|splat|spz)$/.test(name)) : [];
const cellSize = [0.05, 0.08];
const cpu = await openEngine('cpu');
afterAll(() => cpu.dispose());

/** Needs `npm --prefix bench/peers ci`. */
const peer = (...args) =>
  execFileSync(
    process.execPath,
    ['bench/peers/node_modules/@playcanvas/splat-transform/bin/cli.mjs', ...args],
    {
      stdio: 'pipe',
    },
  );

/** The peer decodes both the input and our scene, so no reader of ours has a say. */
async function expectReadBack(input, path) {
  await writeLcc(cpu, await buildGrid(cpu, await openScene(input), { cellSize }), path('scene'));
  peer(input, path('given.ply'));
  peer('-O', '0', path('scene', 'meta.lcc'), '-r', '90,0,0', path('back.ply'));
  const [given, back] = ['given.ply', 'back.ply'].map((name) =>
    splatsInPly(readFileSync(path(name))),
  );
  const files = filesIn(path('scene'));
  const [sizes, sh] = ['scale', 'shcoef'].map((name) => attributeIn(files, name));
  const expected = cellsOf([given], cellSize).flatMap(({ lods }) => lods[0]);
  expect(back).toHaveLength(given.length);
  back.forEach((splat, k) => checkLook(lookOf(splat), lookOf(expected[k]), sizes, sh));
}

describe.skipIf(!folder)('splat-transform', () => {
  test.each(names)('reads %s back from LCC', (name) =>
    expectReadBack(join(folder, name), scratchFolder()),
  );

  test.each(['3', '4'])('agrees about the SPZ of version %s that it writes', async (version) => {
    const path = scratchFolder();
    peer('--spz-version', version, join(folder, 'yashica-brush.ply'), path('a.spz'));
    await expectReadBack(path('a.spz'), path);
  });

  test('reads a tile', async () => {
    const path = scratchFolder();
    const input = join(folder, 'yashica-brush.ply');
    const { files } = await convert(cpu, openScene(input), {}, writeTiles);
    writeFileSync(path('tile.ply'), files.get('tile-0-0-lod0.ply'));
    peer(path('tile.ply'), path('back.ply'));
    expect(splatsInPly(readFileSync(path('back.ply')))).toEqual(
      await splatsOf(await openSplats(input), 999),
    );
  });
});

describe.skipIf(!folder)('one digest', () => {
  onEachBackend('for each real file', (setup) => {
    test.each(names)('%s', async (name) => {
      const scene = await openScene(join(folder, name));
      const found = await convert(setup.engine, scene, { cellSize, lodCount: 2 });
      expect(found.digest).toBe(
        (await convert(cpu, scene, { cellSize, lodCount: 2, chunkSize: 1000 })).digest,
      );
    });
  });
});
