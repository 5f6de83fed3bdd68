import { InputError } from '@isobit/ir';
import { afterAll, describe, expect, test } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import { blendMosaic, photograph, startCorners, stitchImages, tileOrders } from '../src/index.ts';
import { scan, TILE, worstError } from './scan.ts';

const engine = await openEngine('cpu');
afterAll(() => engine.dispose());

const GRID = { rows: 3, columns: 4 };
const withFeatures = (cuts) => cuts.filter(({ blank }) => !blank);
const named = ({ tiles }, placement) =>
  tiles.filter((tile) => tile.placement === placement).map(({ name }) => name);

describe('the route of the stage', () => {
  const routes = tileOrders.flatMap((order) =>
    [false, true].flatMap((snake) => startCorners.map((start) => ({ order, snake, start }))),
  );

  test.each(routes)('may be stated: $order, snake $snake, from $start', async (route) => {
    const { source, cuts } = scan({ ...GRID, ...route });
    const stitching = await stitchImages(engine, source, { ...GRID, ...route });
    expect(worstError(stitching, cuts)).toBeLessThanOrEqual(1);
    expect(stitching.tiles).toMatchObject(cuts.map(({ row, column }) => ({ row, column })));
  });

  test.each(routes)('is otherwise found: $order, snake $snake, from $start', async (route) => {
    const { source, cuts } = scan({ ...GRID, ...route }, { seed: 2 });
    const stitching = await stitchImages(engine, source);
    expect(worstError(stitching, cuts)).toBeLessThanOrEqual(1);
    expect(stitching.notes.join()).toContain('the images show the layout');
  });

  test.each([
    [(_, { row, column }) => `img_r${row + 1}_c${column + 1}.tif`, undefined],
    [(_, { row, column }) => `X${column}_Y${row}.PNG`, undefined],
    [(_, { row, column }) => `${column}-${row}.tif`, '{col}-{row}.tif'],
    [(_, { row, column }) => `s0${row}0${column}.tif`, 's{rr}{cc}.tif'],
    [(_, { row, column }) => `x${column - 1}_y${row - 1}.tif`, undefined],
    [(_, { row, column }) => `x_${128 * (column - 2)}_y_${102 * (row - 1)}.tif`, undefined],
    [(_, { row, column }) => `x${128 * (column - 1)}_y${row - 1}.tif`, 'x{col}_y{row}.tif'],
    [(_, { row, column }) => `x-${column}_y-${row}.tif`, undefined],
    [(visit) => `t1_p${visit}.tif`, 't1_p{index}.tif'],
  ])('may be in the names (%#)', async (nameOf, pattern) => {
    const { source, cuts } = scan(GRID, { nameOf });
    const stitching = await stitchImages(engine, source, { pattern });
    expect(worstError(stitching, cuts)).toBeLessThanOrEqual(1);
  });

  test('a pattern tells which files it leaves out', async () => {
    const { source } = scan({ rows: 1, columns: 2 });
    const names = [...source.names, 'overview.tif'];
    const { notes } = await stitchImages(
      engine,
      { ...source, names },
      { pattern: 'tile_{index}.tif', rows: 1 },
    );
    expect(notes).toContainEqual(expect.stringMatching(/not fitting the pattern: .*overview.tif/));
  });
});

