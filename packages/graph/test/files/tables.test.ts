import { describe, expect, test } from 'vitest';
import { csvField } from '@isobit/tables';
import { readGraph, type ReadGraphOptions } from '../../src/files/index.ts';
import { edgesOf, expectRefusal, idsOf, inChunks, read } from './helpers.ts';

describe.each([
  ['words', ['ann', 'bob', 'cy']],
  ['numbers', ['10', '7', '9007199254740993']],
])('a table whose ids are %s', (_, [a, b, c]) => {
  const cells = [
    [a, b, '1.5'],
    [b, c, '-2'],
    [c, a, '0'],
  ];
  const rows = (join: (row: string[], index: number) => string) =>
    `${cells.map(join).join('\n')}\n`;
  const csv = rows((row) => row.join(','));
  const spaced = rows((row) => row.join(' '));
  const header = 'source,target,weight\n';
  const quoted = (text: string) => text.replace(/[^,\n ]+/g, '"$&"');

  test.each(
    Object.entries({
      'no header': csv,
      header: header + csv,
      'upper-case header in another order': `WEIGHT,Target,Source\n${rows((row) => row.toReversed().join())}`,
      'unusual names': `buyer,seller,km\n${csv}`,
      'names with a stem': `line,stop_1,stop_2,Distance (km)\n${rows((row) => `red,${row}`)}`,
      'a source that is not the source': `source,from,to,cost\n${rows((row) => `web,${row}`)}`,
      'Gephi export': `Source,Target,Type,Id,Label,timeset,Weight\n${rows(([s, t, w], i) => `${s},${t},Directed,${i},,,${w}`)}`,
      'pandas index': `,u,v,w\n${rows((row, index) => `${index},${row}`)}`,
      'pandas without names': `,0,1,2\n${rows((row, index) => `${index},${row}`)}`,
      'header in a comment': `# weight, source, target\n${rows(([s, t, w]) => `${w},${s},${t}`)}`,
      'repeated header': header + csv.replace('\n', `\n${header}`),
      'semicolons and decimal commas': (header + csv).replaceAll(',', ';').replace('.', ','),
      'the same with no header': csv.replaceAll(',', ';').replace('.', ','),
      'quoted decimal comma': csv.replace('1.5', '"1,5"'),
      'sep line': `sep=|\n${csv.replaceAll(',', '|')}`,
      'byte-order mark and CRLF': `\uFEFF${(header + csv).replaceAll('\n', '\r\n')}`,
      CR: csv.replaceAll('\n', '\r'),
      'no last line end': csv.trim(),
      'comments and empty rows': `# say "hi, there\n\n${header},,\n${csv.replace('\n', '\n% note\n \n')},,\n`,
      'title row': `Road network 2024\n${header}${csv}`,
      'padded title rows': `Roads,,\n"Exported, by me",2024,\n,,\n${header}${csv}`,
      'title and no header': `Road network\n${csv}`,
      'title above unusual names': `Roads\nbuyer,seller,km\n${csv}`,
      'trailing empty columns': (header + csv).replaceAll('\n', ',,\n'),
      'trailing empty columns and no header': csv.replaceAll('\n', ',,\n'),
      'empty first column': rows((row) => `,${row}`),
      'notes left off some rows': `source,target,weight,note\n${csv.replace('\n', ',"two\nlines; ""ok"""\n')}`,
      'every field quoted': quoted(header + csv),
      'spaces around fields': (header + csv).replaceAll(',', ' , '),
      'a fourth column': rows((row) => `${row},1289241912`),
      tabs: csv.replaceAll(',', '\t'),
      spaces: spaced,
      'spaces with a header and a title': `My little road map\nfrom to length\n${spaced}`,
      'spaces with a title': `A map of the roads\n${spaced}`,
      'spaces with quotes': quoted(spaced),
      'spaces with decimal commas': spaced.replace('.', ','),
      'aligned columns': rows((row, index) => `  ${row.join(['\t\t', ' \t', '   '][index])} `),
      'trailing comments': spaced.replace('\n', ' # a, b; c\n'),
      'a commented-out edge': spaced.replace('\n', `\n#${a} ${c} 4\n`),
      networkx: rows(
        ([s, t, w]) => `${s} ${t} {'kind': "it's, {x}", 'weight': ${w}, 'at': (1, 2)}`,
      ),
      'networkx with numpy and commas': rows(
        ([s, t, w]) => `${s},${t},{'weight': np.float64(${w}), 'k': 1}`,
      ),
    }),
  )('%s', async (_name, text) => {
    for (const name of ['g.csv', 'g.txt', '']) {
      expect(edgesOf(await read(text, name)), name).toEqual([
        `${a}>${b}=1.5`,
        `${b}>${c}=-2`,
        `${c}>${a}=0`,
      ]);
    }
  });
});

