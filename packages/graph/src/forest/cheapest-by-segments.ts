/**
 * With no atomics: each edge is listed under both of its components, a segmented minimum finds
 * each list's best, and only those winners are scattered to the components that they have joined.
 */
import { disposeBuffers, partitionPoint, type DeviceBuffer, type Engine } from '@isobit/engine';
import { inout, input, kernel, output, select, u32, u32x4, variants, type Value } from '@isobit/ir';
import { compact, gather, segmentedReduce, sort, type Compacted } from '@isobit/primitives';
import type { Choices, Components } from './components.ts';
import { bandArguments, bandParameters, endParameters, endsOf, isLiveIn } from './device-graph.ts';
import {
  keyOf,
  NONE,
  orderParameters,
  precedes,
  type Band,
  type WeightLayout,
} from './edge-order.ts';
import type { LiveEdges, LoadEdges } from './join-in-batches.ts';
import type { JoinJob } from './join.ts';
import { chooseLeast } from './least-key.ts';

/** An end is twice its edge's index, plus one at the target. Its owner is its component as the band began. */
interface EndLists {
  readonly ends: DeviceBuffer<'u32'>;
  /** Where each owner's ends start. */
  readonly offsets: DeviceBuffer<'u32'>;
}

const flagEdges = variants((layout: WeightLayout, band: Band) =>
  kernel('forestFlagEdges', { ...bandParameters, isLive: output(u32) }, (graph, edge) => ({
    isLive: u32(isLiveIn(layout, band, graph, edge)),
  })),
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

const moveOffsets = variants(() =>
  kernel('forestMoveOffsets', { kept: input(u32), offsets: inout(u32) }, ({ kept, offsets }) => {
    const offset = offsets.get().named('offset');
    return { offsets: partitionPoint(u32(0), kept.length, (place) => kept.at(place).lt(offset)) };
  }),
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
  readonly #job: JoinJob;
  /** The indices of the live edges, or later of the live ends, until the host has their count. */
  #live: Compacted<'u32'> | undefined;
  #lists: EndLists | undefined;

  constructor(engine: Engine, job: JoinJob) {
    this.#engine = engine;
    this.#job = job;
  }

  count(): DeviceBuffer<'u32'> {
    const [engine, { graph, band, componentOf }] = [this.#engine, this.#job];
    const ends = this.#lists?.ends;
    this.#live = engine.scope(() => {
      const { isLive } = ends
        ? engine.run(flagEnds(), ends.length, { ...graph.ends, componentOf, ends })
        : engine.run(
            flagEdges(graph.layout, band),
            graph.ends.sources.length,
            bandArguments(graph, componentOf),
          );
      return compact(engine, 'indices', isLive);
    });
    return this.#live.count;
  }

  shrinkTo(count: number): void {
    const [engine, earlier] = [this.#engine, this.#lists];
    const kept = this.#live!.values.first(count);
    this.#lists = engine.scope(() => {
      if (!earlier) return this.#group(kept);
      const { ends, offsets } = earlier;
      engine.run(moveOffsets(), offsets.length, { kept, offsets });
      return { ends: gather(engine, ends, kept), offsets };
    });
    disposeBuffers(earlier?.ends, this.#live);
  }

  cheapest(components: Components): Choices {
    const [engine, { graph, componentOf }] = [this.#engine, this.#job];
    const { ends, offsets } = this.#lists!;
    return engine.scope(() => {
      const { candidates } = engine.run(offerEnds(graph.layout), ends.length, {
        ...graph.ends,
        ...graph.order,
        componentOf,
        ends,
      });
      const winners = segmentedReduce(engine, candidates, offsets, { op: LEAST_CANDIDATE });
      return chooseLeast(engine, this.#job, components, winners, winners.length);
    });
  }

  dispose(): void {
    disposeBuffers(this.#live, this.#lists);
  }

  #group(edges: DeviceBuffer<'u32'>): EndLists {
    const [engine, { graph, componentOf, count }] = [this.#engine, this.#job];
    const listed = engine.run(listEnds(), 2 * edges.length, { ...graph.ends, componentOf, edges });
    const bits = 32 - Math.clz32(count - 1);
    const { keys: owners, values: ends } = sort(engine, listed.owners, {
      values: listed.ends,
      bits,
    });
    return { ends, ...engine.run(findOffsets(), count + 1, { owners }) };
  }
}

export const loadForSegments: LoadEdges = (...args) => new SegmentedEdges(...args);
