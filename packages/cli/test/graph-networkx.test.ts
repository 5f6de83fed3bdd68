/** What networkx finds in a graph file, it also finds in our results. */
import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readGraph, writeGraph } from '@isobit/graph';
import { describe, expect, test } from 'vitest';
import { condaFile } from '../../../scripts/drivers.ts';
import { sharedData } from '../../../test/shared-data.ts';
import { commandLine } from './cli.ts';

const { json, path } = commandLine();
const python = process.env.ISOBIT_PYTHON ?? condaFile('bin/python');
const script = fileURLToPath(new URL('networkx_graphs.py', import.meta.url));
const hasNetworkx = spawnSync(python, ['-c', 'import networkx']).status === 0;
if (!hasNetworkx)
  process.stderr.write('networkx is absent, so its tests are skipped: run scripts/setup.\n');
const folder = sharedData('graphs');

const networkx = (...args) =>
  execFileSync(python, [script, ...args], { encoding: 'utf8', maxBuffer: 1 << 26 });
const found = (...files) => JSON.parse(networkx('read', ...files));

describe.runIf(hasNetworkx)('networkx', () => {
  test('gets its own files back in every format', async () => {
    networkx('write', path(''));
    const pairs = [];
    for (const from of ['gexf', 'graphml', 'json', 'cyjs']) {
      const graph = await readGraph(path(`towns.${from}`));
      for (const format of ['gexf', 'graphml', 'json']) {
        writeFileSync(path(`${from}.${format}`), [...writeGraph(graph, { format })].join(''));
        // From Cytoscape's JSON, networkx takes the ids as attributes too.
        pairs.push(path(`towns.${from.replace('cyjs', 'json')}`), path(`${from}.${format}`));
      }
    }
    const graphs = found(...pairs);
    for (let pair = 0; pair < pairs.length; pair += 2) {
      expect(graphs[pair].counts).toEqual([4, 3]);
      expect(graphs[pair + 1], pairs[pair + 1]).toMatchObject(graphs[pair]);
    }
  });

  test.runIf(folder)("finds all of Gephi's data beside the new positions", () => {
    const file = join(folder, 'us-airports.gexf');
    json(['layout', file, '--iterations', '1', '--no-multilevel', '--out', 'airports.gexf']);
    const [before, after] = found(file, path('airports.gexf'));
    expect(after.nodes[0].viz.position).not.toEqual(before.nodes[0].viz.position);
    for (const node of Object.values(before.nodes))
      node.viz.position = { x: expect.any(Number), y: expect.any(Number) };
    expect(after).toMatchObject(before);
  });
});