test.each<[string, string[], ReadGraphOptions?]>([
  ['a b\nc d\n', ['a>b', 'c>d']],
  ['p q 1 2\nq r 3 4\n', ['p>q=1', 'q>r=3']],
  ['u v\nx y\n', ['u>v', 'x>y']],
  ['node1,node2\nnode3,node4\n', ['node1>node2', 'node3>node4']],
  ['node1,node2\nann,bob\n', ['ann>bob']],
  ['Source,Target\nann,bob\n', ['ann>bob']],
  ['actor,movie\nann,Up\n', ['ann>Up']],
  ['left,right\n1,2\n', ['1>2']],
  ['start,end\nstart,mid\nmid,end\n', ['start>end', 'start>mid', 'mid>end']],
  ['source target 5\nsource a 2\n', ['source>target=5', 'source>a=2']],
  ['a,b,weight\na,b,2\n', ['a>b=2']],
  ['0,1,2\nann,bob,3\n', ['ann>bob=3']],
  ['0,1,2\n1,2,3\n', ['0>1=2', '1>2=3']],
  ['source,target\n', []],
  ['source,target,timestamp\n1,2,1289241912\n', ['1>2']],
  ['# src dst time\n1 2 1289241912\n', ['1>2']],
  ['# from a to\n1 2 3\n', ['1>2=3']],
  [
    'New York\tSão Paulo\t7\nOslo\tLos Angeles\t8\n',
    ['New York>São Paulo=7', 'Oslo>Los Angeles=8'],
  ],
  ['New York,Las Vegas\nSan José,New York\n', ['New York>Las Vegas', 'San José>New York']],
  ['Doe, J;Roe, K;1,5\nRoe, K;Poe, E;2\n', ['Doe, J>Roe, K=1.5', 'Roe, K>Poe, E=2']],
  ['a,b,1,x;y\nb,c,2,x;z\n', ['a>b=1', 'b>c=2']],
  ['"7","8"\n7,"08"\n"8",7\n', ['7>8', '7>08', '8>7']],
  ['5" disk,b,1\n"b",c,2\n', ['5" disk>b=1', 'b>c=2']],
  ["a b {}\nb c {'weight': 3}\n", ['a>b=1', 'b>c=3']],
  ['a b {}\n', ['a>b']],
  ['1 2\t5\n2 3\t6\n', ['1>2=5', '2>3=6']],
  ['1 2 1.234\n', ['1>2=1.234']],
  ['a;b;1,234\nb;c;0,5\n', ['a>b=1.234', 'b>c=0.5']],
  ['a;b;1.234,5\nb;c;1 000\nc;a;−2\n', ['a>b=1234.5', 'b>c=1000', 'c>a=-2']],
  ['a,b,"1,234.5"\nb,c,"1,234,567"\n', ['a>b=1234.5', 'b>c=1234567']],
  ['a;b;1.234\n', ['a>b=1234'], { decimal: 'comma' }],
  ['a,b,"1,234"\n', ['a>b=1234'], { decimal: 'point' }],
  ['x,y,p,q\n1,2,3,4\n', ['2>1=4'], { source: 'Y', target: 'x', weight: 'q' }],
  ['1,2,3,4\n', ['3>1=2'], { source: 3, target: '1' }],
  ['a,b,friend\n', ['a>b'], { weight: false }],
  ['ann,bob\nbob,cy\n', ['bob>cy'], { header: true }],
  ['source,target\na,b\n', ['source>target', 'a>b'], { header: false }],
  ['2 1\n1 2 5\n', ['1>2=5'], { header: true }],
  ['a:b:2\n', ['a>b=2'], { delimiter: ':' }],
  ['#a,#b\n#b,c\n', ['#a>#b', '#b>c'], { comments: false }],
  ['from,to\n#a,b\nb,c\n', ['b>c'], { comments: true }],
  ['from,to\n"#a",b\n', ['#a>b']],
])('%j gives %j', async (text, edges, options) => {
  expect(edgesOf(await read(text, 'g.txt', options))).toEqual(edges);
});

