import { InputError } from '@isobit/ir';
import { parseDecimal } from '@isobit/tables';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readGraph, type GraphFormat } from '../../src/files/index.ts';
import { edgesOf, idsOf, read } from './helpers.ts';
import { documents, lineFormats } from './samples.ts';

const seed = 20_240_611;
const pieces = [
  ...'\n\r\t ,;|"\'#%[]{}<>/:.-e0159aé\0',
  '',
  '\r\n',
  'NaN',
  '99999999999',
  '1e999',
  'sep=;\n',
  'source',
  'weight',
];
const edit = fc.record({ at: fc.nat(), remove: fc.nat(12), insert: fc.constantFrom(...pieces) });

test.each(Object.entries({ ...lineFormats, ...documents }))(
  'a damaged %s file gives a sound graph or an InputError',
  (format, sample) =>
    fc.assert(
      fc.asyncProperty(
        fc.array(edit, { minLength: 1, maxLength: 5 }),
        fc.boolean(),
        async (edits, named) => {
          let text = sample;
          for (const { at, remove, insert } of edits) {
            const start = at % (text.length + 1);
            text = text.slice(0, start) + insert + text.slice(start + remove);
          }
          const options = named ? { format: format as GraphFormat } : {};
          const graph = await readGraph(Buffer.from(text), options).catch((error) => {
            if (!(error instanceof InputError)) throw error;
          });
          if (!graph) return;
          const { sources, targets, weights, nodeCount } = graph;
          expect([targets.length, (weights ?? sources).length]).toEqual([
            sources.length,
            sources.length,
          ]);
          expect([...sources, ...targets].filter((node) => node >= nodeCount)).toEqual([]);
          expect(weights?.every(Number.isFinite)).not.toBe(false);
          if (nodeCount < 100) expect(new Set(idsOf(graph)).size).toBe(nodeCount);
        },
      ),
      { seed, numRuns: 500 },
    ),
);

test('plain numeric rows give what the same rows give with a further column', () => {
  const id = fc.oneof(
    fc.nat(9),
    fc.integer({ min: 16_777_214, max: 16_777_217 }),
    fc.constantFrom('00', '07', '4294967297'),
  );
  const weight = fc.oneof(fc.integer(), fc.double({ min: -1e30, max: 1e30, noNaN: true }));
  const rows = fc.array(fc.tuple(id, id, weight, fc.constantFrom('\n', '\r\n', '\r', ' \n')), {
    minLength: 1,
    maxLength: 30,
  });
  return fc.assert(
    fc.asyncProperty(rows, fc.constantFrom(' ', '\t', ','), async (cells, delimiter) => {
      const [plain, wide] = await Promise.all(
        [[], ['x']].map((more) =>
          read(
            cells.map(([s, t, w, end]) => [s, t, w, ...more].join(delimiter) + end).join(''),
            'g.txt',
            { format: 'edgelist', weight: 3 },
          ),
        ),
      );
      expect(edgesOf(plain)).toEqual(cells.map(([s, t, w]) => `${s}>${t}=${w}`));
      expect([plain.sources, plain.targets]).toEqual([wide.sources, wide.targets]);
    }),
    { seed, numRuns: 200 },
  );
});

test('text ids of any length are the same node exactly when they are the same text', () => {
  const id = fc
    .tuple(
      fc.constantFrom('', '9606.P', 'é'),
      fc.nat(14),
      fc.constantFrom('x', 'y', 'à', 'x7', '7'),
    )
    .map(([prefix, length, end]) => prefix + 'k'.repeat(length) + end);
  const wrapping = fc.constantFrom('$', '$', '$', '"$"', '$ ');
  const row = fc.tuple(id, id, wrapping, fc.constantFrom('\n', '\r\n', '\r', '\n#a b\n'));
  return fc.assert(
    fc.asyncProperty(
      fc.array(row, { minLength: 1, maxLength: 40 }),
      fc.constantFrom(' ', '\t', ',', '|'),
      fc.boolean(),
      async (rows, delimiter, isWeighted) => {
        const line = (cells) => cells.slice(0, isWeighted ? 3 : 2).join(delimiter);
        const header = `${line(['source', 'target', 'weight'])}\n`;
        const body = rows.map(([s, t, wrap, end], k) => line([s, wrap.replace('$', t), k]) + end);
        const graph = await read(header + body.join('') + header + body[0], 'g.txt', {
          delimiter: { ' ': 'space', '\t': 'tab' }[delimiter] ?? delimiter,
          comments: true,
        });
        const edges = rows.map(([s, t], k) => `${s}>${t}${isWeighted ? `=${k}` : ''}`);
        expect(edgesOf(graph)).toEqual([...edges, edges[0]]);
        expect(graph.nodeCount).toBe(new Set(rows.flatMap(([s, t]) => [s, t])).size);
      },
    ),
    { seed, numRuns: 100 },
  );
});

test('ids keep their nodes while their table grows, and a fault keeps its line', async () => {
  const id = (k) => `${k % 2 ? 'n' : 'a-long-name-'}${k % 5000}`;
  const rows = Array.from({ length: 12_000 }, (_, k) => [id(k), id(7 * k + 1)]);
  const text = rows.map((ends) => `${ends.join(' ')}\n`).join('');
  const graph = await read(text, 'g.txt');
  expect([graph.nodeCount, edgesOf(graph)]).toEqual([5000, rows.map((ends) => ends.join('>'))]);
  await expect(read(`${text}n1 n\x7f\n${text}`, 'g.txt')).rejects.toThrow(/line 12001: the id/);
});

const parse = (text: string) => parseDecimal(Buffer.from(`9${text}9`), 1, text.length + 1);

test('weights are rounded as Number rounds them', () => {
  const digits = (length: number) => fc.bigInt(0n, 10n ** BigInt(length)).map(String);
  const written = fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
    fc.tuple(digits(8), digits(18)).map((parts) => parts.join('.')),
    fc.tuple(digits(24), fc.integer({ min: -25, max: 25 })).map((parts) => `-${parts.join('e')}`),
    // Exactly halfway between two doubles, and just to either side.
    fc
      .tuple(fc.bigInt(1n << 52n, (1n << 53n) - 1n), fc.constantFrom('5', '50000001', '49999999'))
      .map((parts) => parts.join('.')),
  );
  fc.assert(
    fc.property(written, (text) => Object.is(parse(text), Number(text))),
    { seed, numRuns: 30_000 },
  );
});

test.each([
  '',
  '-',
  '.',
  '1e',
  '1e+',
  'e5',
  '1.2.3',
  '1 2',
  '--1',
  '0x1',
  'Infinity',
  '1e400',
  '1_0',
])('%j is not a weight', (text) => expect(parse(text)).toBeNaN());
