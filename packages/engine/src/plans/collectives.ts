import { buffersOf, u32, type CollectiveMemory, type Kernel } from '@isobit/ir';
import { DeviceBuffer } from '../buffer.ts';
import { combine, IN_KERNEL, operationFor } from '../collectives/combine-records.ts';
import {
  BoundFlags,
  FLAGS,
  watchedCollectives,
  withBoundsWatched,
} from '../collectives/emit-bounds.ts';
import { lowerCollectives, NO_INDEX } from '../collectives/lower-collectives.ts';
import type { Plan } from '../runner.ts';
import { chooseStrategy } from '../strategy.ts';
import { invocationsOf, planOver, withBuffers, type Planner } from './launch.ts';
import type { Lowerings, Setting } from './setting.ts';

/** For a user's kernel, whose bounds on its emits are not to be trusted. */
export function planEmits(source: Kernel, setting: Setting, planner: Planner): Plan {
  return planWatched(source, (watched) => planCollectives(watched, setting, planner));
}

export const COLLECTIVES: Lowerings = { collectives: planEmits };

/** Runs the kernel with its emits as atomics or as records, and then combines the records. */
export function planCollectives(
  source: Kernel,
  { info, strategies }: Setting,
  planner: Planner,
): Plan {
  const collectives = buffersOf(source).filter((memory) => memory.access === 'collective');
  if (collectives.length === 0) return planner(source);
  const byAtomics = (memory: CollectiveMemory): boolean => {
    const operation = operationFor(memory);
    return chooseStrategy(operation, info, strategies?.[operation.name]).strategy.run === IN_KERNEL;
  };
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
function planWatched(source: Kernel, planner: Planner): Plan {
  const watched = watchedCollectives(source);
  if (watched.length === 0) return planner(source);
  const plan = planner(withBoundsWatched(source));
  return planOver(undefined, [plan], (runner, launch) => {
    const boundFlags = runner.queue.watcher(BoundFlags);
    const targets = watched.map(({ name }) => launch.buffers.get(name)!.lease);
    const flags = new DeviceBuffer(boundFlags.of(source), 'u32', targets.length);
    plan.run(runner, withBuffers(launch, [[FLAGS, flags]]));
    boundFlags.note(source, targets);
    runner.queue.onReplay(() => boundFlags.note(source, targets));
  });
}
