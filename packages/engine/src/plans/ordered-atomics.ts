/** Gives one cluster of atomics the results of the defined order, on a device that has no such order. */
import {
  counterFor,
  declareBuffer,
  eventAt,
  Events,
  input,
  isConstant,
  kernel,
  loadWord,
  NeedsSequence,
  storage,
  transactionsOf,
  u32,
  uniform,
  Value,
  variants,
  withUnwrittenAsInputs,
  type Cluster,
  type SharedCounter,
  type Kernel,
  type Site,
  type Transaction,
} from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import { mergeSort } from '../collectives/merge-sort.ts';
import type { Launch, Plan, Runner } from '../runner.ts';
import { foldKernelFor, runFold } from './fold-records.ts';
import { defer } from './defer.ts';
import { invocationsOf, planOver, runSlice, withBuffers, type Planner } from './launch.ts';
import { startsOf } from './prefix.ts';
import { identityOf, scanRecords, type ScannedOp } from './scan-records.ts';

type Words = DeviceBuffer<'u32'>;

/** `isExposed` says that invocations may also meet on plain memory, which a lock could be guarding. */
export function planOrderedAtomics(
  source: Kernel,
  cluster: Cluster,
  isExposed: boolean,
  planner: Planner,
): Plan {
  const { sites, memory } = cluster;
  const isLockFree = ({ op, args }: Site): boolean =>
    op === 'load' || (op === 'compareExchange' && !isConstant(args[1]));
  const transactions =
    !isExposed || sites.every(isLockFree) ? transactionsOf(source, cluster) : undefined;
  const counter = !transactions && counterFor(source, cluster);
  if (counter) return planCounter(source, cluster, counter, planner);
  const writes = sites.filter(({ op }) => op !== 'load');
  const opOf = ({ op }: { op: string }): string => (op === 'store' ? 'exchange' : op);
  const op = opOf(writes[0]);
  const isOneKind = (op === 'exchange' ? sites : writes).every(
    (site) => opOf(site) === op && site.type === writes[0].type,
  );
  if (transactions) return planFold(source, cluster, transactions, planner);
  if (isOneKind && op !== 'compareExchange' && sites.every(({ isAtomic }) => isAtomic))
    return planScan(source, cluster, op as ScannedOp, planner);
  const { at } = (sites.find(({ isUsed }) => isUsed) ?? sites[0]).statement;
  throw new NeedsSequence(
    `invocations talk to one another through the atomics on "${memory.name}"`,
    at,
  );
}

const addTotals = /* @__PURE__ */ variants(() =>
  kernel(
    'addTotals',
    {
      word: uniform(u32),
      step: uniform(u32),
      rows: uniform(u32),
      starts: input(u32),
      target: storage(u32),
    },
    ({ word, step, rows, starts, target }, counter) => {
      const place = counter.mul(step).add(word);
      const total = starts.at(counter.add(1).mul(rows)).sub(starts.at(counter.mul(rows)));
      target.put(place, target.at(place).add(total));
    },
    { anyOrder: true },
  ),
);

const rowsOf = (launch: Launch, source: Kernel, { phases }: Events): number =>
  invocationsOf(launch, source) * phases.length;

/** Zeroed, unless every row is sure to be written. */
function sumsFor(runner: Runner, launch: Launch, source: Kernel, events: Events): Words {
  const isFilled = events.phases.length === 1 && typeof launch.count === 'number';
  return runner[isFilled ? 'scratch' : 'allocate'](u32, rowsOf(launch, source, events));
}

/** The whole elements of a cluster's buffer. */
function targetOf(launch: Launch, { memory }: Cluster): Words {
  const words = launch.buffers.get(memory.name)!.as(u32);
  return words.first(words.length - (words.length % memory.stride));
}

function planCounter(
  source: Kernel,
  cluster: Cluster,
  counter: SharedCounter,
  planner: Planner,
): Plan {
  const { events, word, step, summing, replaying } = counter;
  const [sum, replay] = [summing.kernel, replaying].map(planner);
  return planOver('ordered counter', [sum, replay], (runner, launch) => {
    const sums = sumsFor(runner, launch, source, events);
    runSlice(runner, summing, sum, withBuffers(launch, [[events.names.sums, sums]]));
    const starts = startsOf(runner, sums);
    replay.run(runner, withBuffers(launch, [[events.names.starts, starts]]));
    const rows = step ? events.phases.length * source.workgroupSize! : sums.length;
    runner.run(addTotals(), sums.length / rows, {
      word,
      step,
      rows,
      starts,
      target: targetOf(launch, cluster),
    });
  });
}

