import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { decodeImage } from '../../stitch/src/index.ts';
import { scan, TILE } from '../../stitch/test/scan.ts';
import { tiffOf } from '../../stitch/test/write-tiff.ts';
import { commandLine } from './cli.ts';

const { run, json, path } = commandLine({
  'pairs.csv': 'From;To;dX;dY;Quality\r\na;b;90,5;2;0,9\r\nb;c;-3;70;0,8\r\n',
  'bad.csv': 'from,to,dx,dy,quality\na,b,1,x,1\n',
  'kept.csv': 'earlier',
});
const text = (name) => readFileSync(path(name), 'utf8');

const { source, cuts } = scan({ rows: 2, columns: 3, order: 'columns' });
mkdirSync(path('tiles'));
writeFileSync(path('tiles/notes.txt'), 'not a tile');
for (const name of source.names)
  writeFileSync(path(`tiles/${name}`), tiffOf(source.read(name), { compression: 'deflate' }));
const [left, top] = ['x', 'y'].map((axis) => Math.min(...cuts.map((cut) => cut[axis])));
const truth = cuts.map(({ name, x, y }) => [name, x - left, y - top]);

test('a folder gives positions, pairs that give them again, and a mosaic', async () => {
  const outputs = ['--out', 'at.csv', '--pairs', 'found.csv', '--mosaic', 'all.png'];
  const result = json(['stitch', 'tiles', '--rows', '2', '--cols', '3', ...outputs]);
  expect(result).toMatchObject({ tiles: 6, rows: 2, columns: 3, measuredPairs: 7, modelled: [] });
  expect(text('at.csv')).toBe(`file,x,y\n${truth.join('\n')}\n`);
  expect(json(['stitch', 'found.csv']).digest).toBe(result.digest);
  expect(await decodeImage(readFileSync(path('all.png')))).toMatchObject({
    width: Math.max(...truth.map(([, x]) => x)) + TILE.width,
    height: Math.max(...truth.map(([, , y]) => y)) + TILE.height,
  });
});

test('positions are refined, or applied as they are', () => {
  const rough = truth.map(([name, x, y], at) => [name, x + 100 + 2 * at, y - at]);
  const lines = rough.map(([name, x, y]) => `D:\\scan\\${name}; ; (${x}.0, ${y}.0)`);
  writeFileSync(path('tiles/TileConfiguration.txt'), `dim = 2\r\n${lines.join('\r\n')}`);
  const cornersOf = (...args) =>
    json(['stitch', ...args]).positions.map(({ file, x, y }) => [file, x, y]);
  expect(cornersOf('tiles/TileConfiguration.txt')).toEqual(truth);
  expect(cornersOf('tiles', '--positions', 'tiles/TileConfiguration.txt', '--no-refine')).toEqual(
    rough,
  );
});

test('the positions of one channel apply to the others in the folder', () => {
  mkdirSync(path('dyes'));
  for (const name of ['t1_ch1', 't1_ch2', 't1_ch3', 't2_ch1', 't2_ch2', 't2_ch3'])
    writeFileSync(path(`dyes/${name}.tif`), tiffOf(source.read(source.names[0])));
  writeFileSync(path('first.txt'), 't1_ch1.tif; ; (0, 0)\nt2_ch1.tif; ; (90, 1)\n');
  const flags = ['--pattern', '*ch3.tif', '--no-refine', '--out', 'dyes.csv'];
  json(['stitch', 'dyes', '--positions', 'first.txt', ...flags]);
  expect(text('dyes.csv')).toBe(
    'file,x,y\nt1_ch1.tif,0,0\nt1_ch3.tif,0,0\nt2_ch1.tif,90,1\nt2_ch3.tif,90,1\n',
  );
});

test('tiles may each have a subfolder', () => {
  source.names.forEach((name, at) => {
    mkdirSync(path(`nested/Pos${at}`), { recursive: true });
    writeFileSync(path(`nested/Pos${at}/img.tif`), tiffOf(source.read(name)));
  });
  for (const name of ['label.tif', 'overview.tif'])
    writeFileSync(path(`nested/${name}`), tiffOf(source.read(source.names[0])));
  const { positions } = json(['stitch', 'nested']);
  expect(positions).toMatchObject(
    truth.map(([, x, y], at) => ({ file: `Pos${at}/img.tif`, x, y })),
  );
});

test.each([
  ['out.csv', 'file,x,y\na,0,0\nb,90.5,2\nc,87.5,72\n'],
  ['TileConfiguration.txt', 'b; ; (90.5, 2.0)'],
  ['global-positions.txt', 'file: c; corr: 0.8000000000; position: (88, 72); grid: (1, 1);'],
])('the name %s picks its format', (name, content) => {
  expect(json(['stitch', 'pairs.csv', '--out', name]).tiles).toBe(3);
  expect(text(name)).toContain(content);
});

test.each([
  [['bad.csv'], /bad.csv, line 2/],
  [['absent'], /absent/],
  [['tiles', '--rows', '2', '--cols', '2'], /6/],
  [['tiles', '--rows', '1'], /do not bear out --rows 1: they show 2 rows and 3 columns/],
  [['tiles', '--overlap', '0.1'], /percentage/],
  [['pairs.csv', '--mosaic', 'all.tif'], /--images/],
])('%j is refused, and the earlier output stays', (args, message) => {
  const { status, stderr } = run(['stitch', ...args, '--out', 'kept.csv']);
  expect([status, text('kept.csv')]).toEqual([2, 'earlier']);
  expect(stderr).toMatch(message);
});