const ring = (count: number, id: (node: number) => string, delimiter: string) =>
  Array.from(
    { length: count },
    (_, node) => `${id(node)}${delimiter}${id((node + 1) % count)}\n`,
  ).join('');

test.each<[string, RegExp, ReadGraphOptions?]>([
  ['1 2 3\n2 3 4\n3 4', /^g.txt, line 3: expected 3 columns.*cut short/],
  ['1 2\n2 3\n3', /line 3: expected 2 columns/],
  ['1,2,3,99\n2,3,4,99\n3,4,5', /line 3: expected 4 columns/],
  ['from,to,weight,time\n1,2,3,99\n3,4,5', /line 3: .*cut short/],
  ['1 2\n2 3 4\n3 4\n', /line 2: expected 2 columns/],
  ['a,b\nb,c,2\nc,d,3\n', /line 1: expected 3 columns/],
  ['from,to,weight\na,b,1,5\n', /line 2: expected 3 columns/],
  ['a,b,1,5\nb,c,2,5\nc,d,3\n', /line 3: expected 4 columns/],
  ['New York Boston 3\nOslo Bergen 4\nRome Pisa 5\n', /line 1: expected 3 columns/],
  ['a,b,NaN\nc,d,2\n', /line 1: expected a finite number.*"NaN"/],
  ['a,b,\nc,d,2\ne,f,3\n', /line 1: .*found nothing/],
  ['a,b,12kg\nc,d,2\n', /line 1: .*"12kg"/],
  ['a,b,heavy\nb,d,2\n', /line 1: .*"heavy"/],
  ['1 2 3\r\n\r\n2 3 1e999\r\n', /line 3: .*"1e999"/],
  ['1 2 0x10\n', /line 1: .*"0x10"/],
  ['from,to,w,note\r\n"a",b,1,"x\r\ny"\r\nb,c,?,z\r\n', /line 4: .*"\?"/],
  ['a,b,friend\nb,c,foe\n', /--no-weight/],
  ['from,to,weight\na,b,1\nTotal,,1\n', /line 3: expected both a source and a target/],
  ['a,b,1\n"b,c,2\nc,d,3\n', /line 2: a quote is never closed/],
  ['from,to,note\na,b,"x\nb,c,y\nc,d,"z\n', /line 2: expected a quoted field to end/],
  ['a;b;1,234\n', /line 1: .*--decimal/],
  ['a;b;1.234\nb;c;12\n', /line 1: .*--decimal/],
  ['a;b;0,5\nb;c;2.5\n', /line 2: .*different decimal marks/],
  ['a;b;2.5\n', /decimal comma/, { decimal: 'comma' }],
  ['Road network 2024\n1 2 3\n2 3 4\n', /line 1: .*--header.*--no-header/],
  [`10 10\n${ring(10, String, ' ')}`, /line 1: .*counts of nodes and edges/],
  [`mentor,pupil\n${ring(10, (node) => `p${node}`, ',')}`, /line 1: .*names of the columns/],
  ['from,to,cost,distance\na,b,1,2\n', /"cost", "distance".*--weight/],
  ['from,to,weight,weight\na,b,1,2\n', /--weight/],
  ['p,q,r,weight\na,b,c,1\n', /--source and --target/],
  ['source,weight\na,1\n', /--source and --target/],
  ['from,to\na,b\n', /--weight: there is no column "km".*"from", "to"/, { weight: 'km' }],
  ['1 2\n', /different columns/, { source: 1, target: 1 }],
  ['from,to\n#news,ann\n', /line 2: .*--no-comments/],
  ['ann #a\n#a bob\n', /line 2: .*--no-comments/],
  ['#a ann\n#b bob\n', /--no-comments/],
  ['# Nodes: 3 Edges: 3\n1\t2\n2\t3\n', /line 1: the header declares 3 edges, but the file has 2/],
  [`# Nodes: 9 Edges: 8\n${ring(9, String, '\t')}`, /declares 8 edges, but the file has 9/],
  ["a b {'weight': 3}\nb c {'weight': 4", /line 2: expected attributes/],
  ['1 2\n\uFEFF2 3\n2 1\n3 1\n', /line 2: .*invisible/],
  ['V1 V2\n1 5 7\n2 7 9\n', /line 1: .*--row-names/],
  ['from to\nr1 a b\nr2 b c\n', /line 2: expected 2 columns.*--row-names/],
  [`My graph\n${ring(10, (node) => `p${node}`, ' ')}`, /line 1: .*a title/],
  ['from,to,km\na,b,NA\nb,c,NA\nc,d,1\n', /line 2: .*"NA"/],
  ['just\nwords\n', /expected a source and a target/],
  ['a b\n', /--delimiter must be/, { delimiter: 'ab' }],
])('%j is refused', (text, message, options) =>
  expectRefusal(read(text, 'g.txt', options), message),
);

