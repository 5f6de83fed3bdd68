import { disposeBuffers, type DeviceBuffer, type Engine, type Operation } from '@isobit/engine';
import { u32 } from '@isobit/ir';
import { compact } from '@isobit/primitives';
import type { EdgeList } from '../edge-list.ts';
import { loadForAtomics } from './cheapest-by-atomics.ts';
import { loadForSegments } from './cheapest-by-segments.ts';
import { loadForTasks } from './cheapest-by-tasks.ts';
import { checkEdges } from './check-edges.ts';
import { labelBySmallestNode, merge, singleNodes, type Components } from './components.ts';
import { uploadGraph, type DeviceGraph } from './device-graph.ts';
import type { Band } from './edge-order.ts';
import type { LoadEdges } from './live-edges.ts';

export interface SpanningForestOptions {
  /** Finds the heaviest forest instead of the lightest. */
  readonly maximum?: boolean;
  readonly signal?: AbortSignal;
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

const cheapestEdge: Operation<LoadEdges> = {
  name: 'cheapest edge',
  strategies: [
    { name: 'per-task tables', needs: ['tasks', 'workgroups', 'stores'], run: loadForTasks },
    { name: 'atomic min', needs: ['atomics', 'stores'], run: loadForAtomics },
    { name: 'segmented min', needs: [], run: loadForSegments },
  ],
};

export const forestOperations: readonly Operation[] = [cheapestEdge];

/** The host looks at the count of components only this often. */
const ROUNDS_PER_CHECK = 3;

/**
 * The minimum spanning forest, by Borůvka's algorithm. Direction is ignored. Of edges with equal
 * weights the earlier is preferred, which makes the forest unique.
 */
export async function spanningForest(
  engine: Engine,
  graph: EdgeList,
  { maximum = false, signal }: SpanningForestOptions = {},
): Promise<SpanningForest> {
  checkEdges(graph);
  const { nodeCount, sources } = graph;
  const buffers = engine.scope(() => ({
    graph: uploadGraph(engine, graph, maximum),
    components: singleNodes(engine, nodeCount),
    chosen: engine.allocate(u32, sources.length),
  }));
  try {
    let { components } = buffers;
    const bands: Band[] =
      sources.length === 0 ? [] : buffers.graph.pivot === undefined ? ['all'] : ['light', 'heavy'];
    for (const band of bands) {
      if (components.count.max > 1)
        components = await joinAlong(engine, { ...buffers, components }, band, signal);
    }
    const [edges, labels] = await Promise.all(
      engine.scope(() => [
        compact(engine, 'indices', buffers.chosen).values.read(0, nodeCount - components.count.max),
        labelBySmallestNode(engine, components).read(),
      ]),
    );
    return {
      edges,
      labels,
      components: components.count.max,
      totalWeight: totalWeightOf(edges, graph),
      maximum,
    };
  } finally {
    disposeBuffers(buffers);
  }
}

interface Progress {
  readonly graph: DeviceGraph;
  readonly components: Components;
  readonly chosen: DeviceBuffer<'u32'>;
}

/** Merges components until no edge of the band joins two. The result's `count.max` is their exact number. */
async function joinAlong(
  engine: Engine,
  { graph, components, chosen }: Progress,
  band: Band,
  signal?: AbortSignal,
): Promise<Components> {
  const edges = engine.choose(cheapestEdge)(engine, graph, band, components);
  try {
    for (;;) {
      signal?.throwIfAborted();
      await edges.tidy?.(components);
      for (let round = 0; round < ROUNDS_PER_CHECK; round++) {
        merge(engine, components, edges.cheapest(components), chosen);
      }
      const [now, before] = await components.count.buffer.read();
      components = { ...components, count: { ...components.count, max: now } };
      if (now === before || now === 1) return components;
    }
  } finally {
    edges.dispose();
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
