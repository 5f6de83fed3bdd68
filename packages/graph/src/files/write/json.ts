import type { Attribute } from '../attributes/attribute.ts';
import { lines, withOwnNames, type Output } from './output.ts';

/** JSON has no infinities and no NaN, so they are written as text. */
function members(attributes: readonly Attribute[], index: number): string[] {
  return attributes.flatMap(({ name, at }) => {
    const value = at(index);
    if (value === undefined) return [];
    const plain = typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
    return `${JSON.stringify(name)}:${JSON.stringify(plain)}`;
  });
}

/** Node-link data, as d3 and networkx read it. */
export function* json(output: Output): Iterable<string> {
  const { graph, edges, directed, hasParallelEdges } = output;
  const { nodeCount, nodeId, sources, targets } = graph;
  const text = (name: string, at: Attribute['at']): Attribute => ({ name, type: 'string', at });
  const ofNodes = withOwnNames([text('id', nodeId), ...output.axes, ...output.nodeAttributes]);
  const ofEdges = withOwnNames([
    text('source', (edge) => nodeId(sources[edge])),
    text('target', (edge) => nodeId(targets[edge])),
    output.weight,
    ...output.edgeAttributes,
  ]);
  const items = (count: number, item: (k: number) => string[]): Iterable<string> =>
    lines(count, (k) => `{${item(k)}}${k + 1 < count ? ',' : ''}`);
  const ofGraph = members(withOwnNames(graph.graphAttributes), 0);
  yield `{"directed":${directed},"multigraph":${hasParallelEdges},"graph":{${ofGraph}},"nodes":[\n`;
  yield* items(nodeCount, (node) => members(ofNodes, node));
  yield '],"links":[\n';
  yield* items(edges.length, (k) => members(ofEdges, edges[k]));
  yield ']}\n';
}
