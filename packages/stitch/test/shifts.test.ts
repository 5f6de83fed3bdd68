import { seededRandom } from '@isobit/engine';
import { describe, expect, test } from 'vitest';
import { fuzz } from '../../../test/damage.ts';
import { onEachBackendIfDeep } from '../../../test/engines.ts';
import { formatPositions, readPositions, readShifts, stitchShifts } from '../src/index.ts';

const CLEAN = 'from,to,dx,dy,quality\na,b,100.5,-2,0.9\nb,c,3,80,0.75\na,c,1,1,0.1\n';
const SHIFTS = [
  { from: 'a', to: 'b', dx: 100.5, dy: -2, quality: 0.9 },
  { from: 'b', to: 'c', dx: 3, dy: 80, quality: 0.75 },
  { from: 'a', to: 'c', dx: 1, dy: 1, quality: 0.1 },
];
const lineByLine = (change) => CLEAN.trim().split('\n').map(change).join('\n');

function expectSoundShifts(text) {
  for (const { from, to, dx, dy, quality } of readShifts(text))
    expect([from && to, [dx, dy, quality].every(Number.isFinite)]).toEqual([to, true]);
}

describe('reading', () => {
  test.each([
    ['clean', CLEAN],
    ['no header', CLEAN.slice(CLEAN.indexOf('\n'))],
    ['a byte-order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['tabs', CLEAN.replaceAll(',', '\t')],
    ['blanks', CLEAN.replaceAll(',', '  ')],
    ['semicolons and decimal commas', CLEAN.replaceAll(',', ';').replaceAll('.', ',')],
    ['a title and empty rows', `Plate 7\n,,,,\n\n${CLEAN.replace('b,c', ',,,,\nb,c')}`],
    ['comments', `# measured twice\n${CLEAN}# end\n`],
    ['other names', CLEAN.replace(/.*/, 'Source,Target,Shift X (px),Shift Y (px),NCC')],
    ['another order', lineByLine((line) => line.split(',').reverse().join())],
    ['quotes', lineByLine((line) => `"${line.replaceAll(',', '","')}"`)],
    ['MIST', 'west, b, a, 0.9, 100.5, -2\nnorth, c, b, 0.75, 3, 80\nnorth, c, a, 0.1, 1, 1\n'],
  ])('%s, whole and damaged', (_, text) => {
    expect(readShifts(new TextEncoder().encode(text))).toEqual(SHIFTS);
    return fuzz(text, expectSoundShifts, { runs: 50 });
  });

  test.each([
    [CLEAN.replace('80', 'eighty'), /pairs.csv, line 3: expected a number for "dy"/],
    [CLEAN.replace(',1,1,0.1', ',1'), /line 4: expected a value for "dy"/],
    [CLEAN.replace('0.9', '0,9'), /line 2: expected 5 fields, found 6/],
    ['from;to;dx;dy\na;b;1.250;3\n', /line 2: "1.250" could be a decimal or thousands/],
    ['from,to,dx,dy,quality\n', /at least one shift/],
    ['file,x,y\na,1,2\n', /expected the columns from, to, dx, dy and quality/],
    ['', /found nothing/],
    [
      'from,to,dx,dy\nt a,t b,1,1\nt\u00a0b,t c,1,1\n',
      /line 3: "t\\u00a0b" looks like "t b" of line 2/,
    ],
    ['from,to,dx,dy\na.tif,b.tif,1,1\nB.TIF,c.tif,1,1\n', /line 3: "B.TIF" looks like "b.tif"/],
  ])('refuses %j', (text, message) => {
    expect(() => readShifts(text, { name: 'pairs.csv' })).toThrow(message);
  });
});

onEachBackendIfDeep('placing', (setup) => {
  test('follows the best shifts, and keeps each with its quality', async () => {
    const { tiles, shifts } = await stitchShifts(setup.engine, SHIFTS);
    expect(tiles.map(({ x, y }) => [x, y])).toEqual([
      [0, 2],
      [100.5, 0],
      [103.5, 80],
    ]);
    expect(shifts).toEqual(SHIFTS.map((shift, at) => ({ ...shift, used: at < 2 })));
  });

  test('adds up a long chain whose links point either way', async () => {
    const random = seededRandom(1);
    const truth = Array.from({ length: 3000 }, (_, at) => (at && 1000 * at + random()) + 0);
    const shifts = truth.slice(1).map((x, at) => {
      const [from, to] = random() < 0.5 ? [at, at + 1] : [at + 1, at];
      return { from: `${from}`, to: `${to}`, dx: truth[to] - truth[from], dy: 0, quality: 1 };
    });
    const { tiles } = await stitchShifts(setup.engine, shifts);
    expect(Math.max(...tiles.map(({ x }, at) => Math.abs(x - truth[at])))).toBeLessThan(0.01);
  });

  test('reports tiles that nothing joins to the rest', async () => {
    const apart = { from: 'd', to: 'e', dx: 5, dy: 0, quality: 1 };
    const { tiles, notes } = await stitchShifts(setup.engine, [...SHIFTS, apart]);
    expect(tiles.map(({ placement }) => placement[0]).join('')).toBe('mmmuu');
    expect(notes.join()).toMatch(/not connected.*"d".*"e"/);
  });

  test('stops when its signal aborts', async () => {
    const stop = new AbortController();
    const work = stitchShifts(setup.engine, SHIFTS, { signal: stop.signal });
    stop.abort(new Error('enough'));
    await expect(work).rejects.toThrow('enough');
  });

  test('writes positions for spreadsheets, MIST and Fiji', async () => {
    const stitching = await stitchShifts(setup.engine, [
      { from: '=1.tif', to: 'b.tif', dx: 90, dy: 1.5, quality: 0.5 },
    ]);
    expect(formatPositions(stitching)).toBe("file,x,y\n'=1.tif,0,0\nb.tif,90,1.5\n");
    expect(formatPositions(stitching, 'mist').split('\n')[1]).toBe(
      'file: b.tif; corr: 0.5000000000; position: (90, 2); grid: (1, 0);',
    );
    expect(formatPositions(stitching, 'fiji')).toBe(
      'dim = 2\n\n=1.tif; ; (0.0, 0.0)\nb.tif; ; (90.0, 1.5)\n',
    );
  });
});

test("MIST's rows with a field missing are not read as a plain table", () => {
  const rows = 'west, b.tif, 0.5, 230, 5\nnorth, c.tif, 0.75, 2, 170\n';
  expect(() => readShifts(rows)).toThrow(/line 1: expected 6 fields in MIST's/);
  expect(readShifts(`from,to,dx,dy,quality\n${rows}`).map(({ from }) => from)).toEqual([
    'west',
    'north',
  ]);
});

test.each(['# file x y\na.tif 5 6', '#,file,x,y\n1,a.tif,5,6', 'file,#,x,y\na.tif,1,5,6'])(
  'positions under a header with "#": %j',
  (text) => expect(readPositions(text)).toEqual([{ name: 'a.tif', x: 5, y: 6 }]),
);
