import { seededRandom } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import { afterAll, describe, expect, test } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import {
  blendMosaic,
  formatPositions,
  photograph,
  readPositions,
  stitchImages,
} from '../src/index.ts';
import { photographsOf, scan, TILE, worstError } from './scan.ts';

const engine = await openEngine('cpu', { threads: 1 });
afterAll(() => engine.dispose());

const GRID = { rows: 3, columns: 3 };
const visiting = (order) => (visit) => `field_${order.indexOf(visit) + 1}.tif`;
const HASHES = ['a8cc04', '05cf1c', 'd192e4', 'fc3e9e', '3bfa70', 'e034c7'];
const SPIRAL = visiting([4, 5, 8, 7, 6, 3, 0, 1, 2]);

async function refusalOf(source, options) {
  const failure = await stitchImages(engine, source, options).catch((error) => error);
  expect(failure).toBeInstanceOf(InputError);
  return failure.message;
}

describe('an order that the names do not give', () => {
  const random = seededRandom(5);
  const keys = Array.from({ length: 16 }, random);
  const shuffled = [...keys.keys()].sort((a, b) => keys[a] - keys[b]);
  const dish = {
    isMissing: ({ row, column }) => row % 3 === 0 && column % 3 === 0,
    nameOf: visiting([1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 13, 14]),
  };

  test.each([
    ['a spiral', GRID, { nameOf: SPIRAL }, {}],
    [
      'centre first, in a stated grid',
      GRID,
      { nameOf: visiting([4, 0, 1, 2, 5, 3, 6, 7, 8]) },
      GRID,
    ],
    ['a round dish', { rows: 4, columns: 4 }, dish, {}],
    ['none at all', { rows: 4, columns: 4 }, { nameOf: visiting(shuffled) }, {}],
    ['hashes', { rows: 2, columns: 3 }, { nameOf: (visit) => `${HASHES[visit]}.tif` }, {}],
    ['a strip', { rows: 1, columns: 24 }, { size: { width: 64, height: 64 }, jitter: 1 }, {}],
  ])('%s', async (_, grid, how, options) => {
    const { source, cuts } = scan(grid, how);
    const stitching = await stitchImages(engine, source, options);
    expect(worstError(stitching, cuts)).toBeLessThanOrEqual(1);
    for (const { name, row, column } of cuts)
      expect(stitching.tiles.find((tile) => tile.name === name)).toMatchObject({ row, column });
  });

  test('cannot place a blank tile, and says which', async () => {
    const { source } = scan(GRID, {
      nameOf: SPIRAL,
      isBlank: ({ row, column }) => row + column === 0,
    });
    expect(await refusalOf(source)).toMatch(/nothing joins "field_7.tif".*--positions/);
  });

  test('stops when its signal aborts, and frees its buffers', async () => {
    const stop = new AbortController();
    let hasSearched = false;
    const onProgress = ({ phase }) => {
      hasSearched ||= phase === 'search';
      if (hasSearched && phase === 'layout') stop.abort();
    };
    const { source } = scan(GRID, { nameOf: SPIRAL });
    await expect(stitchImages(engine, source, { signal: stop.signal, onProgress })).rejects.toThrow(
      /abort/,
    );
    expect((await engine.profile()).liveBytes).toBe(0);
  });
});

describe('a layout that the images do not bear out', () => {
  const { source } = scan({ rows: 2, columns: 4 });

  test.each([
    { rows: 4, columns: 2 },
    { columns: 3 },
    { rows: 1, overlap: 20 },
    { order: 'columns' },
  ])('%j is refused, with the true size', async (options) =>
    expect(await refusalOf(source, options)).toMatch(/they show 2 rows and 4 columns/),
  );

  test.each([{}, { columns: 4 }])(
    'a tile that was taken again is no new row: %j',
    async (options) => {
      const again = {
        names: [...source.names, 'tile_9.tif'],
        read: (name) => source.read(name.replace('9', '2')),
      };
      expect(await refusalOf(again, options)).toMatch(/"tile_9.tif"/);
    },
  );

  test('two scans in one folder are not joined', async () => {
    const scans = { A: source, B: scan({ rows: 2, columns: 4 }, { seed: 2 }).source };
    const names = ['A', 'B'].flatMap((well) => source.names.map((name) => `${well}01_${name}`));
    const read = (name) => scans[name[0]].read(name.slice(4));
    expect(await refusalOf({ names, read })).toMatch(/nothing joins.*B01/);
  });

  test('a lattice, whose tiles all match, needs its grid stated', async () => {
    const { specimen, cuts } = scan({ rows: 2, columns: 3 });
    const isWire = (at) => at % 16 < 3;
    const light = specimen.light.map(
      (level, at) =>
        0.2 + level / 10 + 0.5 * (isWire(at % specimen.width) || isWire(at / specimen.width)),
    );
    const lattice = photographsOf({ ...specimen, light }, cuts);
    expect(await refusalOf(lattice)).toMatch(/the specimen repeats.*--rows/);
    expect(worstError(await stitchImages(engine, lattice, { columns: 3, overlap: 20 }), cuts)).toBe(
      0,
    );
  });

  test('tiles that do not overlap are placed only on request', async () => {
    const read = (name) =>
      scan({ rows: 1, columns: 1 }, { seed: Number(name) }).source.read('tile_1.tif');
    const [strangers, grid] = [
      { names: ['1', '2', '3', '4'], read },
      { rows: 2, columns: 2, overlap: 10 },
    ];
    expect(await refusalOf(strangers, grid)).toMatch(/no two neighbours match.*--no-refine/);
    const { tiles } = await stitchImages(engine, strangers, { ...grid, refine: false });
    expect(tiles[3]).toMatchObject({ x: 108, y: 86, placement: 'given' });
  });
});

