import type { DeviceBuffer, Engine } from '@isobit/engine';
import { input, u32, uniform, type Handles, type Value } from '@isobit/ir';
import type { EdgeList } from '../edge-list.ts';
import { isUpTo, keyOf, orderParameters, type Band, type WeightLayout } from './edge-order.ts';

export const endParameters = { sources: input(u32), targets: input(u32), componentOf: input(u32) };
export const bandParameters = { ...endParameters, ...orderParameters, pivot: uniform(u32) };

export interface DeviceGraph {
  readonly layout: WeightLayout;
  readonly ends: { readonly sources: DeviceBuffer<'u32'>; readonly targets: DeviceBuffer<'u32'> };
  readonly order: { readonly weights: DeviceBuffer<'u32'>; readonly flip: number };
  /** The last light edge. Absent when the graph is too sparse to gain from two bands. */
  readonly pivot: number | undefined;
}

/** Light edges per node: enough to join most nodes, so that most heavy edges are never looked at again. */
const LIGHT_EDGES_PER_NODE = 1.25;
const SAMPLES = 512;

export function uploadGraph(engine: Engine, graph: EdgeList, maximum: boolean): DeviceGraph {
  const { sources, targets, weights = new Float32Array(0) } = graph;
  const words = new Uint32Array(weights.buffer, weights.byteOffset, weights.byteLength / 4);
  return engine.scope(() => ({
    layout:
      words.length === 0 ? 'none' : weights.BYTES_PER_ELEMENT === 4 ? 'f32' : f64Layout(words),
    ends: { sources: engine.buffer(sources), targets: engine.buffer(targets) },
    order: { weights: engine.buffer(words), flip: maximum ? 0xffffffff : 0 },
    pivot: choosePivot(graph, maximum),
  }));
}

function f64Layout(words: Uint32Array): WeightLayout {
  for (let low = 0; low < words.length; low += 2) if (words[low] !== 0) return 'f64';
  return 'shortF64';
}

/** Any edge would give the same forest. This one is near the wanted rank. */
function choosePivot(
  { nodeCount, sources, weights }: EdgeList,
  maximum: boolean,
): number | undefined {
  const share = (LIGHT_EDGES_PER_NODE * nodeCount) / sources.length;
  if (share > 0.5 || sources.length < SAMPLES) return undefined;
  const sample = Array.from({ length: SAMPLES }, (_, k) =>
    Math.floor((k * sources.length) / SAMPLES),
  );
  if (weights)
    sample.sort((a, b) => (maximum ? weights[b] - weights[a] : weights[a] - weights[b]) || a - b);
  return sample[Math.ceil(share * SAMPLES)];
}

export function bandsOf({ ends, pivot }: DeviceGraph): Band[] {
  if (ends.sources.length === 0) return [];
  return pivot === undefined ? ['all'] : ['light', 'heavy'];
}

/** The components at an edge's two ends. */
export function endsOf(
  { sources, targets, componentOf }: Handles<typeof endParameters>,
  edge: Value<'u32'>,
): [Value<'u32'>, Value<'u32'>] {
  return [componentOf.at(sources.at(edge)).named('a'), componentOf.at(targets.at(edge)).named('b')];
}

/** The same as a band begins. Until the heavy band, each node is still its own component. */
export function endsIn(
  band: Band,
  graph: Handles<typeof endParameters>,
  edge: Value<'u32'>,
): [Value<'u32'>, Value<'u32'>] {
  if (band === 'heavy') return endsOf(graph, edge);
  return [graph.sources.at(edge).named('a'), graph.targets.at(edge).named('b')];
}

/** Whether an edge lies in the band and joins two components, as the band begins. */
export function isLiveIn(
  layout: WeightLayout,
  band: Band,
  graph: Handles<typeof bandParameters>,
  edge: Value<'u32'>,
): Value<'bool'> {
  const [a, b] = endsIn(band, graph, edge);
  if (band !== 'light') return a.ne(b);
  return a.ne(b).and(isUpTo(layout, graph, edge, keyOf(layout, graph, graph.pivot)));
}

export function bandArguments(
  { ends, order, pivot = 0 }: DeviceGraph,
  componentOf: DeviceBuffer<'u32'>,
): DeviceGraph['ends'] &
  DeviceGraph['order'] & { pivot: number; componentOf: DeviceBuffer<'u32'> } {
  return { ...ends, ...order, pivot, componentOf };
}
