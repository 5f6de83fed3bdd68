import { createReadStream, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sharedData } from '../../../../test/shared-data.ts';
import { readGraph } from '../../src/files/index.ts';
import { kruskal } from '../../../../conformance/src/oracles/kruskal.ts';

const folder = sharedData('graphs');
const expected = folder ? JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8')) : {};
const names = folder
  ? readdirSync(folder).filter((name) => !/^(README|expected)\./.test(name))
  : [];

describe.skipIf(!folder)('real graph files', () => {
  test('the folder holds the files that have answers', () => {
    expect(names.toSorted()).toEqual(Object.keys(expected).toSorted());
  });

  test.each(names)('%s has the expected counts and forests', async (name) => {
    const graph = await readGraph(join(folder!, name));
    const { minWeight, maxWeight, ...counts } = expected[name];
    const minimum = kruskal(graph);
    expect({
      nodes: graph.nodeCount,
      edges: graph.sources.length,
      components: minimum.components,
      treeEdges: minimum.edges.length,
    }).toEqual(counts);
    expect(Math.abs(minimum.totalWeight / minWeight - 1)).toBeLessThan(1e-12);
    const maximum = kruskal(graph, { maximum: true });
    expect(Math.abs(maximum.totalWeight / maxWeight - 1)).toBeLessThan(1e-12);

    const unnamed = await readGraph(createReadStream(join(folder!, name)));
    expect(unnamed.format, 'the format found by content alone').toBe(graph.format);
    expect(kruskal(unnamed).totalWeight).toBe(minimum.totalWeight);
  });
});
