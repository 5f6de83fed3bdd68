import { readGraph } from '@isobit/graph';
import { decode } from 'fast-png';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isDeep } from '../../../test/engines.ts';
import { commandLine } from './cli.ts';

const IDS = ['Ann', '=SUM(A1)', '<b>&"', '9007199254740993', ...'abcdefghijklmnop'];
const cell = (id) => `"${id.replaceAll('"', '""')}"`;
const RING = IDS.map((id, at) => `${cell(id)},${cell(IDS[(at + 1) % IDS.length])}\n`).join('');
const { run, json, path } = commandLine({
  'ring.csv': `source,target\n${RING}`,
  'bad.txt': '1 2 1\n2 3 heavy\n',
  'kept.csv': 'earlier',
});
const text = (name) => readFileSync(path(name), 'utf8');

test('one digest however it is run, and another for another seed', () => {
  const layout = (...flags) => json(['layout', 'ring.csv', '--iterations', '5', ...flags]);
  const { digest } = layout('--threads', '1');
  // The tests of mst and run take this flag to a GPU too.
  const backend = isDeep ? 'webgpu' : 'cpu';
  expect(layout('--backend', backend)).toMatchObject({ backend, digest, iterations: 5 });
  expect(layout('--seed', '2').digest).not.toBe(digest);
});

test('a ring comes out round, and the JSON file holds the very positions of the digest', () => {
  const result = json(['layout', 'ring.csv', '--out', 'ring.json']);
  expect(result).toMatchObject({ nodes: 20, edges: 20, backend: 'cpu' });
  const { nodes } = JSON.parse(text('ring.json'));
  expect(nodes.map(({ id }) => id)).toEqual(IDS);
  const positions = Float32Array.from(nodes.flatMap(({ x, y }) => [x, y]));
  expect(createHash('sha256').update(positions).digest('hex')).toBe(result.digest);

  const [x0, y0] = ['x', 'y'].map((axis) => nodes.reduce((sum, node) => sum + node[axis] / 20, 0));
  const radii = nodes.map(({ x, y }) => Math.hypot(x - x0, y - y0));
  expect(Math.max(...radii) / Math.min(...radii)).toBeLessThan(1.3);
});

test('CSV keeps ids as text, in 2D and 3D', () => {
  json(['layout', 'ring.csv', '--iterations', '1', '--out', 'flat.csv']);
  json(['layout', 'ring.csv', '--iterations', '1', '--dim', '3', '--out', 'deep.csv']);
  expect(text('flat.csv')).toMatch(/^id,x,y\nAnn(,[-\d.e]+){2}\n'=SUM\(A1\),/);
  expect(text('deep.csv')).toMatch(/^id,x,y,z\nAnn(,[-\d.e]+){3}\n/);
});

test('GEXF reads back as the same graph, and the picture has the size asked for', async () => {
  json(['layout', 'ring.csv', '--out', 'ring.gexf', '--png', 'ring.png', '--png-size', '200']);
  const { sources, targets, nodeId } = await readGraph(path('ring.gexf'));
  expect(Array.from(sources, (node) => nodeId(node))).toEqual(IDS);
  expect(Array.from(targets, (node) => nodeId(node))).toEqual([...IDS.slice(1), IDS[0]]);

  const { width, height, data } = decode(readFileSync(path('ring.png')));
  expect(Math.max(width, height)).toBe(200);
  expect(new Set(data).size).toBeGreaterThan(20);
});

test.each([
  [['bad.txt'], /bad.txt, line 2/],
  [['ring.csv', '--dim', '4'], /--dim/],
  [['ring.csv', '--theta', '-1'], /Theta must be/],
  [['ring.csv', '--png', 'kept.csv'], /the same file/],
])('%j is refused, and the earlier output stays', (args, message) => {
  const { status, stderr } = run(['layout', ...args, '--out', 'kept.csv']);
  expect([status, text('kept.csv')]).toEqual([2, 'earlier']);
  expect(stderr).toMatch(message);
});