/** Gives `work` a launch with empty records, which have room for every event. */
function planRecords(
  source: Kernel,
  events: Events,
  operandWords: number,
  planner: Planner,
  work: (runner: Runner, launch: Launch, keys: Words, operands: Words) => void,
): Plan {
  const { rowLength, names } = events;
  const withRecords = (runner: Runner, launch: Launch, length: number): void =>
    runner.scope(() => {
      // With no record the kernel still runs, for all else that it does.
      const keys = runner.allocate(u32, Math.max(length, 1));
      const operands = runner.scratch(u32, keys.length * operandWords);
      const records = [
        [names.keys, keys],
        [names.operands, operands],
      ] as const;
      work(runner, withBuffers(launch, records), keys, operands);
    });
  if (rowLength)
    return planOver(undefined, [], (runner, launch) =>
      withRecords(runner, launch, rowsOf(launch, source, events) * rowLength),
    );

  const counting = events.summing(() => u32(1));
  const count = planner(counting.kernel);
  return planOver(undefined, [count], (runner, given) => {
    const sums = sumsFor(runner, given, source, events);
    runSlice(runner, counting, count, withBuffers(given, [[names.sums, sums]]));
    defer(
      runner,
      withBuffers(given, [[names.starts, startsOf(runner, sums)]]),
      async (ahead, launch) => {
        const [total] = await launch.buffers.get(names.starts)!.as(u32).read(sums.length, 1);
        withRecords(ahead, launch, total);
      },
    );
  });
}

/** For atomics of one associative operation: record, sort by word, scan, and run again. */
function planScan(source: Kernel, cluster: Cluster, op: ScannedOp, planner: Planner): Plan {
  const type = cluster.sites.find((site) => site.op !== 'load')!.type as 'u32' | 'i32';
  const events = new Events(
    source,
    cluster,
    cluster.sites.map((site) =>
      eventAt(site, () =>
        site.args[0] ? new Value<'u32'>(site.args[0]).bitcast('u32') : u32(identityOf(op, type)),
      ),
    ),
  );
  const { keys, operands, results } = events.names;
  const recording = events.sliced(events.recording(1), [keys, operands]);
  const replaying = events.numbered(
    () => declareBuffer(results, { access: 'input' }),
    (_, number) => loadWord(results, number),
  );
  const [record, replay] = [recording.kernel, withUnwrittenAsInputs(replaying)].map(planner);
  const records = planRecords(
    source,
    events,
    1,
    planner,
    (runner, launch, ownKeys, ownOperands) => {
      runSlice(runner, recording, record, launch);
      const sorted = mergeSort(runner, ownKeys);
      const earlier = scanRecords(runner, op, type, sorted, ownOperands, targetOf(launch, cluster));
      replay.run(runner, withBuffers(launch, [[results, earlier]]));
    },
  );
  return planOver('sorted atomics', [records, record, replay], records.run);
}

/** For transactions that give nothing back: record, sort by word, and run each word's in turn. */
function planFold(
  source: Kernel,
  cluster: Cluster,
  transactions: readonly Transaction[],
  planner: Planner,
): Plan {
  const isOfSeveral = transactions.length > 1;
  const kinds = transactions.map((each, kind) => ({
    ...each,
    operands: () => [...(isOfSeveral ? [u32(kind)] : []), ...each.operands()],
  }));
  const words = Math.max(1, ...transactions.map((each) => each.words + Number(isOfSeveral)));
  const events = new Events(source, cluster, kinds);
  const record = planner(withUnwrittenAsInputs(events.recording(words)));
  const fold = planner(foldKernelFor(source, transactions, words));
  const records = planRecords(source, events, words, planner, (runner, launch, keys, operands) => {
    record.run(runner, launch);
    runFold(runner, fold, mergeSort(runner, keys), operands, targetOf(launch, cluster));
  });
  return planOver('folded atomics', [records, record, fold], records.run);
}
