import { buffersOf, u32, type CollectiveMemory, type Kernel } from '@isobit/ir';
import { DeviceBuffer } from '../buffer.ts';
import { combine, operationFor } from '../collectives/combine-records.ts';
import { FLAGS, watchedCollectives, withBoundsWatched } from '../collectives/emit-bounds.ts';
import { lowerCollectives, NO_INDEX } from '../collectives/lower-collectives.ts';
import type { Plan } from '../runner.ts';
import { invocationsOf, planOver, withBuffers, type Planner } from './launch.ts';

/** Runs the kernel with its emits as atomics or as records, and then combines the records. */
export function planCollectives(
  source: Kernel,
  byAtomics: (memory: CollectiveMemory) => boolean,
  planner: Planner,
): Plan {
  const collectives = buffersOf(source).filter((memory) => memory.access === 'collective');
  if (collectives.length === 0) return planner(source);
  const { kernel, recorded } = lowerCollectives(source, byAtomics);
  const plan = planner(kernel);
  return planOver(undefined, [plan], (runner, launch) => {
    // Choosing puts the strategy in the profile, even where it leaves nothing to run.
    for (const memory of collectives) runner.choose(operationFor(memory));
    const records = recorded.map(({ memory }) => {
      const indices = runner.scratch(u32, invocationsOf(launch, source) * memory.emits);
      if (typeof launch.count !== 'number') runner.fill(indices, NO_INDEX);
      return { indices, values: runner.scratch(memory.type, indices.length) };
    });
    const named = recorded.flatMap(({ indices, values }, k) => [
      [indices, records[k].indices] as const,
      [values, records[k].values] as const,
    ]);
    plan.run(runner, withBuffers(launch, named));
    recorded.forEach(({ memory }, k) =>
      combine(runner, memory, records[k], launch.buffers.get(memory.name)!),
    );
  });
}

/** Has a kernel that may emit past a bound raise a flag, which the engine's next wait reads. */
export function planWatched(source: Kernel, planner: Planner): Plan {
  const watched = watchedCollectives(source);
  if (watched.length === 0) return planner(source);
  const plan = planner(withBoundsWatched(source));
  return planOver(undefined, [plan], (runner, launch) => {
    const { boundFlags } = runner.queue;
    const targets = watched.map(({ name }) => launch.buffers.get(name)!.lease);
    const flags = new DeviceBuffer(boundFlags.of(source), 'u32', targets.length);
    plan.run(runner, withBuffers(launch, [[FLAGS, flags]]));
    boundFlags.note(source, targets);
    runner.queue.onReplay(() => boundFlags.note(source, targets));
  });
}
