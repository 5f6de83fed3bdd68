/** Free stores: made portable where a device lacks them, and given one winner where it has them. */
import {
  buffersOf,
  claimsFor,
  countedEmitsOf,
  lowerStores,
  RECORDS_IN_QUAD,
  u32,
  type Cluster,
  type CountedEmits,
  type DeviceInfo,
  type Kernel,
} from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import { combine } from '../collectives/combine-records.ts';
import type { Launch, Plan } from '../runner.ts';
import { defer } from './defer.ts';
import {
  copyOf,
  invocationsOf,
  planOver,
  runSlice,
  withBuffers,
  withCountGiven,
  type Planner,
} from './launch.ts';
import { runOnCpu } from './on-cpu.ts';
import { readGreatest, startsOf } from './prefix.ts';

export function planClaims(kernel: Kernel, scatters: readonly Cluster[], planner: Planner): Plan {
  const { winners, claiming, storing } = claimsFor(kernel, scatters);
  const [claim, store] = [claiming.kernel, storing].map(planner);
  return planOver('claimed stores', [claim, store], (runner, given) => {
    const marks = winners.map(({ name, target, granule }) => {
      const length = Math.ceil(given.buffers.get(target)!.byteLength / 4 / granule);
      return [name, runner.allocate(u32, length)] as const;
    });
    const launch = withBuffers(given, marks);
    runSlice(runner, claiming, claim, launch);
    store.run(runner, launch);
  });
}

const aliased = (launch: Launch, aliases: ReadonlyMap<string, string>): Launch =>
  withBuffers(
    launch,
    [...aliases].map(([name, original]) => [name, launch.buffers.get(original)!]),
  );

/** `planner` takes kernels with slots and emits. */
export function planPortableStores(source: Kernel, info: DeviceInfo, planner: Planner): Plan {
  const portable = lowerStores(source);
  const { kernel, aliases } = portable;
  const counted = countedEmitsOf(portable);
  const plan = counted ? planCountedEmits(source, counted, info, planner) : planner(kernel);
  const isSlotted = (name: string): boolean =>
    buffersOf(kernel).some((memory) => memory.name === name && 'slot' in memory);
  const snapshots = info.readsOldContents
    ? []
    : [...aliases].filter(([, original]) => isSlotted(original));
  if (aliases.size === 0 && plan.isDirect) return plan;
  return planOver('scattered stores', [plan], (runner, launch) => {
    const copies = snapshots.map(
      ([name, original]) => [name, copyOf(runner, launch.buffers.get(original)!)] as const,
    );
    plan.run(runner, withBuffers(aliased(launch, aliases), copies));
  });
}

function planCountedEmits(
  source: Kernel,
  { counting, collectives, rest }: CountedEmits,
  { limits }: DeviceInfo,
  planner: Planner,
): Plan {
  const [count, finish, ...record] = [
    counting.kernel,
    rest,
    ...collectives.map((each) => each.recording),
  ].map(planner);
  return planOver('counted stores', [count, ...record, finish], (runner, given) => {
    const invocations = invocationsOf(given, source);
    const quads = collectives.map(
      ({ names }) => [names.quads, runner.allocate(u32, invocations)] as const,
    );
    runSlice(runner, counting, count, withBuffers(given, quads));
    const starts = collectives.map(
      ({ names }, k) => [names.starts, startsOf(runner, quads[k][1])] as const,
    );

    defer(runner, withBuffers(given, [...quads, ...starts]), async (ahead, launch) => {
      const wordsOf = (name: string): DeviceBuffer<'u32'> => launch.buffers.get(name)!.as(u32);
      const totals: number[] = [];
      for (const { names, memory, mostQuads } of collectives) {
        const [most, [total]] = await Promise.all([
          readGreatest(ahead, wordsOf(names.quads)),
          wordsOf(names.starts).read(invocations, 1),
        ]);
        const mayHaveWrapped = most * invocations > 0xffffffff;
        const bytes = 4 * RECORDS_IN_QUAD * memory.stride * total;
        if (most > mostQuads || mayHaveWrapped || bytes > limits.bufferBytes) {
          const reason =
            most > mostQuads
              ? `an invocation writes to "${memory.name}" more than ${mostQuads * RECORDS_IN_QUAD} times`
              : `the writes to "${memory.name}" are more than a buffer can list`;
          return runOnCpu(runner, source, launch, reason);
        }
        totals.push(total);
      }
      ahead.scope(() => {
        const records = collectives.map(({ names, memory, recording, aliases }, k) => {
          const indices = ahead.scratch(u32, RECORDS_IN_QUAD * totals[k]);
          const values = ahead.scratch(memory.type, indices.length);
          const own = withBuffers(withCountGiven(ahead, aliased(launch, aliases), recording, 1), [
            [names.indices, indices],
            [names.values, values],
          ]);
          record[k].run(ahead, { ...own, count: totals[k] });
          return { memory, indices, values };
        });
        finish.run(ahead, launch);
        for (const { memory, ...own } of records)
          combine(ahead, memory, own, launch.buffers.get(memory.name)!);
      });
    });
  });
}
