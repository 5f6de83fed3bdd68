/** Borůvka's rounds for a device that is slow to answer: several may be queued for each read-back. */
import { disposeBuffers, pause, type DeviceBuffer, type Engine } from '@isobit/engine';
import { input, kernel, output, u32, u32x2, variants } from '@isobit/ir';
import { compact } from '@isobit/primitives';
import {
  countOnDevice,
  labelBySmallestNode,
  lastOf,
  merge,
  rename,
  type Choices,
  type Components,
} from './components.ts';
import { bandsOf } from './device-graph.ts';
import type { Grow, JoinJob } from './join.ts';

/** The edges of one band that may still join two components, held as a strategy finds best. */
export interface LiveEdges {
  readonly roundsPerBatch: number;
  /** Counts them on the device, in a unit of its own, and keeps the buffer. */
  count(): DeviceBuffer<'u32'>;
  /** Is told that count before each batch. */
  shrinkTo(count: number): void;
  /** Finds each component's cheapest edge, and flags it as chosen. */
  cheapest(components: Components): Choices;
  /** Follows a merge. */
  rename?(renamed: DeviceBuffer<'u32'>): void;
  dispose(): void;
}

export type LoadEdges = (engine: Engine, job: JoinJob) => LiveEdges;

const pairCounts = variants(() =>
  kernel(
    'forestPairCounts',
    { components: input(u32), live: input(u32), counts: output(u32x2) },
    ({ components, live }) => ({ counts: u32x2(lastOf(components), live.at(0)) }),
  ),
);

/** Gives the counts of components and of live edges after the batch. */
function runBatch(
  engine: Engine,
  edges: LiveEdges,
  componentOf: DeviceBuffer<'u32'>,
  countBefore: number,
  signal?: AbortSignal,
): Promise<Uint32Array> {
  let count = countOnDevice(engine, countBefore);
  const held: unknown[] = [count];
  try {
    for (let round = 0; round < edges.roundsPerBatch; round++) {
      const choices = edges.cheapest({ componentOf, count });
      held.push(choices);
      const merged = merge(engine, count, choices);
      held.push(merged);
      rename(engine, componentOf, merged.renamed);
      edges.rename?.(merged.renamed);
      disposeBuffers(count, choices, merged.renamed);
      count = merged.count;
    }
    const { counts } = engine.run(pairCounts(), 1, {
      components: count.buffer,
      live: edges.count(),
    });
    held.push(counts);
    return counts.read({ signal });
  } finally {
    disposeBuffers(held);
  }
}

/** Merges components until no edge of the band joins two, and gives how many are left. */
async function join(engine: Engine, load: LoadEdges, job: JoinJob): Promise<number> {
  const edges = load(engine, job);
  try {
    let { count } = job;
    let [live] = await edges.count().read({ signal: job.signal });
    while (live > 0) {
      await pause(job.signal);
      edges.shrinkTo(live);
      [count, live] = await runBatch(engine, edges, job.componentOf, count, job.signal);
    }
    return count;
  } finally {
    edges.dispose();
  }
}

export function joinInBatches(load: LoadEdges): Grow {
  return async (engine, graph, componentOf, signal) => {
    const chosen = engine.allocate(u32, graph.ends.sources.length);
    try {
      let count = componentOf.length;
      for (const band of bandsOf(graph)) {
        signal?.throwIfAborted();
        if (count > 1)
          count = await join(engine, load, { graph, componentOf, chosen, band, count, signal });
      }
      labelBySmallestNode(engine, componentOf, count);
      const [edges, labels] = await Promise.all(
        engine.scope(() => [
          compact(engine, 'indices', chosen).values.read(0, componentOf.length - count, { signal }),
          componentOf.read({ signal }),
        ]),
      );
      return { edges, labels };
    } finally {
      chosen.dispose();
    }
  };
}