test('ids come back as written, small numbers first and in order', async () => {
  const ids = [
    '7',
    '007',
    '-5',
    '0',
    '16777216',
    '4294967303',
    '9007199254740993',
    '9007199254740992',
    '__proto__',
    '東京',
  ];
  const graph = await read(
    ring(ids.length, (node) => ids[node], ' '),
    'g.txt',
  );
  expect(idsOf(graph)).toEqual(['0', '7', ...ids.filter((id) => id.length > 1)]);
  expect(graph.notes.join()).toMatch(/"7" and "007" are different nodes/);
  expect(() => graph.nodeId(ids.length)).toThrow(/no node 10/);
});

test('quotes do not change which node an id is', async () => {
  const graph = await read('from,to\n7,ann\n"7","ann"\n"a,b","7"\n"ann",7\n', 'g.csv');
  expect(idsOf(graph)).toEqual(['7', 'ann', 'a,b']);
});

test('many text ids keep their identity', async () => {
  const id = (node: number) => (node % 3 === 0 ? String(node) : `n${node}`);
  const graph = await read(ring(20_000, id, ' ').repeat(2), 'g.txt');
  expect(graph.nodeCount).toBe(20_000);
  expect(`${edgesOf(graph).join('\n')}\n`).toBe(ring(20_000, id, '>').repeat(2));
});

test('the notes say what was used and skipped', async () => {
  const graph = await read('Flights\norigin;destination;airline;count\nA;B;x;0,5\n', 'g.txt');
  expect(graph.format).toBe('csv');
  expect(graph.notes).toEqual([
    'source: "origin", target: "destination", weight: "count"',
    'read the weights with decimal commas',
    'skipped line 1 as a title: "Flights"',
  ]);
});

test('rows and quoted line ends may straddle chunks, far past the sampled start', async () => {
  const count = 30_000;
  const note = (row: number) => (row > 27_000 ? `"é\r\n${row}"` : 'x'.repeat(30));
  const rows = Array.from(
    { length: count },
    (_, row) => `n${row},${row * 977},${row}.5,${note(row)}\r\n`,
  );
  const text = `from,to,weight,note\r\n${rows.join('')}`;
  const graph = await readGraph(inChunks(Buffer.from(text), 1009));
  expect(edgesOf(graph)).toEqual(rows.map((_, row) => `n${row}>${row * 977}=${row}.5`));
  const lastLine = text.split('\n').length;
  await expectRefusal(
    readGraph(inChunks(Buffer.from(`${text}a,b,c,d`), 1009)),
    new RegExp(`line ${lastLine}:`),
  );
});

describe('csvField', () => {
  test.each([
    ['=1+1', "'=1+1"],
    ['@SUM(A1)', "'@SUM(A1)"],
    ['-5+cmd', "'-5+cmd"],
    ['+x', "'+x"],
    [' =A1', "' =A1"],
    ['\t1', `"'\t1"`],
    ['=A("x",1)', `"'=A(""x"",1)"`],
    ['a;=1', '"a;=1"'],
    ['-5', '-5'],
    ['-1.5e-3', '-1.5e-3'],
    ['007', '007'],
    ['a-b', 'a-b'],
  ])('%j is written as %j', (text, field) => expect(csvField(text)).toBe(field));

  test('awkward ids survive being written and read', async () => {
    const ids = ['a,b', 'say "hi"', ' padded ', '#tag', 'two\nlines', '-5'];
    const text = `source,target\n${ring(ids.length, (node) => csvField(ids[node]), ',')}`;
    expect(idsOf(await read(text, 'g.csv'))).toEqual(ids);
  });
});
