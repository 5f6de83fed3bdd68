/**
 * Kruskal's algorithm, for a few threads. Sorting is shared out and only the joining is not, and
 * both together miss the cache far less than Borůvka's rounds do.
 */
import { disposeBuffers, pause, type DeviceBuffer, type Engine } from '@isobit/engine';
import { input, kernel, output, storage, u32, u32x4, variable, variants } from '@isobit/ir';
import { bandsOf, type DeviceGraph } from '../device-graph.ts';
import type { Band } from '../edge-order.ts';
import type { Grow } from '../join.ts';
import { flagAllEdges, flagLightEdges, flagOutsideEdges, flagWordsOf } from './band.ts';
import { countEdges, deal } from './buckets.ts';
import { eachFlagged } from './flags.ts';
import { TASK } from './ordering.ts';
import { sortRecords } from './sort-records.ts';
import { unite } from './unite.ts';

const listFlagged = variants(() =>
  kernel(
    'forestListFlagged',
    { flags: input(u32), listed: storage(u32), size: output(u32) },
    ({ flags, listed }) => {
      const size = variable(u32(0), 'size');
      eachFlagged(flags, u32(0), flags.length, (edge) => {
        listed.put(size, edge);
        size.set(size.add(1));
      });
      return { size };
    },
    TASK,
  ),
);

const FLAGGERS: Record<
  Band,
  (engine: Engine, graph: DeviceGraph, labels: DeviceBuffer<'u32'>) => DeviceBuffer<'u32'>
> = { all: flagAllEdges, light: flagLightEdges, heavy: flagOutsideEdges };

export const growBySorting: Grow = async (engine, graph, labels, signal) => {
  const chosen = engine.allocate(u32, flagWordsOf(graph));
  const held: unknown[] = [chosen];
  // Memory that has been touched is cheaper than new, so each step takes over the last one's.
  let room = engine.scratch(u32x4, 0);
  const roomFor = (records: number): DeviceBuffer<'u32x4'> => {
    if (records > room.length) {
      room.dispose();
      room = engine.scratch(u32x4, records);
    }
    return room.first(records);
  };
  try {
    for (const band of bandsOf(graph)) {
      await pause(signal);
      const buckets = engine.scope(() =>
        countEdges(engine, graph, FLAGGERS[band](engine, graph, labels)),
      );
      held.push(buckets.flags, buckets.table, buckets.starts);
      const [size] = await buckets.starts.read(buckets.starts.length - 1, 1, { signal });
      const records = roomFor(size);
      deal(engine, buckets, records);
      engine.scope(() => sortRecords(engine, buckets, records));
      unite(engine, records, labels, chosen);
    }
    const listed = roomFor(Math.ceil(Math.min(labels.length, 32 * chosen.length) / 4)).as(u32);
    const { size } = engine.run(listFlagged(), 1, { flags: chosen, listed });
    held.push(size);
    const [[count], names] = await Promise.all([size.read({ signal }), labels.read({ signal })]);
    return { edges: await listed.read(0, count, { signal }), labels: names };
  } finally {
    disposeBuffers(held, room);
  }
};
