import type { EdgeList } from '@isobit/graph';

export interface KruskalForest {
  /** Indices of the chosen input edges, ascending. */
  readonly edges: Uint32Array;
  /** For each node, the smallest node of its component. */
  readonly labels: Uint32Array;
  readonly components: number;
  readonly totalWeight: number;
}

/** The oracle for spanning forests. Among equal weights the earlier edge wins, in both orders. */
export function kruskal(graph: EdgeList, { maximum = false } = {}): KruskalForest {
  const { nodeCount, sources, targets, weights } = graph;
  const weightOf = (edge: number): number => weights?.[edge] ?? 1;
  const order = Uint32Array.from(sources.keys()).sort((a, b) => {
    if (weightOf(a) === weightOf(b)) return a - b;
    return weightOf(a) < weightOf(b) === maximum ? 1 : -1;
  });

  const parents = Uint32Array.from({ length: nodeCount }, (_, node) => node);
  function rootOf(node: number): number {
    while (parents[node] !== node) node = parents[node] = parents[parents[node]];
    return node;
  }

  const edges = order.filter((edge) => {
    const [a, b] = [rootOf(sources[edge]), rootOf(targets[edge])];
    parents[Math.max(a, b)] = Math.min(a, b);
    return a !== b;
  });
  const totalWeight = edges.reduce((sum, edge) => sum + weightOf(edge), 0);
  const labels = parents.map((_, node) => rootOf(node));
  return { edges: edges.sort(), labels, components: nodeCount - edges.length, totalWeight };
}
