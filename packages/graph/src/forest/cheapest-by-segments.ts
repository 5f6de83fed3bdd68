/**
 * With no atomics: each live edge is listed under both of its components, by sorting, and a
 * segmented minimum finds each list's best. The lists shrink with every round.
 */
import { disposeBuffers, partitionPoint, type DeviceBuffer, type Engine } from '@isobit/engine';
import { input, kernel, output, select, u32, u32x4, variants, type Value } from '@isobit/ir';
import { compact, segmentedReduce, sort, type Compacted } from '@isobit/primitives';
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
import { crossEdges } from './least-key.ts';

const flagBand = variants((layout: WeightLayout, band: Band) =>
  kernel('forestFlagBand', { ...bandParameters, isLive: output(u32) }, (graph, edge) => ({
    isLive: u32(isLiveIn(layout, band, graph, edge)),
  })),
);

const flagEdges = variants(() =>
  kernel(
    'forestFlagEdges',
    { ...endParameters, edges: input(u32), isLive: output(u32) },
    ({ edges, ...graph }, position) => {
      const [a, b] = endsOf(graph, edges.at(position));
      return { isLive: u32(a.ne(b)) };
    },
  ),
);

/** A candidate is an edge's key. An end is twice its edge's place in the list, plus one at the target. */
const listEnds = variants((layout: WeightLayout) =>
  kernel(
    'forestListEnds',
    {
      ...endParameters,
      ...orderParameters,
      edges: input(u32),
      owners: output(u32, { slot: 2 }),
      candidates: output(u32x4),
    },
    ({ edges, owners, candidates, ...graph }, position) => {
      const edge = edges.at(position).named('edge');
      endsOf(graph, edge).forEach((owner, end) => owners.set(owner, end));
      candidates.set(u32x4(...keyOf(layout, graph, edge), 0));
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

const offerEnds = variants(() =>
  kernel(
    'forestOfferEnds',
    { ends: input(u32), candidates: input(u32x4), offers: output(u32x4) },
    ({ ends, candidates }, position) => ({ offers: candidates.at(ends.at(position).shr(1)) }),
  ),
);

const takeEdges = variants(() =>
  kernel(
    'forestTakeEdges',
    { winners: input(u32x4), edges: output(u32) },
    ({ winners }, owner) => ({
      edges: winners.at(owner).z,
    }),
  ),
);

const LEAST_CANDIDATE = {
  identity: [NONE, NONE, NONE, NONE],
  combine: (a: Value<'u32x4'>, b: Value<'u32x4'>): Value<'u32x4'> =>
    select(precedes([b.x, b.y, b.z], [a.x, a.y, a.z]), b, a),
};

class SegmentedEdges implements LiveEdges {
  /** A round sorts its edges, so it repays the wait for their number. */
  readonly roundsPerBatch = 1;
  readonly #engine: Engine;
  readonly #job: JoinJob;
  /** The indices of the live edges. */
  #live: Compacted<'u32'> | undefined;
  #length = 0;

  constructor(engine: Engine, job: JoinJob) {
    this.#engine = engine;
    this.#job = job;
  }

  count(): DeviceBuffer<'u32'> {
    const [engine, { graph, band, componentOf }] = [this.#engine, this.#job];
    const earlier = this.#live;
    const edges = earlier?.values.first(this.#length);
    this.#live = engine.scope(() => {
      const { isLive } = edges
        ? engine.run(flagEdges(), edges.length, { ...graph.ends, componentOf, edges })
        : engine.run(
            flagBand(graph.layout, band),
            graph.ends.sources.length,
            bandArguments(graph, componentOf),
          );
      return compact(engine, edges ?? 'indices', isLive);
    });
    disposeBuffers(earlier);
    return this.#live.count;
  }

  shrinkTo(count: number): void {
    this.#length = count;
  }

  cheapest(components: Components): Choices {
    const [engine, { graph, componentOf }] = [this.#engine, this.#job];
    const count = components.count.max;
    return engine.scope(() => {
      const { owners, candidates } = engine.run(listEnds(graph.layout), this.#length, {
        ...graph.ends,
        ...graph.order,
        componentOf,
        edges: this.#live!.values,
      });
      const bits = 32 - Math.clz32(count - 1);
      const { keys, values: ends } = sort(engine, owners, { values: 'indices', bits });
      const { offsets } = engine.run(findOffsets(), count + 1, { owners: keys });
      const { offers } = engine.run(offerEnds(), ends.length, { ends, candidates });
      const winners = segmentedReduce(engine, offers, offsets, { op: LEAST_CANDIDATE });
      const { edges } = engine.run(takeEdges(), count, { winners });
      return crossEdges(engine, this.#job, components, edges);
    });
  }

  dispose(): void {
    disposeBuffers(this.#live);
  }
}

export const loadForSegments: LoadEdges = (...args) => new SegmentedEdges(...args);