describe('awkward grids', () => {
  test.each([1, 2, 3, 4, 5, 6])('blank tiles are placed by the model (seed %i)', async (seed) => {
    const grid = { rows: 4, columns: 5 };
    const isBlank = ({ row, column }) => row % 3 === seed % 3 && column % 3 === seed % 2;
    const { source, cuts } = scan(grid, { seed, isBlank });
    const stitching = await stitchImages(engine, source, grid);
    const joined = withFeatures(cuts).filter(({ name }) =>
      stitching.tiles.some((tile) => tile.name === name && tile.group === 0),
    );
    expect(joined.length).toBeGreaterThanOrEqual(withFeatures(cuts).length - 1);
    expect(worstError(stitching, joined)).toBeLessThanOrEqual(1);
    expect(named(stitching, 'model')).toEqual(
      cuts.filter(({ blank }) => blank).map(({ name }) => name),
    );
    // A guess is off by no more than the stage strays, at both ends.
    expect(worstError(stitching, [...joined, ...cuts])).toBeLessThanOrEqual(9);
  });

  test.each([[[0]], [[5]], [[11]], [[0, 6]]])('tiles %j are missing', async (visits) => {
    const { source, cuts } = scan(GRID, { isMissing: ({ visit }) => visits.includes(visit) });
    const stitching = await stitchImages(engine, source, GRID);
    expect(worstError(stitching, cuts)).toBeLessThanOrEqual(1);
    expect(stitching.notes).toContain(`no tile for ${visits.length} of the 3 × 4 places`);
  });

  test.each([
    [0, [0], {}],
    [0, [0, 1], {}],
    [10, [0], {}],
    [10, [0, 11], {}],
    [0, [0], { order: 'columns' }],
    [0, [0], { snake: true }],
  ])('counting starts at %i, and tiles %j are missing, with %j', async (first, visits, route) => {
    const { source, cuts } = scan(
      { ...GRID, ...route },
      {
        nameOf: (visit) => `tile_${first + visit}.tif`,
        isMissing: ({ visit }) => visits.includes(visit),
      },
    );
    for (const options of [GRID, { ...GRID, ...route }])
      expect(worstError(await stitchImages(engine, source, options), cuts)).toBeLessThanOrEqual(1);
  });

  test.each([
    { rows: 1, columns: 5 },
    { rows: 5, columns: 1 },
    { rows: 1, columns: 2 },
    { rows: 1, columns: 1 },
  ])('$rows × $columns', async (grid) => {
    const { source, cuts } = scan(grid);
    expect(worstError(await stitchImages(engine, source, grid), cuts)).toBeLessThanOrEqual(1);
  });

  test('the overlap differs by row', async () => {
    const { source, cuts } = scan(GRID, { overlapOfRow: (row) => 0.15 + 0.06 * row });
    expect(worstError(await stitchImages(engine, source, GRID), cuts)).toBeLessThanOrEqual(1);
  });

  test('with no good pair between rows, each row is right and the guess is reported', async () => {
    const [top, bottom] = [1, 2].map((seed) =>
      scan(
        { rows: 1, columns: 4 },
        { seed, nameOf: (visit) => `tile_${4 * (seed - 1) + visit + 1}.tif` },
      ),
    );
    const source = {
      names: [...top.source.names, ...bottom.source.names],
      read: (name) => (top.source.names.includes(name) ? top : bottom).source.read(name),
    };
    const stitching = await stitchImages(engine, source, { rows: 2, columns: 4, overlap: 20 });
    for (const { cuts } of [top, bottom])
      expect(worstError(stitching, cuts)).toBeLessThanOrEqual(1);
    expect(stitching.tiles.map(({ group }) => group)).toEqual([0, 0, 0, 0, 1, 1, 1, 1]);
    expect(stitching.notes.join()).toContain('nothing shows the overlap between rows');
  });

  test('a tile with no neighbour is reported as not connected', async () => {
    const { source } = scan(GRID, { isMissing: ({ visit }) => visit === 1 || visit === 4 });
    expect(named(await stitchImages(engine, source, GRID), 'unconnected')).toEqual(['tile_1.tif']);
  });
});

test('device memory follows the shorter side of the grid, and is given back', async () => {
  const peaks = [];
  for (const rows of [3, 12]) {
    const own = await openEngine('cpu');
    await stitchImages(own, scan({ rows, columns: 3 }).source, { rows, columns: 3 });
    const { peakBytes, liveBytes } = await own.profile();
    expect(liveBytes).toBe(0);
    peaks.push(peakBytes);
    own.dispose();
  }
  expect(peaks[1]).toBeLessThan(peaks[0] + 3 * 4 * TILE.width * TILE.height);
});

test('the mosaic of clean tiles is the specimen, and black where there is none', async () => {
  const { cuts, specimen } = scan({ rows: 2, columns: 2 });
  const read = (name) => {
    const { x, y } = cuts.find((cut) => cut.name === name);
    return photograph(specimen, [x, y], TILE);
  };
  const mosaic = await blendMosaic({ names: [], read }, cuts);
  const pixels = [];
  for await (const { data } of mosaic.bands()) pixels.push(Array.from(data));

  const [left, top] = ['x', 'y'].map((axis) => Math.min(...cuts.map((cut) => cut[axis])));
  const whole = photograph(specimen, [left, top], mosaic).data;
  const isCovered = (u, v) =>
    cuts.some(({ x, y }) => u >= x && u < x + TILE.width && v >= y && v < y + TILE.height);
  expect(pixels.flat()).toEqual(
    Array.from(whole, (value, at) =>
      isCovered(left + (at % mosaic.width), top + Math.floor(at / mosaic.width)) ? value : 0,
    ),
  );
});

describe('refusals', () => {
  const { source } = scan(GRID);
  const small = { width: 20, height: 20, data: new Uint8Array(400) };

  test.each([
    [{ names: [], read: source.read }, {}, /no tiles/],
    [source, { rows: 2, columns: 2 }, /12/],
    [source, { order: 'diagonal' }, /order must be rows or columns/],
    [source, { cols: 4 }, /unknown option "cols"/],
    [source, { pattern: 'img_{index}.tif' }, /fits none of/],
    [
      { ...source, read: (name) => (name === 'tile_7.tif' ? small : source.read(name)) },
      GRID,
      /tile_7.tif is 20 × 20, but tile_1.tif is 120 × 96/,
    ],
    [{ ...source, read: () => small }, {}, /give --rows and --cols/],
    [
      { ...source, names: ['t1_p1.tif', 't1_p2.tif', 't2_p1.tif', 't2_p2.tif'] },
      {},
      /different series/,
    ],
  ])('case %#', async (tiles, options, message) => {
    const failure = await stitchImages(engine, tiles, options).catch((error) => error);
    expect(failure).toBeInstanceOf(InputError);
    expect(failure.message).toMatch(message);
  });

  test('an abort stops the work and frees the tiles', async () => {
    const stop = new AbortController();
    const options = { ...GRID, signal: stop.signal, onProgress: () => stop.abort() };
    await expect(stitchImages(engine, source, options)).rejects.toThrow(/abort/);
    expect((await engine.profile()).liveBytes).toBe(0);
  });
});
