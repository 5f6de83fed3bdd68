import { describe, expect, test } from 'vitest';
import { edgesOf, expectRefusal, read } from './helpers.ts';

describe('Matrix Market', () => {
  const file = (kind: string, body: string) => `%%MatrixMarket matrix ${kind}\n% note\n${body}`;

  test.each([
    ['coordinate real general', '3 3 2\n1 2 .5\n3 3 -1.5D+01\n', ['1>2=0.5', '3>3=-15'], 'none'],
    ['COORDINATE Integer SYMMETRIC', '\r 3\t3 1\r\r2 1 0', ['2>1=0'], 'one-triangle'],
    ['coordinate pattern symmetric', '3 3 1\n3 1\n', ['3>1'], 'one-triangle'],
    ['coordinate real skew-symmetric', '3 3 1\n3 1 2\n', ['3>1=2'], 'one-triangle'],
    ['coordinate real general', '3 3 0\n', [], 'none'],
    ['array real general', '3 3\n0\n1\n0\n2\n0\n0\n0\n3\n0\n', ['2>1=1', '1>2=2', '2>3=3'], 'none'],
    [
      'array real symmetric',
      '3 3\n0\n1\n2\n0\n3\n4\n',
      ['2>1=1', '3>1=2', '3>2=3', '3>3=4'],
      'one-triangle',
    ],
    ['array real skew-symmetric', '3 3\n1\n2\n3\n', ['2>1=1', '3>1=2', '3>2=3'], 'one-triangle'],
  ])('%s %j', async (kind, body, edges, symmetry) => {
    const graph = await read(file(kind, body), 'renamed.txt');
    expect(edgesOf(graph)).toEqual(edges);
    expect(graph).toMatchObject({ format: 'mtx', nodeCount: 3, symmetry });
  });

  test('a complex matrix gives its pattern on request', async () => {
    const text = file('coordinate complex hermitian', '2 2 1\n2 1 1 -1\n');
    await expectRefusal(read(text, 'g.mtx'), /line 1: .*--no-weight/);
    expect(edgesOf(await read(text, 'g.mtx', { weight: false }))).toEqual(['2>1']);
  });

  test.each([
    ['3 3 2\n1 2 1\n', /line 4: the header declares 2 entries, but the file has 1/],
    ['3 3 1\n1 2 1\n2 3 1\n', /line 5: more entries/],
    ['3 3 1\n1 2', /line 4: expected an entry as "row column value"/],
    ['3 3 1\n0 2 1\n', /line 4: expected a node number from 1 to 3, found "0"/],
    ['3 3 1\n1 4294967298 1\n', /line 4: expected a node number/],
    ['3 3 1\n1.5 2 1\n', /line 4: expected a node number/],
    ['3 3 1\n1 2 nan\n', /line 4: expected a finite number/],
    ['3 3 1\n1 2 1,5\n', /line 4: .*"1,5"/],
    ['3 4 1\n1 2 1\n', /line 3: expected a square matrix/],
    ['3000000000 3000000000 1\n1 2 1\n', /line 3: .*the limit is/],
    ['3 3 9000000000\n', /line 3: .*the limit is/],
    ['', /ends before the matrix size/],
  ])('%j is refused', (body, message) =>
    expectRefusal(read(file('coordinate real general', body), 'g.mtx'), message),
  );

  test('a file with no banner is refused', () =>
    expectRefusal(read('3 3 1\n1 2 1\n', 'g.mtx'), /line 1: expected a banner/));
});

describe('DIMACS', () => {
  test.each([
    ['c roads\np sp 3 2\nc more\na 1 2 5\n\na 3 1 -1\n', ['1>2=5', '3>1=-1']],
    ['P SP 3 1\r\nA 1 2 5', ['1>2=5']],
    ['p edge 3 1\ne 1 3\n', ['1>3']],
    ['p max 3 1\nn 1 s\nn 3 t\na 1 3 9\n', ['1>3=9']],
    ['p tw 3 2\n1 2\n2 3\n', ['1>2', '2>3']],
  ])('%j', async (text, edges) => {
    const graph = await read(text, '');
    expect(edgesOf(graph)).toEqual(edges);
    expect(graph).toMatchObject({ format: 'dimacs', nodeCount: 3 });
  });

  test.each([
    ['p sp 3 2\na 1 2 5\n', /line 2: the header declares 2 edges, but the file has 1/],
    ['p sp 3 1\na 1 2 5\na 1 3 5\n', /line 3: more edges/],
    ['p sp 3 2\na 1 2 5\na 1 3', /line 3: expected two nodes and a weight/],
    ['p sp 3 1\na 1 3', /line 2: expected two nodes and a weight/],
    ['p sp 3 1\na 1 4 5\n', /line 2: expected a node number/],
    ['a 1 2 5\n', /line 1: expected a problem line/],
    ['p sp 9000000000 1\n', /the limit is/],
  ])('%j is refused', (text, message) => expectRefusal(read(text, 'g.gr'), message));
});

describe('METIS', () => {
  test.each([
    ['% note\n3 1\n3\n\n1\n\n\n', ['1>3', '3>1']],
    ['3 1 1\r2 7\r% note\r1 7\r\r', ['1>2=7', '2>1=7']],
    ['3 1 10\n9 2\n9 1\n9', ['1>2', '2>1']],
    ['3 1 111 2\n5 8 9 2 7\n5 8 9 1 7\n5 8 9\n', ['1>2=7', '2>1=7']],
  ])('%j', async (text, edges) => {
    const graph = await read(text, 'g.graph');
    expect(edgesOf(graph)).toEqual(edges);
    expect(graph).toMatchObject({ nodeCount: 3, symmetry: 'both-directions' });
  });

  test.each(['3 2\n2\n1 3\n2\n', '4 3\n2 3 4\n1\n1\n1\n'])(
    '%j is recognised with no name',
    async (text) => {
      expect((await read(text, '')).format).toBe('metis');
    },
  );

  test.each(['3 3\n1 2\n2 3\n3 1\n', '1 2\n2 3\n', '2 1\n2 1\n1 2\n'])(
    '%j stays an edge list',
    async (text) => {
      expect((await read(text, '')).format).toBe('edgelist');
    },
  );

  test('a hub may have a million neighbours', async () => {
    const leaves = 1_000_000;
    const hub = Array.from({ length: leaves }, (_, leaf) => leaf + 2).join(' ');
    const graph = await read(`${leaves + 1} ${leaves}\n${hub}\n${'1\n'.repeat(leaves)}`, 'g.graph');
    expect([graph.sources.length, graph.targets[leaves - 1]]).toEqual([2 * leaves, leaves]);
  });

  test.each([
    ['3 1\n2\n1\n', /line 3: the header declares 3 nodes/],
    ['2 1\n2\n\n1\n', /line 4: more nodes/],
    ['2 2\n2\n1\n', /line 1: the header declares 2 edges/],
    ['3 1\n\n2\n1\n', /both ends/],
    ['2 1 1\n2 7\n1', /line 3: expected a weight after each neighbour/],
    ['2 1\n1\n0\n', /line 3: expected a node number/],
    ['2 1 7\n', /line 1: expected a METIS header/],
    ['4000000000 1\n', /the limit is/],
  ])('%j is refused', (text, message) => expectRefusal(read(text, 'g.graph'), message));
});
