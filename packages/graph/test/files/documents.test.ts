import { describe, expect, test } from 'vitest';
import { graphFromObject, readGraph } from '../../src/files/index.ts';
import { edgesOf, expectRefusal, idsOf, inChunks, read } from './helpers.ts';
import { documents } from './samples.ts';

describe.each(Object.entries(documents))('%s', (format, text) => {
  test('is recognised and read, with any line ends', async () => {
    for (const lineEnd of ['\n', '\r\n', '\r']) {
      const graph = await read(`\uFEFF\n${text}`.replaceAll('\n', lineEnd), '');
      expect(graph.format).toBe(format);
      expect(idsOf(graph)).toEqual(['a', 'b', 'c', 'd']);
      expect(edgesOf(graph)).toEqual(['a>b=1.5', 'b>c=2']);
    }
  });

  test('takes the weight that is asked for', async () => {
    expect(edgesOf(await read(text, '', { weight: 'km' }))).toEqual(['a>b=7', 'b>c=9']);
    expect(edgesOf(await read(text, '', { weight: false }))).toEqual(['a>b', 'b>c']);
    await expectRefusal(
      read(text, '', { weight: 'miles' }),
      /no edge has the attribute "miles".*"km"/,
    );
  });

  test('is refused wherever it is cut', async () => {
    const start = format === 'gml' ? text.indexOf('graph') : 1;
    for (let end = start; end < text.trimEnd().length; end++) {
      await expectRefusal(read(text.slice(0, end), `g.${format}`), /^g\./);
    }
  });

  test.each([
    ['1.5', '"NaN"', /expected a finite number/],
    [/target(=| |": )"c"/.exec(text)![0], '', /the edge to have a target/],
    [/target(=| |": )"c"/.exec(text)![0], '$&', /"zed", which is not among the nodes/],
    ['"d"', '"a"', /two nodes have the id "a"/],
  ])('names the line when %s becomes %s', async (from, to, message) => {
    const line = text.slice(0, text.indexOf(from)).split('\n').length;
    const isXml = text.startsWith('<');
    let replacement = to === '$&' ? from.replace('"c"', '"zed"') : to;
    if (to === '' && format === 'json') replacement = 'other": 1';
    if (from === '1.5' && isXml) replacement = 'NaN';
    const reading = read(text.replace(from, replacement), 'g');
    await expectRefusal(reading, message);
    await expectRefusal(reading, new RegExp(`^g, line ${line}: `));
  });
});

test.each([
  [documents.gexf.replace('count="2"', 'count="3"'), /line 6: the header declares 3 edges/],
  [documents.graphml.replace('<node id="b"/>', '<hyperedge/>'), /line 8: .*hyperedge/],
  [documents.graphml.replace('</graphml>', '<graph/></graphml>'), /found a second/],
  [
    `<!DOCTYPE gexf [<!ENTITY x "y">]><gexf><graph><node id="&x;"/></graph></gexf>`,
    /undefined entity/,
  ],
  [`<graphml>${'<a>'.repeat(1000)}`, /nest deeper/],
  [`graph [ ${'a [ '.repeat(1000)}`, /nest deeper/],
  [documents.json.replace('"km": 9', '"km": 9,'), /line 5: malformed JSON/],
  [documents.json.replace('"km": 9', '"km": x'), /line 5: malformed JSON/],
  [documents.json.slice(0, -4), /line 5: the JSON is cut short/],
  ['{"nodes": [], "arcs": []}', /"links" or "edges", found the keys "nodes", "arcs"/],
  ['{"nodes": [{}, {}], "links": [{"source": 1, "target": 2}]}', /links\[0\]: .*"2"/],
])('%#: a bad document is refused', (text, message) => expectRefusal(read(text, 'g'), message));

test.each(['gexf', 'gml'] as const)('%s streams across chunks', async (format) => {
  const ids = Array.from({ length: 30_000 }, (_, node) => `é${node}`);
  const text = {
    gexf: `<gexf><graph><nodes>${ids.map((id) => `<node id="${id}" label="some longer text"/>`).join('')}</nodes></graph></gexf>`,
    gml: `graph [\n${ids.map((id) => `node [ id "${id}" label "some\nlonger text" ]\n`).join('')}]`,
  }[format];
  expect(idsOf(await readGraph(inChunks(Buffer.from(text), 1009)))).toEqual(ids);
});

test('JSON ids past 2^53 stay apart, and long weights stay numbers', async () => {
  const [a, b] = ['9007199254740992', '9007199254740993'];
  const text = `{"nodes":[{"id":${a}},{"id":${b},"note":" ${b}\\""}],
    "edges":[{"source":${a},"target":${b},"weight":0.12345678901234566},{"source":${b},"target":${b},"weight":${a}}]}`;
  expect(edgesOf(await read(text, 'g.json'))).toEqual([
    `${a}>${b}=0.12345678901234566`,
    `${b}>${b}=${a}`,
  ]);
});

describe('graphFromObject', () => {
  const [first, second] = [{ id: 'a' }, { id: 'b' }];
  const exported = {
    nodes: [{ key: 'a' }, { key: 'b' }],
    edges: [{ key: 'e', source: 'b', target: 'a', attributes: { weight: 3 } }],
  };

  test.each([
    [
      'positions',
      { nodes: [{ name: 'a' }, { name: 'b' }], links: [{ source: 1, target: 0, value: 3 }] },
      '1>0=3',
    ],
    [
      'names',
      { nodes: [{ name: 'a' }, { name: 'b' }], links: [{ source: 'b', target: 'a' }] },
      'b>a',
    ],
    [
      'positions beside word ids',
      { nodes: [first, second], links: [{ source: 1, target: 0 }] },
      'b>a',
    ],
    ['numeric ids', { nodes: [{ id: 1 }, { id: 0 }], links: [{ source: 0, target: '1' }] }, '0>1'],
    [
      'node objects',
      { nodes: [first, second], links: [{ source: second, target: { id: 'a' } }] },
      'b>a',
    ],
    [
      'tuples',
      { nodes: [{ id: [0, 0] }, { id: [0, 1] }], edges: [{ source: [0, 1], target: [0, 0] }] },
      '[0,1]>[0,0]',
    ],
    ['plain ids', { nodes: ['a', 'b'], edges: [{ from: 'b', to: 'a' }] }, 'b>a'],
    ['no nodes', { links: [{ source: 'b', target: 'a' }] }, 'b>a'],
    ['a graphology export', exported, 'b>a=3'],
    ['a graphology graph', { nodes: () => [], edges: () => [], export: () => exported }, 'b>a=3'],
  ])('%s', (_, object, edge) => {
    const graph = graphFromObject(object);
    expect([graph.nodeCount, ...edgesOf(graph)]).toEqual([2, edge]);
  });

  test('a missing weight is 1, and the notes say so', () => {
    const graph = graphFromObject({
      links: [
        { source: 1, target: 2 },
        { source: 2, target: 3, weight: 0 },
      ],
    });
    expect(edgesOf(graph)).toEqual(['1>2=1', '2>3=0']);
    expect(graph.notes).toContain('1 edge without it got the weight 1');
  });

  test('an error names the item', () => {
    const links = [{ source: 'a', target: 'b', weight: NaN }];
    expect(() => graphFromObject({ nodes: [first, second], links })).toThrow(
      /^links\[0\]: .*"NaN"/,
    );
    expect(() => graphFromObject({ nodes: [first, first], links })).toThrow(
      /^nodes\[1\]: two nodes/,
    );
  });
});
