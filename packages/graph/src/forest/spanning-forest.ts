import {
  abortable,
  disposeBuffers,
  type Engine,
  type Operation,
  type WaitOptions,
} from '@isobit/engine';
import type { EdgeList } from '../edge-list.ts';
import { loadForAtomics } from './cheapest-by-atomics.ts';
import { loadForSegments } from './cheapest-by-segments.ts';
import { checkArrays, checkEdges } from './check-edges.ts';
import { pointerJumping, singleNodes } from './components.ts';
import { uploadGraph } from './device-graph.ts';
import { joinInBatches } from './join-in-batches.ts';
import type { Grow } from './join.ts';
import { growBySorting } from './kruskal/by-sorting.ts';
import { markEdges } from './least-key.ts';
import { screenEdges } from './screen-edges.ts';

export interface SpanningForestOptions extends WaitOptions {
  /** Finds the heaviest forest instead of the lightest. */
  readonly maximum?: boolean;
}

export interface SpanningForest {
  /** Indices into the input's edges, ascending. */
  readonly edges: Uint32Array;
  /** For each node, the smallest node of its component. */
  readonly labels: Uint32Array;
  readonly components: number;
  readonly totalWeight: number;
  readonly maximum: boolean;
}

const cheapestEdge: Operation<Grow> = {
  name: 'cheapest edge',
  strategies: [
    { name: 'sorted edges', needs: ['tasks', 'workgroups', 'stores'], run: growBySorting },
    {
      name: 'atomic min',
      needs: ['atomics', 'stores'],
      run: /* @__PURE__ */ joinInBatches(loadForAtomics),
    },
    { name: 'segmented min', needs: [], run: /* @__PURE__ */ joinInBatches(loadForSegments) },
  ],
};

export const forestOperations: readonly Operation[] = [
  screenEdges,
  cheapestEdge,
  markEdges,
  pointerJumping,
];

/**
 * The minimum spanning forest. Direction is ignored. Of edges with equal
 * weights the earlier is preferred, which makes the forest unique.
 */
export async function spanningForest(
  engine: Engine,
  graph: EdgeList,
  { maximum = false, signal }: SpanningForestOptions = {},
): Promise<SpanningForest> {
  checkArrays(graph);
  if (signal !== undefined) await abortable(signal, async () => {});
  const { nodeCount } = graph;
  const buffers = engine.scope(() => ({
    graph: uploadGraph(engine, graph, maximum),
    labels: singleNodes(engine, nodeCount),
  }));
  try {
    if (!(await engine.choose(screenEdges)(engine, graph, buffers.graph, signal)))
      checkEdges(graph);
    const grow = engine.choose(cheapestEdge);
    const { edges, labels } = await grow(engine, buffers.graph, buffers.labels, signal);
    const components = nodeCount - edges.length;
    return { edges, labels, components, totalWeight: totalWeightOf(edges, graph), maximum };
  } finally {
    disposeBuffers(buffers);
  }
}

/** A compensated sum, since weights of very different sizes may cancel. */
function totalWeightOf(edges: Uint32Array, { weights }: EdgeList): number {
  if (!weights) return edges.length;
  let [sum, lost] = [0, 0];
  for (let position = 0; position < edges.length; position++) {
    const weight = weights[edges[position]];
    const next = sum + weight;
    const carried = next - sum;
    lost += sum - (next - carried) + (weight - carried);
    sum = next;
  }
  return Number.isFinite(sum) ? sum + lost : sum;
}
