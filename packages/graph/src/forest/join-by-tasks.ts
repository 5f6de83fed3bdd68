/** Borůvka's rounds on the CPU, where a read-back is cheap and a cache miss is not. */
import { disposeBuffers, pause, type DeviceBuffer, type Engine } from '@isobit/engine';
import { countOnDevice, merge, rename } from './components.ts';
import type { Join } from './join.ts';
import { EdgeShares } from './task-shares.ts';

/** Composed from the last, each renaming is looked up in a shorter one, and the nodes only once. */
function applyRenamings(
  engine: Engine,
  componentOf: DeviceBuffer<'u32'>,
  renamings: readonly DeviceBuffer<'u32'>[],
): void {
  [componentOf, ...renamings].reduceRight((later, names) => {
    rename(engine, names, later);
    return names;
  });
}

export const joinByTasks: Join = async (engine, job) => {
  const shares = new EdgeShares(engine, job);
  const renamings: DeviceBuffer<'u32'>[] = [];
  try {
    let { count } = job;
    for (;;) {
      await pause(job.signal);
      const merged = engine.scope(() =>
        merge(engine, countOnDevice(engine, count), shares.cheapest(count, renamings.at(-1))),
      );
      renamings.push(merged.renamed);
      const left = merged.count.buffer;
      const [now] = await left
        .read(count - 1, 1, { signal: job.signal })
        .finally(() => left.dispose());
      if (now === count) break;
      count = now;
    }
    applyRenamings(engine, job.componentOf, renamings.slice(0, -1));
    return count;
  } finally {
    shares.dispose();
    disposeBuffers(renamings);
  }
};
