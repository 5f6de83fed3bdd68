/** A spanning forest and its parts, as graphs to write. */
import { labelAt, pickEdges, reindexed, type Attribute, type NamedGraph } from '@isobit/graph';

/** Each part is named after one of its nodes. */
export function withParts(graph: NamedGraph, name: string, parts: Uint32Array): NamedGraph {
  const part: Attribute = { name, type: 'string', at: (node) => graph.nodeId(parts[node]) };
  return { ...graph, nodeAttributes: [part, ...graph.nodeAttributes] };
}

export function forestOf(graph: NamedGraph, edges: Uint32Array): NamedGraph {
  const edgeAttributes = graph.edgeAttributes.map((attribute) => reindexed(attribute, edges));
  return { ...graph, ...pickEdges(graph, edges), edgeAttributes, symmetry: 'none' };
}

/** Starts with `source,target,weight,edge`. The direction is written only where it differs between edges. */
export function edgeTable(graph: NamedGraph, edges: Uint32Array, names?: Attribute): NamedGraph {
  const forest = forestOf(graph, edges);
  const { sources, targets, weights, edgeAttributes } = forest;
  const ends = Object.entries({ source_name: sources, target_name: targets });
  return {
    ...forest,
    directed: edgeAttributes.some(({ name, builtIn }) => builtIn && name === 'directed')
      ? forest.directed
      : undefined,
    weights: weights ?? new Float64Array(edges.length).fill(1),
    edgeAttributes: [
      { name: 'edge', type: 'integer', at: (row) => edges[row] },
      ...(names ? ends : []).map(([name, nodes]): Attribute => ({
        name,
        type: 'string',
        at: (row) => labelAt(names, nodes[row]) ?? graph.nodeId(nodes[row]),
      })),
      ...edgeAttributes,
    ],
  };
}

/** The file's own positions are columns like any other, after the part. */
export function nodeTable(graph: NamedGraph): NamedGraph {
  return {
    ...graph,
    nodeAttributes: graph.nodeAttributes.map((attribute) => ({ ...attribute, builtIn: false })),
  };
}
