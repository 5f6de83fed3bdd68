import { describe, expect, test } from 'vitest';
import { edgesOf, expectRefusal, idsOf, read } from './helpers.ts';

const csv = (...rows) => `${rows.join('\n')}\n`;

describe('an adjacency matrix', () => {
  const names = ['elm', 'fir', 'oak', 'ash', 'yew'];
  const cells = [
    [0, 2.5, 0, 0, 7],
    [2.5, 0, 3, 0, 0],
    [0, 3, 0, 4, 0],
    [0, 0, 4, 0, 0],
    [7, 0, 0, 0, 0],
  ];
  const pairs = ['0>1=2.5', '0>4=7', '1>2=3', '2>3=4'];
  const edges = (ids) =>
    pairs.map((pair) => pair.replace(/^(\d)>(\d)/, (_, a, b) => `${ids[a]}>${ids[b]}`));
  const body = (labels) => cells.map((row, k) => [labels[k], ...row]);
  const labelled = csv(['', ...names], ...body(names));

  test.each(
    Object.entries({
      'an empty corner': labelled,
      'a named corner': `tree${labelled}`,
      'no corner, as R writes': labelled.slice(1).replaceAll(',', ' '),
      'no row names': csv(names, ...cells),
      'no header': csv(...body(names)),
      'rows in another order': csv(['', ...names], ...body(names).toReversed()),
      'blanks and NA for zeros': labelled.replaceAll(',0,0', ',,NA'),
      'a title and decimal commas': `Trees of 2020\n\n${labelled.replaceAll(',', ';').replaceAll('.', ',')}`,
      'an empty column on each side': labelled.replace(/.+/g, ',$&,'),
    }),
  )('with %s', async (_, text) => {
    const graph = await read(text, 'g.csv');
    expect(edgesOf(graph).sort()).toEqual(edges(names).sort());
    expect(graph).toMatchObject({ format: 'matrix', nodeCount: 5, directed: false });
  });

  test('with no names, or numbers for names', async () => {
    expect(edgesOf(await read(csv(...cells), 'g.csv'))).toEqual(edges([1, 2, 3, 4, 5]));
    const numbers = [0, 1, 2, 3, 4];
    for (const text of [csv(['', ...numbers], ...body(numbers)), csv(numbers, ...cells)])
      expect(edgesOf(await read(text, 'g.csv'))).toEqual(edges(numbers));
  });

  test('is directed unless it is symmetric or a triangle', async () => {
    const arcs = await read(',a,b\na,0,1\nb,2,0\n', 'g.csv');
    expect([arcs.directed, ...edgesOf(arcs)]).toEqual([true, 'a>b=1', 'b>a=2']);
    const triangle = await read(',a,b,c\na,0\nb,2,0\nc,9,3,0\n', 'g.csv');
    expect([triangle.directed, ...edgesOf(triangle)]).toEqual([
      undefined,
      'b>a=2',
      'c>a=9',
      'c>b=3',
    ]);
  });

  test('is refused when rows or cells are lost', async () => {
    await expectRefusal(read(labelled.replace(/yew,7.*\n/, ''), 'g.csv'), /expected 5 rows/);
    await expectRefusal(read(labelled.slice(0, -5), 'g.csv'), /line 6: expected 5 values/);
  });

  test('may be wider than the sample is long', async () => {
    const size = 520;
    const rows = Array.from({ length: size }, (_, a) =>
      Array.from({ length: size }, (__, b) => +(b === (a + 1) % size)),
    );
    expect(edgesOf(await read(csv(...rows), 'g.txt')).at(-1)).toBe('520>1=1');
  });
});

test("R's write.csv of a matrix of names has a header", async () => {
  const text = csv('"","V1","V2"', '"1","a","b"', '"2","b","c"', '"3","c","d"');
  expect(edgesOf(await read(text, 'g.csv'))).toEqual(['a>b', 'b>c', 'c>d']);
});

