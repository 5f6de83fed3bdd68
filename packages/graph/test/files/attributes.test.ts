import { describe, expect, test } from 'vitest';
import { readGraph, writeGraph } from '../../src/files/index.ts';
import { edgesOf, expectRefusal, idsOf, read } from './helpers.ts';

const rowsOf = (attributes, count) =>
  Array.from({ length: count }, (_, index) =>
    Object.fromEntries(attributes.map(({ name, at }) => [name, at(index)])),
  );
const nodesOf = (graph) => rowsOf(graph.nodeAttributes, graph.nodeCount);
const linksOf = (graph) => rowsOf(graph.edgeAttributes, graph.sources.length);
const written = (graph, format, positions?) =>
  [...writeGraph(graph, { format, positions })].join('');

const GEXF = `<gexf xmlns:viz="v"><graph defaultedgetype="undirected">
<attributes class="node"><attribute id="z" title="zip" type="string"/>
<attribute id="p" title="port" type="boolean"><default>false</default></attribute></attributes>
<attributes class="edge"><attribute id="l" title="lanes" type="integer"/></attributes>
<nodes><node id="n1" label="A &amp; &lt;B&gt;"><attvalues><attvalue for="z" value="0150"/><attvalue for="p" value="true"/></attvalues>
<viz:size value="4.5"/><viz:color r="255" g="0" b="16"/><viz:position x="9" y="9"/></node><node id="n2" label="東京"/></nodes>
<edges><edge id="e" source="n2" target="n1" label="ferry" weight="2.5"><attvalues><attvalue for="l" value="3"/></attvalues></edge></edges>
</graph></gexf>`;
const NODES = [
  { label: 'A & <B>', zip: '0150', port: true, size: 4.5, color: '#ff0010', x: 1, y: 0.1 },
  { label: '東京', port: false, x: -3, y: 4 },
];

describe('labels, attributes, looks and direction', () => {
  const positions = Float32Array.of(1, 0.1, -3, 4);

  test.each(['gexf', 'graphml', 'json'])(
    'come back from %s, with the new positions',
    async (format) => {
      const graph = await read(written(await read(GEXF, 'g'), format, positions), 'g');
      expect([graph.format, graph.directed, edgesOf(graph)]).toEqual([
        format,
        false,
        ['n2>n1=2.5'],
      ]);
      expect(nodesOf(graph)).toEqual(
        NODES.map((node) => (format === 'gexf' ? { ...node, z: 0 } : node)),
      );
      expect(linksOf(graph)).toEqual([{ id: 'e', label: 'ferry', weight: 2.5, lanes: 3 }]);
    },
  );

  test('come back from the two tables', async () => {
    const source = await read(GEXF, 'g');
    const [nodes, edges] = ['nodes', 'edges'].map((format) => written(source, format, positions));
    expect(edges).toBe(
      'source,target,weight,id,label,lanes,Type\nn2,n1,2.5,e,ferry,3,Undirected\n',
    );
    const graph = await read(edges, 'g.csv', { nodes: Buffer.from(nodes) });
    expect([graph.directed, nodesOf(graph)]).toEqual([false, NODES.toReversed()]);
  });

  test.each([
    ['a b\nb c\n', false],
    ['a b\nb a\nb c\n', true],
    ['Source,Target,Type\na,b,Directed\n', true],
    ['% asym unweighted\n1 2\n', true],
    ['# Undirected graph: x\n1 2\n2 1\n', false],
    ['digraph { a -> b }', true],
  ])('%j is written as directed: %s', async (text, directed) => {
    expect(JSON.parse(written(await read(text, 'g'), 'json')).directed).toBe(directed);
    expect(written(await read(text, 'g', { directed: !directed }), 'graphml')).toContain(
      directed ? '"undirected"' : '"directed"',
    );
  });

  test.each(['gexf', 'graphml', 'json', 'edges'])(
    'a mixed graph stays mixed in %s',
    async (format) => {
      const graph = await read(
        written(await read('*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n', 'g'), format),
        'g',
      );
      expect(linksOf(graph).map(({ directed = graph.directed }) => directed)).toEqual([
        true,
        false,
      ]);
    },
  );
});

test("a table's other columns keep their values, and a name that is taken gets a number", async () => {
  const graph = await read(
    'from;to;km;weight;source;share;code\na;b;7;1;=web;0,5;007\nb;c;8;2;;NA;12\n',
    'g',
    { weight: 'km' },
  );
  expect(JSON.parse(written(graph, 'json')).links).toEqual([
    {
      source: 'a',
      target: 'b',
      weight: 7,
      km: 7,
      weight_2: 1,
      source_2: '=web',
      share: 0.5,
      code: '007',
    },
    { source: 'b', target: 'c', weight: 8, km: 8, weight_2: 2, code: '12' },
  ]);
  expect(written(graph, 'edges')).toContain(",'=web,");
  expect((await read('from,to,note\na,b,x\n', 'g', { attributes: false })).edgeAttributes).toEqual(
    [],
  );
});

test('edges with no weight can be skipped in a document, with their attributes', async () => {
  const links = [null, 2].map((weight, k) => ({ source: 'a', target: 'b', weight, k }));
  const graph = await read(JSON.stringify({ links }), 'g', { skipMissing: true });
  expect(linksOf(graph)).toEqual([{ weight: 2, k: 1 }]);
});

describe('a node table', () => {
  const joined = (nodes, edges = 'from,to\n1,2\n2,3\n', options = {}) =>
    read(edges, 'g', { nodes: Buffer.from(nodes), ...options });

  test.each([
    'Id,age\n3,1\n1,2\n',
    'People of 2020\n\nage;ID\r\n1;3\r\n2;1\r\n',
    '"person" "age"\n"7" 3 1\n"8" 1 2\n',
    '#person\tage\n3\t1\n1\t2\n',
  ])('%j gives ages by id', async (text) => {
    expect(nodesOf(await joined(text))).toEqual([{ age: 2 }, {}, { age: 1 }]);
  });

  test('adds the nodes that have no edges', async () => {
    const graph = await joined('id,name\n2,Jo\n9,Ida\n');
    expect([idsOf(graph), nodesOf(graph)[3]]).toEqual([['1', '2', '3', '9'], { name: 'Ida' }]);
  });

  test('joins by label, and to one mode of two', async () => {
    const byLabel = await joined('who,age\nJo,4\n', '*Vertices 2\n1 "Ida"\n2 "Jo"\n');
    expect(nodesOf(byLabel)[1]).toEqual({ label: 'Jo', age: 4 });
    const films = await joined('film,title\n1,Up\n', 'user,film\n1,1\n');
    expect(nodesOf(films)).toEqual([{ bipartite: 0 }, { bipartite: 1, title: 'Up' }]);
  });

  test.each([
    ['id,age\n1,5\n1,6\n', /^node table, line 3: a second row has the id "1"/],
    ['id,town\nx,Oslo\n', /no row names a node.*--node-id/],
    ['id,age\n1,5\n', /no column "key"/, { nodeId: 'key' }],
  ])('%j is refused', (text, message, options?) =>
    expectRefusal(joined(text, undefined, options), message),
  );
});

test('a read stops at its signal, even while its source stalls', async () => {
  const stalled = new ReadableStream({ start: (stream) => stream.enqueue(Buffer.from('1 2\n')) });
  await expect(readGraph(stalled, { signal: AbortSignal.timeout(5) })).rejects.toMatchObject({
    name: 'TimeoutError',
  });
});