describe('positions', () => {
  const { source, cuts } = scan(GRID, {
    nameOf: SPIRAL,
    isBlank: ({ row, column }) => row + column === 4,
  });
  const nominal = cuts.map(({ name, row, column }) => ({ name, x: 100 * column, y: 80 * row }));

  test('are refined, and place a blank tile', async () => {
    const stitching = await stitchImages(engine, source, { positions: nominal });
    expect(
      worstError(
        stitching,
        cuts.filter(({ blank }) => !blank),
      ),
    ).toBeLessThanOrEqual(1);
    expect(worstError(stitching, cuts)).toBeLessThanOrEqual(9);
  });

  test('that are upside down are refused', async () => {
    const positions = nominal.map((tile) => ({ ...tile, y: -tile.y }));
    expect(await refusalOf(source, { positions })).toMatch(/do not bear out the positions/);
  });

  test.each(['csv', 'mist', 'fiji'])('come back from %s', async (format) => {
    const stitching = await stitchImages(engine, source, { positions: nominal, refine: false });
    const text = formatPositions(stitching, format);
    for (const saved of [text, `\ufeff${text.replaceAll('\n', '\r\n\r\n')}`])
      expect(new Set(readPositions(saved))).toEqual(new Set(nominal));
  });

  test.each([
    'Y (px);File;X (px)\n2;a.tif;1,5\n',
    'Plate 7\n\nname\tpos_x\tpos_y\na.tif\t1.5\t2\n',
    'a.tif 1.5 2\n',
    '# Define the number of dimensions\ndim = 3\na.tif; ; (1.5, 2.0, 0.0)\n',
  ])('are read from %j', (text) => {
    expect(readPositions(text)).toEqual([{ name: 'a.tif', x: 1.5, y: 2 }]);
  });

  test.each([
    ['file,x (um),y (um)\na.tif,1,2\n', /in pixels/],
    ['file,x,y\na.tif,1\n', /line 2: expected a value for "y"/],
    ['dim = 2\na.tif; ; (0, 0)\nb.tif; ; (1,5, 2,5)\n', /line 3: expected a line like/],
    ['dim = 2\na.tif; ; [0, 0]\nb.tif; ; (9, 0)\n', /line 2: expected a line like/],
    ['dim = 3\na.tif; ; (0, 0, 0)\nb.tif; ; (9, 0, 4)\n', /line 3: the tiles differ in z/],
  ])('are refused in %j', (text, message) => expect(() => readPositions(text)).toThrow(message));
});

test.each([
  [
    'last',
    ({ row, column }) => [0, 0, column === 2 ? 70 : TILE.width, row === 2 ? 50 : TILE.height],
  ],
  [
    'first',
    ({ column }) => (column === 0 ? [50, 0, 70, TILE.height] : [0, 0, TILE.width, TILE.height]),
  ],
])('the %s tiles may be cropped', async (_, cropOf) => {
  const { specimen, cuts: whole } = scan(GRID);
  const cuts = whole.map((cut) => {
    const [left, top, width, height] = cropOf(cut);
    return { ...cut, x: cut.x + left, y: cut.y + top, width, height };
  });
  const read = (name) =>
    cuts
      .filter((cut) => cut.name === name)
      .map((cut) => photograph(specimen, [cut.x, cut.y], cut))[0];
  const source = { names: cuts.map(({ name }) => name), read };
  const stitching = await stitchImages(engine, source, GRID);
  expect(worstError(stitching, cuts)).toBe(0);
  expect((await blendMosaic(source, stitching.tiles)).width).toBe(
    Math.max(...cuts.map(({ x, width }) => x + width)) - Math.min(...cuts.map(({ x }) => x)),
  );
});
