import { checkOptionNames, InputError } from '@isobit/ir';
import type { NamedGraph } from '../types.ts';
import { edgeCsv, nodeCsv } from './csv.ts';
import { gexf } from './gexf.ts';
import { graphml } from './graphml.ts';
import { json } from './json.ts';
import { outputOf } from './output.ts';

const WRITERS = { gexf, graphml, json, nodes: nodeCsv, edges: edgeCsv };

export interface WriteGraphOptions {
  /**
   * - `gexf`: GEXF 1.2, with labels, sizes, colours and positions where Gephi looks for them.
   * - `graphml`: with `x`, `y` and `z` as attributes.
   * - `json`: node-link data for d3 and networkx, with the edges under `links`.
   * - `nodes`: CSV of `id`, the position and the attributes.
   * - `edges`: CSV of `source`, `target`, `weight`, the attributes, and Gephi's `Type` if the
   *   direction is known.
   */
  readonly format: 'gexf' | 'graphml' | 'json' | 'nodes' | 'edges';
  /** Two or three coordinates for each node, which replace any that the file had. */
  readonly positions?: Float32Array;
}

/**
 * The text of a file with the graph and all its attributes, in pieces.
 *
 * - A graph that does not state its direction is written as directed only if two of its nodes have
 *   an edge each way.
 * - The weights that were used are written as `weight`. An attribute whose name is taken gets a
 *   number: `weight_2`.
 * - XML and CSV hold a list or an object as its JSON text.
 * - In CSV, text is quoted where needed, and gets an apostrophe if a spreadsheet would run it as a
 *   formula: `=A1` becomes `'=A1`, while `-5` stays `-5`.
 */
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
