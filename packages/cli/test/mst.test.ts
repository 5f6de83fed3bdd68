import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { isDeep } from '../../../test/engines.ts';
import { sharedData } from '../../../test/shared-data.ts';
import { commandLine } from './cli.ts';

const ROADS = 'from,to,weight\nA,B,4\nB,=C,1\nA,=C,2.5\nD,E,-1\n';
const { run, json, path } = commandLine({
  'roads.csv': ROADS,
  'roads.csv.gz': gzipSync(ROADS),
  'bad.txt': '1 2 3\n2 3 nan\n',
  'kept.csv': 'earlier',
});
const digest = createHash('sha256')
  .update(Uint32Array.of(1, 2, 3, 0, 0, 0, 3, 3))
  .digest('hex');

test.each(['cpu', 'webgpu', ...(isDeep ? ['webgl2'] : [])])(
  'the JSON on %s has the answer, its digest and the back end',
  (backend) => {
    expect(json(['mst', 'roads.csv', '--backend', backend])).toEqual({
      backend,
      digest,
      computeMs: expect.any(Number),
      nodes: 5,
      edges: 4,
      components: 2,
      treeEdges: 3,
      totalWeight: 2.5,
      notes: ['source: "from", target: "to", weight: "weight"'],
    });
  },
);

test('gzip and standard input give the same, and a small job goes to the CPU', () => {
  expect(json(['mst', 'roads.csv.gz'])).toMatchObject({ digest, backend: 'cpu' });
  expect(json(['mst', '-'], { input: ROADS }).digest).toBe(digest);
});

test('the files written keep ids as text', () => {
  const { stdout, stderr } = run([
    'mst',
    'roads.csv',
    '--max',
    '--out',
    'tree.csv',
    '--labels',
    'groups.csv',
    '--clusters',
    '3',
    '--profile',
  ]);
  expect(stdout).toMatch(/total weight \(maximum\) +5.5\n/);
  expect(stderr).toMatch(/weight: "weight"[^]*cheapest edge +sorted edges/);
  expect(readFileSync(path('tree.csv'), 'utf8')).toBe(
    "source,target,weight,edge\nA,B,4,0\nA,'=C,2.5,2\nD,E,-1,3\n",
  );
  expect(readFileSync(path('groups.csv'), 'utf8')).toBe("id,cluster\nA,A\nB,A\n'=C,A\nD,D\nE,E\n");
});

test('--trace writes the passes that ran', () => {
  expect(run(['mst', 'roads.csv', '--trace', 'trace.json']).status).toBe(0);
  const { traceEvents } = JSON.parse(readFileSync(path('trace.json'), 'utf8'));
  expect(traceEvents).toContainEqual(
    expect.objectContaining({ name: 'forestUniteEdges', ph: 'X' }),
  );
});

test.each([
  [['mst', 'roads.csv', '--trace', 'roads.csv'], /also the input/],
  [['mst', 'roads.csv', '--out', 'new.csv', '--trace', './new.csv'], /also uses that name/],
  [['mst', 'bad.txt', '--out', 'kept.csv'], /bad\.txt.*2.*nan/],
  [['mst', 'absent.mtx'], /absent\.mtx/],
  [['mst', 'roads.csv', '--out', 'roads.csv'], /also the input/],
  [['mst', 'roads.csv', '--out', 'no/such/tree.csv'], /no\/such is missing/],
  [['mst', 'roads.csv', '--threads', '0'], /whole number from 1/],
  [['mst', 'roads.csv', '--backend', 'cuda'], /auto, webgpu, webgl2, cpu/],
  [['mst'], /missing required argument/],
  [['mts'], /unknown command/],
  [[], /Usage/],
])('%j exits with 2 and a message, and loses nothing', (args, message) => {
  const { status, stdout, stderr } = run(args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^ +at /m);
  expect([readFileSync(path('kept.csv'), 'utf8'), readFileSync(path('roads.csv'), 'utf8')]).toEqual(
    ['earlier', ROADS],
  );
  expect(readdirSync(path('.')).filter((name) => name.startsWith('.'))).toEqual([]);
});

test('a back end that is missing fails the run, and is not replaced', () => {
  const { status, stdout, stderr } = run(['mst', 'roads.csv', '--backend', 'webgl2'], {
    env: { ISOBIT_BROWSER: path('none') },
  });
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr).toMatch(/webgl2 is not available: ISOBIT_BROWSER/);
});

const graphs = sharedData('graphs');
test.skipIf(!graphs)('a real matrix gives the published totals', () => {
  const { minWeight, maxWeight, ...counts } = JSON.parse(
    readFileSync(`${graphs}/expected.json`, 'utf8'),
  )['bips98_606.mtx'];
  expect(json(['mst', `${graphs}/bips98_606.mtx`])).toMatchObject({
    ...counts,
    totalWeight: minWeight,
  });
  expect(json(['mst', `${graphs}/bips98_606.mtx`, '--max'])).toMatchObject({
    ...counts,
    totalWeight: maxWeight,
  });
});
