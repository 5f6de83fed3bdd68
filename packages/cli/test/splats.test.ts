import { decode } from 'fast-png';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, truncateSync, watch, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import {
  cellsOf,
  checkLcc,
  extentOf,
  filesIn,
  plyBytes,
  randomSplats,
  splatsInPly,
} from '../../splats/test/helpers.ts';
import { commandLine } from './cli.ts';

const fine = randomSplats(300, 1).map((splat, k) => (k === 0 ? { ...splat, opacity: NaN } : splat));
const [coarse, sky] = [randomSplats(80, 1, 2), randomSplats(9, 0, 3)];
const { run, json, path } = commandLine({
  'a.ply': plyBytes(fine),
  'a_1.ply': plyBytes(coarse),
  'sky.ply': plyBytes(sky),
  'cut.ply': plyBytes(fine).subarray(0, 5000),
  'one.spz': gzipSync(Uint32Array.of(0x5053474e, 2, 1, 0, 0x02000001, 0x00030000, 0, 0, 0)),
});
const ATTRIBUTION = /originated from XGRIDS: https:/;

test('writes LCC with the levels that it finds, and reads one back', () => {
  const flags = ['--cell', '40,25', '--environment', 'sky.ply', '--png', 'lcc/map.png'];
  const result = json(['splats', 'a.ply', '--out', 'lcc', ...flags]);
  const cells = cellsOf([fine, coarse], [40, 25]);
  const { min, max } = extentOf([...fine.slice(1), ...coarse].map(({ position }) => position));
  expect(result).toMatchObject({
    backend: 'cpu',
    splats: 300,
    dropped: 1,
    shDegree: 1,
    cells: cells.length,
    lods: 2,
    boundsMin: min,
    boundsMax: max,
  });
  checkLcc(filesIn(path('lcc')), {
    lods: [fine, coarse],
    cellSize: [40, 25],
    hasSh: true,
    environment: sky,
  });
  const { width, height } = decode(readFileSync(path('lcc/map.png')));
  expect((width - 32) / (height - 32)).toBeCloseTo((3 * 40) / (4 * 25), 1);

  expect(run(['splats', 'lcc/meta.lcc', '--out', 'back.ply', '--level', '1']).stdout).toMatch(
    ATTRIBUTION,
  );
  expect(splatsInPly(readFileSync(path('back.ply'))).map(({ position }) => position)).toEqual(
    cells.flatMap(({ lods }) => lods[1].map(({ position }) => position)),
  );
});

test('writes tiles with generated levels, under no terms', () => {
  const { stdout } = run([
    'splats',
    'a.ply',
    '--out',
    'tiles',
    '--out-format',
    'ply',
    '--no-find-lods',
    '--lods',
    '3',
  ]);
  expect(stdout).toMatch(/LOD 2 +75 splats merged/);
  expect(stdout).not.toMatch(ATTRIBUTION);
  expect(JSON.parse(readFileSync(path('tiles/index.json'), 'utf8')).splats).toHaveLength(3);
});

test('reports bounds in the axes that it writes', () => {
  expect(json(['splats', 'one.spz', '--out', 'spz']).boundsMin).toEqual([1, -2, -3]);
  expect(JSON.parse(readFileSync(path('spz/meta.lcc'), 'utf8')).boundingBox.min).toEqual([
    1, -2, -3,
  ]);
});

test.each([
  ['x.sog', 'sog', /^PK/],
  ['x.spz', 'spz', /^.\x8b/],
  ['x.compressed.ply', 'compressed-ply', /^ply.*packed_position/s],
  ['streamed/lod-meta.json', 'sog', /"tree"/],
])('--out %s writes that format, which it reads back', (out, format, pattern) => {
  expect(json(['splats', 'sky.ply', '--out', out])).toMatchObject({ format, splats: 9 });
  expect(readFileSync(path(out), 'latin1')).toMatch(pattern);
  const { boundsMax } = json(['splats', out, '--out', 'again.ply']);
  const { max } = extentOf(sky.map(({ position }) => position));
  expect(boundsMax).toEqual(max.map((end) => expect.closeTo(end, 2)));
});

test('stands a scene up, moves it and crops it, in that order', () => {
  const flags =
    '--up -y --scale 2 --translate -500000,0,0 --crop -1e9,-1e9,0,0,1e9,1e9 --epsg EPSG:32632';
  const above = sky
    .map(({ position: [x, y, z] }) => [2 * x - 500_000, 2 * z, -2 * y])
    .filter(([, , z]) => z >= 0);
  expect(json(['splats', 'sky.ply', '--out', 'moved', ...flags.split(' ')])).toMatchObject({
    cropped: 9 - above.length,
    epsg: 32632,
    offset: [-500_000, 0, 0],
    boundsMin: extentOf(above).min,
  });
});

test("--up stands a scene on -y for the web's viewers", () => {
  const { min } = extentOf(sky.map(({ position: [x, y, z] }) => [x, -z, y]));
  expect(json(['splats', 'sky.ply', '--out', 'up.spz', '--up', 'z']).boundsMin).toEqual(min);
});

test('one level does not replace the file of another', () => {
  const { stderr } = run(['splats', 'a.ply', '--level', '1', '--out', 'a.ply']);
  expect(stderr).toMatch(/also the input/);
  expect(splatsInPly(readFileSync(path('a.ply')))).toHaveLength(fine.length);
});

test('a folder with two scenes is not read as either', () => {
  mkdirSync(path('two'));
  writeFileSync(path('two/meta.json'), '{"mine": 1}');
  json(['splats', 'sky.ply', '--out', 'two/index.json']);
  expect(json(['splats', 'two', '--out', 'two/meta.lcc']).splats).toBe(sky.length);
  expect(run(['splats', 'two', '--out', 'two.ply']).stderr).toMatch(/index.json, two.meta.lcc$/m);
});

test.each([
  [['a.ply', '--out', 'bad.sog', '--lod', 'a_1.ply'], /--lod needs --level/],
  [['a.ply', '--out', 'bad.glb'], /writes no such .glb file/],
  [['a.ply', '--out', 'bad.spz', '--out-format', 'lcc'], /names another format/],
  [['cut.ply', '--out', 'bad'], /cut.ply: the file is truncated/],
  [['a.ply', '--out', 'bad', '--cell', '0,1'], /positive numbers/],
  [['a.ply', '--out', 'bad.ply', '--cell', '1'], /needs --out to be a folder/],
])('%s is bad usage', (args, message) => {
  expect(run(['splats', ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
  expect(readdirSync(path('.')).filter((name) => name.includes('bad'))).toEqual([]);
});

test('an interrupt while writing leaves the earlier scene, and nothing else', async () => {
  json(['splats', 'sky.ply', '--out', 'kept']);
  const before = filesIn(path('kept'));
  const header = Buffer.from(plyBytes(sky).subarray(0, -9 * 68))
    .toString()
    .replace(' 9\n', ' 1000000\n');
  writeFileSync(path('large.ply'), header);
  truncateSync(path('large.ply'), header.length + 68e6);

  const cli = fileURLToPath(new URL('../../../dist/node/cli.js', import.meta.url));
  const child = spawn(process.execPath, [cli, 'splats', 'large.ply', '--out', 'kept'], {
    cwd: path('.'),
  });
  const watcher = watch(path('kept')).once('change', () => child.kill('SIGINT'));
  const [, signal] = await once(child, 'exit').finally(() => watcher.close());
  expect(signal).toBe('SIGINT');
  expect(filesIn(path('kept'))).toEqual(before);
  expect(readdirSync(path('.')).filter((name) => name.startsWith('.'))).toEqual([]);
});