const numberedTriples = csv(...Array.from({ length: 60 }, (_, k) => [k, k % 3, (7 * k + 1) % 60]));

test.each([
  [
    '0 4 2\n4 0 1\n2 1 0\n',
    /may be an adjacency matrix.*--format matrix/,
    { format: 'matrix' },
    '1>2=4',
  ],
  ['0 1 5\n1 0 3\n2 1 0\n', /--format edgelist/, { format: 'edgelist' }, '0>1=5'],
  [
    '0,0,1,0\n1,0,0,0\n0,1,0,1\n',
    /--format matrix/,
    { format: 'matrix', twoMode: true },
    'row:1>column:3=1',
  ],
  [
    ',tea,jam,egg\nann,3,2,1\nbob,2,5,4\n',
    /--format matrix/,
    { format: 'matrix', twoMode: true },
    'ann>tea=3',
  ],
  [
    '7 binds 8\n8 binds 9\n',
    /"binds" may be a relation.*--target 3/,
    { source: 1, target: 3 },
    '7>8',
  ],
  ['a -> b\nc -> d\n', /may be a relation/, { format: 'sif' }, 'a>b'],
  [
    'a,likes,b,2\nb,hates,c,3\nc,likes,d,1\n',
    /may be a relation/,
    { source: 1, target: 3 },
    'a>b=2',
  ],
  [
    '0 0 1 0.5\n1 0 6 0.25\n2 1 2 1.5\n3 2 3 2\n4 3 4 1\n',
    /may number the edges.*--source 2 --target 3 --weight 4/,
    { source: 2, target: 3, weight: 4 },
    '0>1=0.5',
  ],
  [numberedTriples, /may be a relation/, { source: 1, target: 3, weight: false }, '0>1'],
  [
    'ID;Name;Age\n4;Ida;31\n5;Jo;40\n',
    /table of nodes.*--nodes/,
    { source: 1, target: 2 },
    '4>Ida=31',
  ],
  ['id,team\n1,2\n2,2\n3,1\n', /table of nodes/, { format: 'edgelist' }, '1>2'],
  ['name,city\nIda,Oslo\nJo,Oslo\n', /table of nodes/, { source: 1, target: 2 }, 'Ida>Oslo'],
  ['town,lat,lon\nOslo,59.9,10.7\nRome,41.9,12.5\n', /table of nodes/],
  ['Id,Label,Start,End\na,Ida,1,3\nb,Jo,3,4\n', /table of nodes/],
  ['ida 31\njo 40\n', /table of nodes/, { format: 'edgelist' }, 'ida>31'],
  ['0.5 1.5\n2.5 3.1\n4.2 0.1\n', /table of nodes/],
  ['plant,bee\n1,1\n1,2\n2,1\n', /"1" is in both.*--two-mode/, { twoMode: true }, 'plant:1>bee:1'],
  ['plant,bee\n1,1\n1,2\n2,1\n', /--no-two-mode/, { twoMode: false }, '1>1'],
  ['id,label\na,Ida\nb,Jo\n\nsource,target\na,b\n', /second section/],
  ['# nodes\na x\nb y\n# edges\na b\n', /second section/],
  [
    '1 2 1082040961\n2 3 1082155839\n',
    /column 3 seems to hold times.*--no-weight/,
    { weight: false },
    '1>2',
  ],
  ['from,to,wed\na,b,1987\nb,c,2003\n', /"wed" seems to hold years/, { weight: 'wed' }, 'a>b=1987'],
  ['a b 1999\nb c 0\nc d 2004\n', /seems to hold years/, { weight: false }, 'a>b'],
  ['from,to,TWEETID\na,b,17\nb,c,22\n', /seems to hold ids/, { weight: false }, 'a>b'],
  ['from,to,start_time\na,b,17\nb,c,22\n', /seems to hold times/, { weight: 3 }, 'a>b=17'],
  ['h,r,t\n1,0,2\n2,1,3\n', /"r" seems to hold relations/, { weight: false }, '1>2'],
  [
    'ann,likes,bob\ncid,hates,bob\n',
    /--target 3.*--target 2 --no-weight/,
    { format: 'sif' },
    'ann>bob',
  ],
  ['drug,gene\naspirin,PTGS1\naspirin,PTGS2\n', /--header/, { header: true }, 'aspirin>PTGS1'],
  ['name,group\nann,x\nbob,y\ncid,x\n', /table of nodes/],
  [
    '#Row ID\tGene A\tGene B\tSymbol A\tSymbol B\n9\t64\t23\tP\tQ\n',
    /cannot tell which/,
    { source: 4, target: 5, weight: false },
    'P>Q',
  ],
  [',a,b,c\na,#DIV/0!,2,9\nb,2,0,3\nc,9,3,0\n', /as in an adjacency matrix/],
  ['c,b,a,\n9,2,0,a\n3,0,2,b\n0,3,9,c\n', /as in an adjacency matrix/],
  ['Group,Label,Id\n1,Ida,4\n1,Jo,5\n', /table of nodes/],
  ['5 2 3\n2 7 5\n3 5 9\n', /--format matrix/, { format: 'matrix' }, '1>1=5'],
  [
    '4,2,7,1,9\n3,8,1,6,2\n',
    /--format matrix/,
    { format: 'matrix', twoMode: true },
    'row:1>column:1=4',
  ],
  [
    'site,sp1,sp2,sp3\nbog,4,2,7\nfen,3,9,1\n',
    /--format matrix/,
    { format: 'matrix', twoMode: true },
    'bog>sp1=4',
  ],
  [
    'who,e1,e2\nann,1,0\nbob,1,1\ncid,0,1\n',
    /--format matrix/,
    { format: 'matrix', twoMode: true },
    'ann>e1=1',
  ],
  ['from,to,km\na,b,NA\nb,c,\nc,d,1\n', /--skip-missing/, { skipMissing: true }, 'c>d=1'],
  ['a b\nb c 2\nc d 3\n', /expected 3 columns/, { skipMissing: true }, 'b>c=2'],
  ['from to\nr1 a b\nr2 b c\n', /--row-names/, { rowNames: true }, 'a>b'],
  [
    '%%MatrixMarket matrix coordinate real general\n2 3 1\n2 3 5\n',
    /--two-mode/,
    { twoMode: true },
    'row:2>column:3=5',
  ],
])('%#: a doubt is named, and its flag settles it', async (text, message, options?, first?) => {
  await expectRefusal(read(text, 'g.txt'), message);
  if (options) expect(edgesOf(await read(text, 'g.txt', options))[0]).toBe(first);
});

