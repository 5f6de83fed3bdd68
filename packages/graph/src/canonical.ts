/** An order of nodes and edges that does not depend on the order in which a file lists them. */
import type { EdgeList } from './edge-list.ts';

export const countingUpTo = (count: number): Uint32Array =>
  new Uint32Array(count).map((_, index) => index);

export function inverseOf(order: Uint32Array): Uint32Array {
  const places = new Uint32Array(order.length);
  for (let place = 0; place < order.length; place++) places[order[place]] = place;
  return places;
}

/** `table[index]` for each index. */
export function mapped(indices: Uint32Array, table: Uint32Array): Uint32Array {
  const values = new Uint32Array(indices.length);
  for (let k = 0; k < indices.length; k++) values[k] = table[indices[k]];
  return values;
}

export function pickEdges(
  { nodeCount, sources, targets, weights }: EdgeList,
  edges: Uint32Array,
): EdgeList & { weights?: Float64Array } {
  return {
    nodeCount,
    sources: mapped(edges, sources),
    targets: mapped(edges, targets),
    weights: weights && new Float64Array(edges.length).map((_, k) => weights[edges[k]]),
  };
}

function stablySorted(items: Uint32Array, keys: Uint32Array, keyCount: number): Uint32Array {
  const next = new Uint32Array(keyCount + 1);
  for (let item = 0; item < keys.length; item++) next[keys[item] + 1]++;
  for (let key = 0; key < keyCount; key++) next[key + 1] += next[key];
  const sorted = new Uint32Array(items.length);
  for (let k = 0; k < items.length; k++) sorted[next[keys[items[k]]]++] = items[k];
  return sorted;
}

/**
 * Sorts the edges by their lower end, then their higher. `visit` gets the edges of each pair of
 * nodes that has several, and may reorder them.
 */
export function groupByPair(
  { nodeCount, sources, targets }: EdgeList,
  visit: (parallel: Uint32Array) => void,
): Uint32Array {
  const lows = sources.map((source, edge) => Math.min(source, targets[edge]));
  const highs = sources.map((source, edge) => Math.max(source, targets[edge]));
  const byHigh = stablySorted(countingUpTo(sources.length), highs, nodeCount);
  const edges = stablySorted(byHigh, lows, nodeCount);
  for (let first = 0, end = 1; first < edges.length; first = end++) {
    const [low, high] = [lows[edges[first]], highs[edges[first]]];
    while (end < edges.length && highs[edges[end]] === high && lows[edges[end]] === low) end++;
    if (end - first > 1) visit(edges.subarray(first, end));
  }
  return edges;
}

export interface CanonicalGraph {
  readonly edges: EdgeList;
  /** For each of its nodes, that node's number in the original. */
  readonly nodes: Uint32Array;
}

/** Renumbers the nodes by their ids, shorter ones first, and sorts the edges. */
export function canonicalGraph(graph: EdgeList, nodeId: (node: number) => string): CanonicalGraph {
  const { nodeCount, weights } = graph;
  const ids = Array.from({ length: nodeCount }, (_, node) => nodeId(node));
  const nodes = Uint32Array.from(
    [...ids.keys()].sort((a, b) => ids[a].length - ids[b].length || (ids[a] < ids[b] ? -1 : 1)),
  );
  const numbers = inverseOf(nodes);
  const [sources, targets] = [graph.sources, graph.targets].map((ends) => mapped(ends, numbers));
  const renumbered = { nodeCount, sources, targets, weights };
  const order = groupByPair(renumbered, (parallel) =>
    parallel.sort((a, b) => (weights && weights[a] - weights[b]) || sources[a] - sources[b]),
  );
  return { edges: pickEdges(renumbered, order), nodes };
}
