import { InputError } from '@isobit/ir';
import { buildGrid, NO_CELL, packedLayout, readCells, writePly, writeTiles } from '@isobit/splats';
import { LCC_NOTICE, openLcc, writeLcc } from '@isobit/splats/lcc';
import { createHash } from 'node:crypto';
import { afterAll, describe, expect, test } from 'vitest';
import { fuzz } from '../../../test/damage.ts';
import { onEachBackendIfDeep, openEngine } from '../../../test/engines.ts';
import {
  attributeIn,
  cellsOf,
  checkLcc,
  checkLook,
  convert,
  extentOf,
  lookOf,
  manifestIn,
  plyBytes,
  randomSplats,
  sceneOf,
  splatsInPly,
  splatsInRows,
  splatsOf,
} from './helpers.ts';

const cpu = await openEngine('cpu', { threads: 1 });
afterAll(() => cpu.dispose());

const asFloats = (splats) => splatsInPly(plyBytes(splats));
const changed = (splats, ...changes) =>
  asFloats(splats.map((splat, k) => ({ ...splat, ...changes[k] })));
const some = randomSplats(40, 3);
const sh = (value) => [0, 1, 2].map(() => Array(15).fill(value));

const AWKWARD = {
  'one splat': some.slice(0, 1),
  'constant attributes': Array(9).fill(some[0]),
  'the widest harmonics': changed(some, { sh: sh(-3.4e38) }, { sh: sh(3.4e38) }, { sh: sh(1e-42) }),
  'subnormal harmonics': changed(some, ...some.map((_, k) => ({ sh: sh(k * 1e-40) }))),
  'the largest and least sizes': changed(
    some,
    ...some.map((_, k) => ({ scale: [88.72 - k / 9, -1e30, -Infinity] })),
  ),
  'flat splats': changed(some, ...some.map(() => ({ scale: [-1, -2, -Infinity] }))),
  'a NaN or an infinity in the last coefficient': changed(
    some,
    ...[NaN, -Infinity].map((value) => ({
      position: [999, 0, 0],
      sh: sh(9).with(2, sh(9)[0].with(14, value)),
    })),
  ),
  'splats on the edges of cells': changed(
    some,
    ...[-60, -30, -30.000002, -1e-30, -0, 0, 29.999998, 30, 60].map((x) => ({
      position: [x, x, 0],
    })),
  ),
};

onEachBackendIfDeep('conversion', (setup) => {
  async function check(lods, options = {}, environment) {
    const cellSize = options.cellSize ?? [30, 30];
    const found = await convert(setup.engine, sceneOf(lods, environment), options);
    checkLcc(found.files, { lods, cellSize, hasSh: options.sh ?? true, environment });
    const other = await convert(cpu, sceneOf(lods, environment), { ...options, chunkSize: 333 });
    expect(found.digest).toBe(other.digest);
    return found;
  }

  test('levels and an environment, with and without harmonics', async () => {
    const lods = [randomSplats(1500, 3), randomSplats(300, 3, 2)];
    await check(lods, { cellSize: [20, 35] }, some);
    await check(lods, { sh: false }, some);
  });

  test.each(Object.entries(AWKWARD))('%s', (_, splats) => check([splats]));

  test('generated levels as tiles', async () => {
    const scene = await sceneOf([randomSplats(700, 3)]);
    const found = await convert(setup.engine, scene, { lodCount: 3 }, writeTiles);
    const other = await convert(cpu, scene, { lodCount: 3, chunkSize: 97 }, writeTiles);
    expect(found.digest).toBe(other.digest);
    expect((await setup.engine.profile()).liveBytes).toBe(0);
  });
});

