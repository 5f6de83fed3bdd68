/**
 * With no atomics: each edge is listed under both of its components, a segmented minimum finds
 * each list's best, and only those winners are scattered to the components that they have joined.
 */
import { disposeBuffers, partitionPoint, type DeviceBuffer, type Engine } from '@isobit/engine';
import { input, kernel, output, select, u32, u32x4, variants, type Value } from '@isobit/ir';
import { compact, segmentedReduce, sort } from '@isobit/primitives';
import type { Components } from './components.ts';
import {
  bandArguments,
  bandParameters,
  bandReader,
  endParameters,
  endsOf,
  type DeviceGraph,
} from './device-graph.ts';
import {
  keyOf,
  NONE,
  orderParameters,
  precedes,
  type Band,
  type WeightLayout,
} from './edge-order.ts';
import { chooseLeast } from './least-key.ts';
import type { LiveEdges, LoadEdges } from './live-edges.ts';

/** An end is twice its edge's index, plus one at the target. `owners` ascend, and never change. */
interface EndLists {
  readonly ends: DeviceBuffer<'u32'>;
  readonly owners: DeviceBuffer<'u32'>;
  /** Where each owner's ends start. */
  readonly offsets: DeviceBuffer<'u32'>;
}

const flagEdges = variants((layout: WeightLayout, band: Band) =>
  kernel(
    'forestFlagEdges',
    { ...bandParameters, edges: output(u32), isLive: output(u32) },
    (graph, edge) => ({
      edges: edge,
      isLive: u32(bandReader(layout, band, graph)(edge).isLive),
    }),
  ),
);

const listEnds = variants(() =>
  kernel(
    'forestListEnds',
    { ...endParameters, edges: input(u32), ends: output(u32), owners: output(u32) },
    ({ edges, ...graph }, position) => {
      const edge = edges.at(position.shr(1)).named('edge');
      const [a, b] = endsOf(graph, edge);
      return {
        ends: edge.mul(2).add(position.and(1)),
        owners: select(position.and(1).eq(0), a, b),
      };
    },
  ),
);

const findOffsets = variants(() =>
  kernel(
    'forestFindOffsets',
    { owners: input(u32), offsets: output(u32) },
    ({ owners }, owner) => ({
      offsets: partitionPoint(u32(0), owners.length, (position) => owners.at(position).lt(owner)),
    }),
  ),
);

const offerEnds = variants((layout: WeightLayout) =>
  kernel(
    'forestOfferEnds',
    { ...endParameters, ...orderParameters, ends: input(u32), candidates: output(u32x4) },
    ({ ends, ...graph }, position) => {
      const end = ends.at(position).named('end');
      const [a, b] = endsOf(graph, end.shr(1));
      return {
        candidates: select(
          a.eq(b),
          NONE,
          u32x4(...keyOf(layout, graph, end.shr(1)), select(end.and(1).eq(0), a, b)),
        ),
      };
    },
  ),
);

const flagEnds = variants(() =>
  kernel(
    'forestFlagEnds',
    { ...endParameters, ends: input(u32), isLive: output(u32) },
    ({ ends, ...graph }, position) => {
      const [a, b] = endsOf(graph, ends.at(position).shr(1));
      return { isLive: u32(a.ne(b)) };
    },
  ),
);

const LEAST_CANDIDATE = {
  identity: [NONE, NONE, NONE, NONE],
  combine: (a: Value<'u32x4'>, b: Value<'u32x4'>): Value<'u32x4'> =>
    select(precedes([b.x, b.y, b.z], [a.x, a.y, a.z]), b, a),
};

class SegmentedEdges implements LiveEdges {
  readonly #engine: Engine;
  readonly #graph: DeviceGraph;
  readonly #ownerCount: number;
  /** Compacted edges wait here for their count, which the sort needs on the host. */
  #held:
    | { values: DeviceBuffer<'u32'>; count: DeviceBuffer<'u32'>; owners?: DeviceBuffer<'u32'> }
    | undefined;
  #lists: EndLists | undefined;

  constructor(engine: Engine, graph: DeviceGraph, band: Band, { componentOf, count }: Components) {
    this.#engine = engine;
    this.#graph = graph;
    this.#ownerCount = count.max;
    this.#held = engine.scope(() => {
      const { edges, isLive } = engine.run(
        flagEdges(graph.layout, band),
        graph.ends.sources.length,
        bandArguments(graph, componentOf),
      );
      return compact(engine, edges, isLive);
    });
  }

  async tidy({ componentOf }: Components): Promise<void> {
    const [engine, earlier] = [this.#engine, this.#lists];
    const graph = { ...this.#graph.ends, componentOf };
    const held = (this.#held ??= engine.scope(() => {
      const { ends, owners } = earlier!;
      const { isLive } = engine.run(flagEnds(), ends.length, { ...graph, ends });
      return { ...compact(engine, ends, isLive), owners: compact(engine, owners, isLive).values };
    }));
    const [live] = await held.count.read();
    this.#lists = engine.scope(() => {
      const { ends, owners } = held.owners
        ? { ends: held.values.first(live), owners: held.owners.first(live) }
        : this.#group(graph, held.values.first(live));
      return { ends, owners, ...engine.run(findOffsets(), this.#ownerCount + 1, { owners }) };
    });
    disposeBuffers(earlier, held.count, held.owners ? [] : held.values);
    this.#held = undefined;
  }

  cheapest(components: Components): DeviceBuffer<'u32x2'> {
    const [engine, graph, { ends, offsets }] = [this.#engine, this.#graph, this.#lists!];
    return engine.scope(() => {
      const { componentOf } = components;
      const { candidates } = engine.run(offerEnds(graph.layout), ends.length, {
        ...graph.ends,
        ...graph.order,
        componentOf,
        ends,
      });
      const winners = segmentedReduce(engine, candidates, offsets, { op: LEAST_CANDIDATE });
      return chooseLeast(engine, graph, components, winners, winners.length);
    });
  }

  dispose(): void {
    disposeBuffers(this.#held, this.#lists);
  }

  #group(
    graph: DeviceGraph['ends'] & Pick<Components, 'componentOf'>,
    edges: DeviceBuffer<'u32'>,
  ): Omit<EndLists, 'offsets'> {
    const listed = this.#engine.run(listEnds(), 2 * edges.length, { ...graph, edges });
    const { keys, values } = sort(this.#engine, listed.owners, { values: listed.ends });
    return { ends: values, owners: keys };
  }
}

export const loadForSegments: LoadEdges = (...args) => new SegmentedEdges(...args);
