import { checkOptionNames, InputError } from '@isobit/ir';
import type { NamedGraph } from '../types.ts';
import { edgeCsv, nodeCsv } from './csv.ts';
import { gexf } from './gexf.ts';
import { graphml } from './graphml.ts';
import { json } from './json.ts';
import { outputOf } from './output.ts';

const WRITERS = { gexf, graphml, json, nodes: nodeCsv, edges: edgeCsv };

export interface WriteGraphOptions {
  /** `nodes` and `edges` are the two CSV tables. */
  readonly format: 'gexf' | 'graphml' | 'json' | 'nodes' | 'edges';
  /** Two or three coordinates for each node, which replace any that the file had. */
  readonly positions?: Float32Array;
}

/** The text of a file with the graph and all its attributes, in pieces. */
export function writeGraph(graph: NamedGraph, options: WriteGraphOptions): Iterable<string> {
  checkOptionNames('writeGraph', options, ['format', 'positions']);
  const { format, positions } = options;
  if (!Object.hasOwn(WRITERS, format))
    throw new InputError(`format must be one of ${Object.keys(WRITERS).join(', ')}, not ${format}`);
  if (positions && ![2, 3].some((axes) => positions.length === axes * graph.nodeCount))
    throw new InputError(
      `expected 2 or 3 coordinates for each of ${graph.nodeCount} nodes, but got ${positions.length}`,
    );
  return WRITERS[format](outputOf(graph, positions));
}