describe('the grid', () => {
  test('has the cells, ranges and drops of its scene, and tells each splat its cell', async () => {
    const lods = [changed(randomSplats(500, 1), { opacity: NaN }), randomSplats(60, 2, 2)];
    const grid = await buildGrid(cpu, await sceneOf(lods), { cellSize: [7, 11] });
    const expected = cellsOf(lods, [7, 11]);
    expect(grid.cells).toEqual(
      expected.map(({ x, y, lods }) => ({ x, y, counts: lods.map((l) => l.length) })),
    );
    expect(grid).toMatchObject({
      shDegree: 2,
      lods: [
        { count: 499, dropped: 1 },
        { count: 60, dropped: 0 },
      ],
    });
    const coefficients = lods
      .flat()
      .slice(1)
      .flatMap(({ sh }) => sh[0].map((_, j) => sh.map((c) => c[j])));
    expect(grid.ranges.sh).toEqual(extentOf(coefficients));

    for (const lod of [0, 1]) {
      const members = grid.cells.map(() => []);
      for await (const { rows, layout, shDegree, cells } of readCells(cpu, grid, {
        lod,
        chunkSize: 50,
      })) {
        splatsInRows(rows, layout, shDegree).forEach((splat, k) => {
          if (cells[k] !== NO_CELL) members[cells[k]].push(splat);
        });
      }
      expect(members).toEqual(expected.map((cell) => cell.lods[lod]));
    }
  });

  test.each([1e9, -1e9, 3e38])('enlarges its cells for an outlier at %d', async (x) => {
    const lods = [changed(some, { position: [x, 0, 0] })];
    const { grid, files } = await convert(cpu, sceneOf(lods));
    const across = (Math.abs(x) + 50) / grid.cellSize[0];
    expect([across > 32767, across < 65535, grid.cellSize[1]]).toEqual([true, true, 30]);
    expect(grid.warnings).toEqual([expect.stringMatching(/enlarged/)]);
    checkLcc(files, { lods, cellSize: grid.cellSize, hasSh: true });
  });

  test('may be 65,535 cells each way', async () => {
    const lods = [changed(some, { position: [-100, -100, 0] }, { position: [65434, 65434, 0] })];
    const { grid, files } = await convert(cpu, sceneOf(lods), { cellSize: 1 });
    expect(grid.cells.at(-1)).toEqual({ x: 65534, y: 65534, counts: [1] });
    checkLcc(files, { lods, cellSize: [1, 1], hasSh: true });
  });

  test.each([
    [{ cellSize: 0 }, /cellSize/],
    [{ cellSize: [1, NaN] }, /cellSize/],
    [{ lodCount: 0 }, /lodCount/],
    [{ seed: -1 }, /seed/],
    [{ chunkSize: 0.5 }, /chunkSize/],
  ])('refuses %o', async (options, message) => {
    await expect(convert(cpu, sceneOf([some]), options)).rejects.toThrow(message);
  });

  test('refuses a scene with nothing to keep, and allows such a coarser level', async () => {
    const bad = changed(some.slice(0, 1), { opacity: NaN });
    await expect(convert(cpu, sceneOf([bad]))).rejects.toThrow(/each of its 1 splats has a NaN/);
    const { files } = await convert(cpu, sceneOf([some, bad], bad));
    checkLcc(files, { lods: [some, bad], cellSize: [30, 30], hasSh: true });
  });

  test('reports progress to the end of each phase', async () => {
    const last = {};
    await convert(cpu, sceneOf([some, some]), {
      chunkSize: 9,
      onProgress: (p) => (last[p.phase] = [p.done, p.total]),
    });
    expect(last).toEqual({ survey: [80, 80], count: [80, 80], write: [80, 80] });
  });
});

test('a scene too large to remember, or to write at once, keeps input order in each cell', async () => {
  const [count, layout] = [2 ** 21 + 5, packedLayout(0)];
  const columnOf = (index) => (index * 7) % 3;
  function* chunks(size) {
    const rows = new Float32Array(size * layout.stride);
    for (let first = 0; first < count; first += size) {
      for (let k = 0; k < size; k++) {
        rows[k * layout.stride] = 30 * columnOf(first + k);
        rows[k * layout.stride + 2] = first + k;
      }
      yield rows.subarray(0, Math.min(size, count - first) * layout.stride);
    }
  }
  const { files } = await convert(cpu, {
    lods: [{ name: 'ramp', count, shDegree: 0, layout, chunks }],
  });
  const records = new Float32Array(files.get('data.bin').buffer);
  let [at, misplaced] = [0, 0];
  for (const column of [0, 1, 2]) {
    for (let index = 0; index < count; index++)
      if (columnOf(index) === column && records[8 * at++ + 2] !== index) misplaced++;
  }
  expect([8 * at, misplaced]).toEqual([records.length, 0]);
});

test('tiles hold the very floats of their cells, at the degree of the scene', async () => {
  const lods = [
    changed(randomSplats(200, 2), { rotation: [0, 0, 0, 0] }, { opacity: NaN }),
    randomSplats(5, 1),
  ];
  const { files } = await convert(cpu, sceneOf(lods, some), { cellSize: 40 }, writeTiles);
  const index = JSON.parse(new TextDecoder().decode(files.get('index.json')));
  expect(index).toMatchObject({ version: 1, shDegree: 2, splats: [199, 5], cellSize: [40, 40] });
  const padded = (splat) => ({
    ...splat,
    sh: splat.sh.map((channel) => [...channel, 0, 0, 0, 0, 0]),
  });
  const expected = [changed(lods[0], { rotation: [1, 0, 0, 0] }), lods[1].map(padded)];
  const tile = (name) => (name ? splatsInPly(files.get(name)) : []);
  expect(index.cells.map(({ x, y, files }) => ({ x, y, lods: files.map(tile) }))).toEqual(
    cellsOf(expected, [40, 40]),
  );
  expect(tile(index.environment.file)).toEqual(some);
});