test.each([
  ['1 2 3\n2 3 4\n3 4 5\n', ['1>2=3', '2>3=4', '3>4=5']],
  ['0 1 1\n0 2 1\n1 2 1\n', ['0>1=1', '0>2=1', '1>2=1']],
  ['0 1\n1 0\n', ['0>1', '1>0']],
  ['ann hub 5\nbob hub 3\n', ['ann>hub=5', 'bob>hub=3']],
  ['V1,V2\nann,bob\ncid,dag\n', ['ann>bob', 'cid>dag']],
  ['v1,v2\nv3,v4\n', ['v1>v2', 'v3>v4']],
  ['bait,prey\nann,bob\n', ['ann>bob']],
  ['from,to,paid\na,b,17\n', ['a>b=17']],
  ['from,km,to\na,17,b\n', ['a>b=17']],
  ['id,parent_id\n2,1\n3,2\n', ['1>2', '2>3']],
  ['head,relation,tail\na,is,b\n', ['a>b']],
  ['subject,predicate,object\na,is,b\n', ['a>b']],
  [
    'customer_id,book_id,count\n1,1,4\n2,1,5\n',
    ['customer_id:1>book_id:1=4', 'customer_id:2>book_id:1=5'],
  ],
  ['USERID,FILMID\n1,1\n', ['USERID:1>FILMID:1']],
  ['user_id,friend_id\n1,2\n2,1\n', ['1>2', '2>1']],
  ['% bip unweighted\n% 2 2 1\n1 1\n2 1\n', ['left:1>right:1', 'left:2>right:1']],
  [':START_ID(Cat),:END_ID(Toy)\n1,1\n', ['Cat:1>Toy:1']],
  [':START_ID,built:int,:END_ID,cost:float\n1,1990,2,7\n', ['1>2=7']],
  ['source,target,friends_since,road_id\na,b,1990,12\n', ['a>b']],
  ['#gene1\tgene2\tgene1_db_id\tgene2_db_id\tscore\nA\tB\t9.1\t9.2\t0.5\n', ['A>B=0.5']],
  ['"a" "b" "w"\n"4" 5 7 1\n"9" 7 9 2\n', ['5>7=1', '7>9=2']],
  ['from\tto\n1\tx\ty\n2\ty\tz\n', ['x>y', 'y>z']],
  ['_id,_labels,_start,_end,_type,cost\n7,:A,,,,\n8,:A,,,,\n,,8,7,R,2\n', ['8>7=2']],
])('%j is read as %j', async (text, edges) =>
  expect(edgesOf(await read(text, 'g.txt'))).toEqual(edges),
);

