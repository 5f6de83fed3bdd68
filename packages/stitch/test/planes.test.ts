import { seededRandom } from '@isobit/engine';
import { afterAll, describe, expect, test } from 'vitest';
import { openEngine } from '../../../test/engines.ts';
import { blendMosaic, photograph, stitchImages } from '../src/index.ts';
import { numberingOf } from '../src/layout/numbering.ts';
import { scan, TILE, worstError } from './scan.ts';

const engine = await openEngine('cpu', { threads: 1 });
afterAll(() => engine.dispose());

async function pixelsOf(mosaic, plane) {
  const bands = [];
  for await (const { data } of mosaic.bands(plane)) bands.push(Array.from(data));
  return bands.flat();
}

describe('names', () => {
  const planesIn = (template, parts, pattern) => {
    const names = [1, 2, 3].flatMap((place) =>
      parts.map((part) => template.replace('@', part).replaceAll('#', place)),
    );
    return numberingOf(names, { pattern }).tiles.map(({ files }) =>
      files?.map(({ channel, slice }) => `${channel}/${slice}`).join(' '),
    );
  };

  test.each([
    ['well_s0#_ch0@.tif', [0, 1], 'ch00/0 ch01/0'],
    ['r0_c#_@.tif', ['GFP', 'DAPI', 'Cy5', 'Cy3'], 'Cy3/0 Cy5/0 DAPI/0 GFP/0'],
    ['@/tile_#.tif', ['red', 'green'], 'green/0 red/0'],
    ['exp_@_s#.TIF', ['w1DAPI', 'w2FITC'], 'w1DAPI/0 w2FITC/0'],
    ['tile_#_@.tif', [488, 561], '488/0 561/0'],
    ['tile_#_@.png', ['R', 'G', 'B'], 'B/0 G/0 R/0'],
    ['tile_s#_z@.tif', [10, 2], '/0 /1'],
    ['r02c03f0#@.tiff', ['p01-ch1', 'p01-ch2', 'p02-ch1', 'p02-ch2'], 'ch1/0 ch2/0 ch1/1 ch2/1'],
    ['x#_y0_c@.tif', [1, 2], 'c1/0 c2/0'],
    ['Pos#/img_000000000_DAPI_00@.tif', [0, 1], '/0 /1'],
    ['C@-tile_r0_c#.tif', [1, 2], 'C1/0 C2/0'],
    ['r0_c#_c@.tif', [1, 2], 'c1/0 c2/0'],
    ['scan_R_p00_0_A01f0#d@.TIF', [0, 1], 'd0/0 d1/0'],
    ['F00#_@.tif', ['A01_C01', 'A02_C02'], 'A01_C01/0 A02_C02/0'],
    ['A1_@_001.tif', ['1_#_DAPI', '2_#_GFP'], '1_DAPI/0 2_GFP/0'],
    ['s#_w@-1F46-455F-8D34-72E878B9D5D7.tif', ['114E47B37', '2A9CE29E#'], 'w1/0 w2/0'],
    ['#-@.tif', [1, 2], '/0 /1', '{index}-{z}.tif'],
    ['#-@.tif', ['a', 'b'], 'a/0 b/0', '{index}-{channel}.tif'],
  ])('%s with %j are planes', (template, parts, planes, pattern) => {
    expect(planesIn(template, parts, pattern)).toEqual([planes, planes, planes]);
  });

  test.each([[['-2', '-1', '0', '1']], [['0.0', '0.25', '0.5', '1']], [['-1', '-2', '-10']]])(
    'the depths %j are slices, in that order',
    (depths) => {
      const namesAt = (place) => depths.map((depth) => `tile${place}_z${depth}.tif`);
      expect(numberingOf([1, 2].flatMap(namesAt), {}).tiles[1].files).toEqual(
        namesAt(2).map((name, slice) => ({ name, channel: '', slice })),
      );
    },
  );

  test('a letter may count rows beside a word for the channel', () => {
    const places = ['A1', 'A2', 'B1', 'B2'];
    const namesAt = (place) => [`${place}_DAPI.tif`, `${place}_GFP.tif`];
    const { tiles } = numberingOf(places.flatMap(namesAt), {});
    expect(tiles.map(({ files }) => files.map(({ name }) => name))).toEqual(places.map(namesAt));
  });

  test.each([
    ['img_r#_c@.tif', [0, 1]],
    ['@#.tif', ['A', 'B']],
    ['x@_y#.tif', [400, 700]],
    ['t#_z@.tif', [1, 2], 't{row}_z{col}.tif'],
  ])('%s with %j are places', (template, parts, pattern) => {
    expect(planesIn(template, parts, pattern)).toEqual(Array(6).fill(undefined));
  });
});

