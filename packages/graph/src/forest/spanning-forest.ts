import {
  abortable,
  disposeBuffers,
  type Engine,
  type Operation,
  type WaitOptions,
} from '@isobit/engine';
import { u32 } from '@isobit/ir';
import { compact } from '@isobit/primitives';
import type { EdgeList } from '../edge-list.ts';
import { loadForAtomics } from './cheapest-by-atomics.ts';
import { loadForSegments } from './cheapest-by-segments.ts';
import { checkArrays, checkEdges } from './check-edges.ts';
import { labelBySmallestNode, pointerJumping, singleNodes } from './components.ts';
import { uploadGraph } from './device-graph.ts';
import type { Band } from './edge-order.ts';
import { joinByTasks } from './join-by-tasks.ts';
import { joinInBatches } from './join-in-batches.ts';
import type { Join } from './join.ts';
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

const cheapestEdge: Operation<Join> = {
  name: 'cheapest edge',
  strategies: [
    { name: 'per-task tables', needs: ['tasks', 'workgroups', 'stores'], run: joinByTasks },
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
 * The minimum spanning forest, by Borůvka's algorithm. Direction is ignored. Of edges with equal
 * weights the earlier is preferred, which makes the forest unique.
 */
export async function spanningForest(
  engine: Engine,
  graph: EdgeList,
  { maximum = false, signal }: SpanningForestOptions = {},
): Promise<SpanningForest> {
  checkArrays(graph);
  if (signal !== undefined) await abortable(signal, async () => {});
  const { nodeCount, sources } = graph;
  const buffers = engine.scope(() => ({
    graph: uploadGraph(engine, graph, maximum),
    componentOf: singleNodes(engine, nodeCount),
    chosen: engine.allocate(u32, sources.length),
  }));
  try {
    if (!(await engine.choose(screenEdges)(engine, graph, buffers.graph, signal)))
      checkEdges(graph);
    const { componentOf, chosen } = buffers;
    const bands: Band[] =
      sources.length === 0 ? [] : buffers.graph.pivot === undefined ? ['all'] : ['light', 'heavy'];
    let count = nodeCount;
    for (const band of bands) {
      signal?.throwIfAborted();
      if (count > 1)
        count = await engine.choose(cheapestEdge)(engine, { ...buffers, band, count, signal });
    }
    labelBySmallestNode(engine, componentOf, count);
    const [edges, labels] = await Promise.all(
      engine.scope(() => [
        compact(engine, 'indices', chosen).values.read(0, nodeCount - count, { signal }),
        componentOf.read({ signal }),
      ]),
    );
    return { edges, labels, components: count, totalWeight: totalWeightOf(edges, graph), maximum };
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