test('the id and the digest follow from the content', async () => {
  const [a, again, b] = [some, some, changed(some, { opacity: 0 })];
  const results = [];
  for (const splats of [a, again, b]) results.push(await convert(cpu, sceneOf([splats])));
  const guids = results.map(({ files }) => manifestIn(files).guid);
  expect([guids[0] === guids[1], guids[0] === guids[2]]).toEqual([true, false]);
  const sha256 = (bytes) => createHash('sha256').update(bytes).digest();
  const { files, digest } = results[0];
  expect(digest).toBe(sha256(Buffer.concat([...files.values()].map(sha256))).toString('hex'));
  expect(manifestIn(files).description).toContain(LCC_NOTICE.link);
});

describe('reading LCC', () => {
  const lods = [randomSplats(300, 3), randomSplats(50, 1, 2)];

  test.each([true, false])('gives the splats back (harmonics: %s)', async (sh) => {
    const { files } = await convert(cpu, sceneOf(lods, some), { sh });
    const capitalised = [...files].map(
      ([name, bytes]) => new File([bytes], name[0].toUpperCase() + name.slice(1)),
    );
    const scene = await openLcc(capitalised);
    const expectBack = (found, given, prefix) => {
      expect(found).toHaveLength(given.length);
      const [sizes, harmonics] = ['scale', 'shcoef'].map((name) =>
        attributeIn(files, prefix + name),
      );
      found.forEach((splat, k) =>
        checkLook(lookOf(splat), lookOf(given[k]), sizes, sh ? harmonics : undefined),
      );
    };
    for (const [lod, file] of scene.lods.entries()) {
      const out = new Map();
      await writePly(cpu, file, out, 'back.ply', { chunkSize: 17 });
      expectBack(
        splatsInPly(out.get('back.ply')),
        cellsOf(lods, [30, 30]).flatMap((cell) => cell.lods[lod]),
        '',
      );
    }
    expectBack(await splatsOf(scene.environment), some, 'env');
  });

  test.each([
    ['data.bin', (bytes) => bytes.subarray(1), /data.bin: the file is truncated/],
    ['shcoef.bin', () => undefined, /expected shcoef.bin/],
    ['index.bin', (bytes) => bytes.subarray(36), /manifest claims 300/],
    ['index.bin', (bytes) => bytes.subarray(1), /entries of 36 bytes/],
    ['meta.lcc', (bytes) => bytes.subarray(0, 99), /valid JSON/],
    ['meta.lcc', () => Buffer.from('null'), /totalLevel/],
  ])('refuses a bad %s', async (name, damage, message) => {
    const { files } = await convert(cpu, sceneOf(lods));
    const bytes = damage(files.get(name));
    if (bytes) files.set(name, bytes);
    else files.delete(name);
    const error = await openLcc(files).catch((thrown) => thrown);
    expect([error instanceof InputError, error.message]).toEqual([
      true,
      expect.stringMatching(message),
    ]);
  });

  test.each(['meta.lcc', 'index.bin'])('survives damage to %s', async (name) => {
    const { files } = await convert(
      cpu,
      sceneOf([some.slice(0, 4), some.slice(0, 2)], some.slice(0, 1)),
    );
    // Most of a manifest as it is written is white space and prose.
    const compact = (bytes) =>
      JSON.stringify({ ...JSON.parse(Buffer.from(bytes)), description: '' });
    const sample = name === 'meta.lcc' ? compact(files.get(name)) : files.get(name);
    await fuzz(sample, async (content) => {
      const scene = await openLcc(new Map(files).set(name, Buffer.from(content)));
      for (const file of [...scene.lods, scene.environment])
        expect(await splatsOf(file)).toHaveLength(file.count);
    });
  });

  test('refuses cells that share their bytes', async () => {
    const { files } = await convert(cpu, sceneOf([some]), { cellSize: 1e6 });
    const meta = { ...JSON.parse(Buffer.from(files.get('meta.lcc'))), splats: [99 * some.length] };
    files.set('meta.lcc', Buffer.from(JSON.stringify(meta)));
    files.set('index.bin', Buffer.concat(Array(99).fill(files.get('index.bin'))));
    await expect(openLcc(files)).rejects.toThrow(/the index needs/);
  });
});

test('splats that change between passes are an error', async () => {
  // Too many for their cells to be remembered.
  const [count, layout] = [2 ** 21 + 1, packedLayout(0)];
  let x = 0;
  function* chunks(size) {
    const rows = new Float32Array(size * layout.stride).fill(x, 0, 1);
    for (let left = count; left > 0; left -= size)
      yield rows.subarray(0, Math.min(size, left) * layout.stride);
  }
  const grid = await buildGrid(cpu, { lods: [{ name: 'a', count, shDegree: 0, layout, chunks }] });
  x = NaN;
  await expect(writeLcc(cpu, grid, new Map())).rejects.toThrow(/changed/);
});
