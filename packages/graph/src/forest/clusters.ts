import type { Engine, WaitOptions } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import type { EdgeList } from '../edge-list.ts';
import { spanningForest, type SpanningForest } from './spanning-forest.ts';

export interface Partition {
  /** For each node, the smallest node of its part. */
  readonly labels: Uint32Array;
  readonly count: number;
}

/** Give a count or a threshold. */
export interface LinkageCut extends WaitOptions {
  /** Cuts the worst edges until there are this many clusters. Components are never joined. */
  readonly count?: number;
  /** Cuts the edges that weigh more than this, or for a maximum forest less. */
  readonly threshold?: number;
}

/** The sets of nodes that edges join, whatever their direction. */
export async function connectedComponents(
  engine: Engine,
  { nodeCount, sources, targets }: EdgeList,
  { signal }: WaitOptions = {},
): Promise<Partition> {
  const { labels, components } = await spanningForest(
    engine,
    { nodeCount, sources, targets },
    { signal },
  );
  return { labels, count: components };
}

/** Single-linkage clusters: what stays connected when a graph's spanning forest is cut. */
export async function singleLinkage(
  engine: Engine,
  graph: EdgeList,
  forest: SpanningForest,
  cut: LinkageCut,
): Promise<Partition> {
  if (forest.labels.length !== graph.nodeCount)
    throw new InputError('the forest belongs to another graph');
  const kept = edgesKept(graph, forest, cut);
  const [sources, targets] = [graph.sources, graph.targets].map((ends) =>
    kept.map((edge) => ends[edge]),
  );
  return connectedComponents(
    engine,
    { nodeCount: graph.nodeCount, sources, targets },
    { signal: cut.signal },
  );
}

function edgesKept(
  { nodeCount, weights }: EdgeList,
  { edges, maximum }: SpanningForest,
  { count, threshold }: LinkageCut,
): Uint32Array {
  const sign = maximum ? -1 : 1;
  const cost = (edge: number): number => sign * (weights?.[edge] ?? 1);
  if (count === undefined && typeof threshold === 'number' && !Number.isNaN(threshold)) {
    return edges.filter((edge) => cost(edge) <= sign * threshold);
  }
  if (threshold === undefined && Number.isInteger(count) && count! >= 1) {
    return edges
      .toSorted((a, b) => cost(a) - cost(b) || a - b)
      .subarray(0, Math.max(nodeCount - count!, 0));
  }
  throw new InputError('a cut takes either a count of at least 1 or a threshold');
}
