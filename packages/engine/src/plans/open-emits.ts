import {
  commutes,
  openEmitsOf,
  u32,
  withEmitsAsAtomics,
  type CollectiveMemory,
  type Kernel,
} from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import { combine } from '../collectives/combine-records.ts';
import type { Plan, Runner } from '../runner.ts';
import { defer } from './defer.ts';
import { invocationsOf, planOver, runSlice, withBuffers, type Planner } from './launch.ts';
import { readGreatest, startsOf } from './prefix.ts';

type Words = DeviceBuffer<'u32'>;

/** Takes out the emits to a collective that has no bound on them. `planner` takes any kernel. */
export function planOpenEmits(source: Kernel, memory: CollectiveMemory, planner: Planner): Plan {
  if (commutes(memory)) return planner(withEmitsAsAtomics(source, memory));
  const { names, counting, recording } = openEmitsOf(source, memory);
  const [count, record] = [counting.kernel, recording].map(planner);
  return planOver('counted stores', [count, record], (runner, given) => {
    if (invocationsOf(given, source) === 0) return;
    const counts = runner.allocate(u32, invocationsOf(given, source));
    const counted = withBuffers(given, [[names.counts, counts]]);
    runSlice(runner, counting, count, counted);
    const starts = startsOf(runner, counts);

    defer(runner, withBuffers(counted, [[names.starts, starts]]), async (ahead, launch) => {
      const wordsOf = (name: string): Words => launch.buffers.get(name)!.as(u32);
      const total = await totalOf(ahead, wordsOf(names.counts), wordsOf(names.starts));
      ahead.scope(() => {
        const [indices, values] = [ahead.scratch(u32, total), ahead.scratch(memory.type, total)];
        const own = withBuffers(launch, [
          [names.indices, indices],
          [names.values, values],
        ]);
        record.run(ahead, own);
        combine(ahead, memory, { indices, values }, launch.buffers.get(memory.name)!);
      });
    });
  });
}

async function totalOf(runner: Runner, counts: Words, starts: Words): Promise<number> {
  const [most, [total]] = await Promise.all([
    readGreatest(runner, counts),
    starts.read(counts.length, 1),
  ]);
  const mayHaveWrapped = most * counts.length > 0xffffffff;
  return mayHaveWrapped ? (await counts.read()).reduce((a, b) => a + b, 0) : total;
}