describe('planes in files of their own', () => {
  const grid = { rows: 2, columns: 3 };
  const { source, cuts } = scan(grid);
  const blank = scan(grid, { isBlank: () => true }).source;
  /** `sourceOf(part, tile)` has the image for each of the `parts` of a name. */
  const joined = (parts, sourceOf) => ({
    names: source.names.flatMap((name) => parts.map((part) => `${part}_${name}`)),
    read: (name) => {
      const [, part, own] = /(.*?)_(.*)/.exec(name);
      return sourceOf(part, source.names.indexOf(own)).read(own);
    },
  });
  const cutsOf = (part) => cuts.map((cut) => ({ ...cut, name: `${part}_${cut.name}` }));

  test('are placed by the channel that has detail, and all reach the mosaic', async () => {
    const both = joined(['dapi', 'gfp'], (part) => (part === 'gfp' ? source : blank));
    const stitching = await stitchImages(engine, both, grid);
    expect(worstError(stitching, cutsOf('dapi'))).toBeLessThanOrEqual(1);
    expect(stitching.notes).toContain('all planes are placed by channel 2 of 2, "gfp"');
    const mosaic = await blendMosaic(both, stitching.tiles);
    const corners = stitching.tiles.map(({ name, x, y }) => ({ name: name.slice(5), x, y }));
    for (const [plane, alone] of [blank, source].entries())
      expect(await pixelsOf(mosaic, plane)).toEqual(
        await pixelsOf(await blendMosaic(alone, corners)),
      );
    await expect(stitchImages(engine, both, { ...grid, channel: 'DAPI' })).rejects.toThrow(
      /no two neighbours match/,
    );
  });

  test('are placed by the slice that is in focus in each tile', async () => {
    const tilted = joined(['z0', 'z1', 'z2'], (part, tile) =>
      part === `z${tile % 3}` ? source : blank,
    );
    expect(worstError(await stitchImages(engine, tilted, grid), cutsOf('z0'))).toBeLessThanOrEqual(
      1,
    );
  });

  test('that are different scans are refused', async () => {
    const other = scan(grid, { seed: 7, overlapOfRow: () => 0.35 }).source;
    const scans = joined(['liver', 'lung'], (part) => (part === 'lung' ? source : other));
    await expect(stitchImages(engine, scans, grid)).rejects.toThrow(
      /different series, since their tiles lie/,
    );
  });
});

describe('dust and shading', () => {
  const grid = { rows: 3, columns: 4 };
  const { specimen, cuts } = scan(grid);
  const faint = { ...specimen, light: specimen.light.map((level) => 0.25 + (level - 0.25) / 10) };
  const random = seededRandom(3);
  const dust = Float64Array.from({ length: TILE.width * TILE.height }, () =>
    random() < 0.03 ? 0.5 : 1,
  );
  const sourceOf = (vignetting, isDusty) => ({
    names: cuts.map(({ name }) => name),
    read(name) {
      const { x, y } = cuts.find((cut) => cut.name === name);
      const { data } = photograph(faint, [x, y], TILE, { vignetting });
      return { ...TILE, data: data.map((level, at) => (isDusty ? level * dust[at] : level)) };
    },
  });

  test('do not hide a faint specimen', async () => {
    const stitching = await stitchImages(engine, sourceOf(0.4, true), grid);
    expect(worstError(stitching, cuts)).toBe(0);
    expect(stitching.notes.join()).toContain('divided out');
  });

  test.each([true, false])('leave the mosaic on request (dust: %s)', async (isDusty) => {
    const clean = await pixelsOf(await blendMosaic(sourceOf(0, false), cuts));
    const unevenness = async (flatField) => {
      const pixels = await pixelsOf(await blendMosaic(sourceOf(0.4, isDusty), cuts, { flatField }));
      const ratios = pixels
        .map((level, at) => level / clean[at])
        .filter(Boolean)
        .sort((a, b) => a - b);
      return ratios.at(-ratios.length / 100) / ratios.at(ratios.length / 100);
    };
    expect(await unevenness(false)).toBeGreaterThan(1.4);
    expect(await unevenness(true)).toBeLessThan(1.06);
  });
});