test.each([
  ['g.sif', 'a pp b c\nd\nb pd a\n', 'a b c d', ['a>b', 'a>c', 'b>a']],
  ['g.sif', 'x 1\tbinds to\ty 2\n', 'x 1 y 2', ['x 1>y 2']],
  ['g.sif', 'a,pp,b\nb,pp,c\n', 'a b c', ['a>b', 'b>c']],
  [
    'g',
    '*vertices 4\n1 "a b"\n*ARCS\n1 2 2.5\n*Edgeslist\n3 1 2\n',
    '1 2 3 4',
    ['1>2=2.5', '3>1=1', '3>2=1'],
  ],
  ['g', '*Vertices 3 1\n*Matrix\n0 4\n', '1 2 3', ['1>3=4']],
  [
    'g',
    '// x\nstrict graph "g" { a -- {b; "c d"} [weight=2]\n b -- a [weight=3]; e }',
    'a b c d e',
    ['a>b=3', 'a>c d=2'],
  ],
  [
    'g',
    '{"elements":[{"data":{"id":"a"}},{"data":{"id":"e","source":"a","target":"b","weight":2}},{"data":{"id":"b"}}]}',
    'a b',
    ['a>b=2'],
  ],
])('%s holding %j is read', async (name, text, ids, edges) => {
  const graph = await read(text, name);
  expect([idsOf(graph).join(' '), edgesOf(graph)]).toEqual([ids, edges]);
});

test.each([
  ['g.txt', 'a First\nb Second\n#\na b\n', /TGF/],
  ['g.txt', '# a\nb 1\nc 2\n# b\nc 3\n', /LGL/],
  ['g.txt', 'DL n=2\nformat = edgelist1\ndata:\n1 2\n', /UCINET/],
  ['g.csv', 'nodedef>name VARCHAR\na\n', /GDF/],
  ['g.txt', '<http://e/a> <http://e/p> <http://e/b> .\n', /RDF/],
  ['g.adjlist', '1 2 3\n2 1 3\n3 1 2\n4 1 2\n', /adjacency list/],
  ['g.txt', '#x.py\n# GMT Mon May  4 10:00:00 2020\n# \n1 2 3\n4 5 6\n', /adjacency list/],
  ['g.txt', 'a: b\nb: c\n', /adjacency list/],
  ['g.xml', '<graph xmlns="http://www.cs.rpi.edu/XGMML">\n<att><rdf:RDF/></att></graph>', /XGMML/],
  ['g.csv', 'SUID,shared interaction,name\n1,pp,A (pp) B\n', /Cytoscape's table of edges/],
  ['g.json', '[{"numberVerification":[]}]', /CX/],
])('%s holding %j is refused by name', (name, text, message) =>
  expectRefusal(read(text, name), message),
);
