import {
  apply,
  atomic,
  inout,
  input,
  isWide,
  kernel,
  output,
  partitionPoint,
  scalarOf,
  storage,
  u32,
  variants,
  when,
  wordsOf,
  type AtomicType,
  type CollectiveMemory,
  type CollectiveOp,
  type NumericType,
} from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import type { Runner } from '../runner.ts';
import type { Operation } from '../strategy.ts';
import { combineFloats, floatSumOperation } from './combine-floats.ts';
import { combineWide } from './combine-wide.ts';
import { mergeSort } from './merge-sort.ts';
import type { Records } from './records.ts';
import { scanEqualKeys } from './scan-equal-keys.ts';

type Combine = (engine: Runner, records: Records) => void;
type Integer = AtomicType;

const claim = variants(() =>
  kernel(
    'claimTargets',
    { indices: input(u32), winners: atomic(u32) },
    ({ indices, winners }, record) => {
      winners.update('max', indices.at(record), record.add(1));
    },
    { anyOrder: true },
  ),
);

const storeWinners = variants((type: NumericType) =>
  kernel(
    'storeWinners',
    { indices: input(u32), winners: input(u32), values: input(type), target: storage(type) },
    ({ indices, winners, values, target }, record) => {
      const index = indices.at(record);
      when(winners.at(index).eq(record.add(1)), () => target.put(index, values.at(record)));
    },
    { anyOrder: true },
  ),
);

const byClaims: Combine = (engine, { indices, values, target }) => {
  const winners = engine.allocate(u32, target.length);
  engine.run(claim(), indices.length, { indices, winners });
  engine.run(storeWinners(target.type), indices.length, { indices, winners, values, target });
};

const byPoints: Combine = (engine, { op, indices, values, target }) =>
  engine.queue.push({
    kind: 'scatter',
    op: op as 'store' | 'min' | 'max',
    signed: target.type === 'i32',
    stride: wordsOf(target.type),
    count: indices.length,
    indices: indices.lease.allocation,
    values: values.lease.allocation,
    target: { allocation: target.lease.allocation, length: target.length },
  });

const takeTotals = variants((op: Exclude<CollectiveOp, 'store'>, type: Integer) =>
  kernel(
    'takeTotals',
    { keys: input(u32), totals: input(type), target: inout(type) },
    ({ keys, totals, target }, index) => {
      const end = partitionPoint(u32(0), keys.length, (k) => keys.at(k).le(index));
      when(end.gt(0).and(keys.at(end.sub(1)).eq(index)), () =>
        target.set(apply<Integer>(op, target.get(), totals.at(end.sub(1)))),
      );
    },
  ),
);

const takeLast = variants((type: NumericType) =>
  kernel(
    'takeLastRecord',
    { keys: input(u32), order: input(u32), values: input(type), target: inout(type) },
    ({ keys, order, values, target }, index) => {
      const end = partitionPoint(u32(0), keys.length, (k) => keys.at(k).le(index));
      when(end.gt(0).and(keys.at(end.sub(1)).eq(index)), () =>
        target.set(values.at(order.at(end.sub(1)))),
      );
    },
  ),
);

const gatherPairs = variants(() =>
  kernel(
    'gatherPairs',
    { order: input(u32), values: input('u32x2'), sorted: output('u32x2') },
    ({ order, values }, i) => ({ sorted: values.at(order.at(i)) }),
  ),
);

const bySorting: Combine = (engine, { op, indices, values, target }) => {
  if (op === 'store') {
    const { keys, values: order } = mergeSort(engine, indices);
    engine.run(takeLast(target.type), target.length, { keys, order, values, target });
    return;
  }
  const type = target.type as Integer;
  const { keys, values: carried } = mergeSort(
    engine,
    indices,
    isWide(type) ? undefined : values.as(u32),
  );
  const sorted = isWide(type)
    ? engine.run(gatherPairs(), keys.length, { order: carried, values: values.as('u32x2') }).sorted
    : carried;
  const totals = scanEqualKeys(engine, op, keys, sorted.as(type));
  engine.run(takeTotals(op, type), target.length, { keys, totals, target: target.as(type) });
};

const POINTS = { name: 'points', needs: ['scatter'], run: byPoints } as const;
const SORTED = { name: 'sorted', needs: [], run: bySorting } as const;
/** The emits become atomics in the kernel itself, which leaves no records to combine. */
export const IN_KERNEL = 'in kernel';
const ATOMICS = { name: 'atomics', needs: ['atomics', 'stores'], run: IN_KERNEL } as const;

const scatterStore: Operation<Combine | typeof IN_KERNEL> = {
  name: 'scatter store',
  strategies: [{ name: 'claims', needs: ['atomics', 'stores'], run: byClaims }, POINTS, SORTED],
};
const scatterExtreme: Operation<Combine | typeof IN_KERNEL> = {
  name: 'scatter min, max',
  strategies: [ATOMICS, POINTS, SORTED],
};
const scatterSum: Operation<Combine | typeof IN_KERNEL> = {
  name: 'scatter add, bitwise',
  strategies: [ATOMICS, SORTED],
};

export const collectiveOperations: readonly Operation[] = [
  scatterStore,
  scatterExtreme,
  scatterSum,
  floatSumOperation,
];

/** Its passes have collectives and strategies of their own. */
const scatterFloats: Operation<Combine> = {
  name: 'scatter of floats',
  strategies: [{ name: 'integers', needs: [], run: combineFloats }],
};

const scatterWide: Operation<Combine> = {
  name: 'scatter of 64-bit numbers',
  strategies: [{ name: 'integers', needs: [], run: combineWide }],
};

/** A point carries four words at most. */
const scatterLongStore: Operation<Combine | typeof IN_KERNEL> = {
  name: 'scatter store of long vectors',
  strategies: scatterStore.strategies.filter((strategy) => strategy !== POINTS),
};

/** How a collective's records are combined. */
export function operationFor({
  op,
  type,
}: CollectiveMemory): Operation<Combine | typeof IN_KERNEL> {
  if (op === 'store') return wordsOf(type) > 4 ? scatterLongStore : scatterStore;
  if (isWide(type) && (type[0] === 'f' || op === 'min' || op === 'max')) return scatterWide;
  if (scalarOf(type) === 'f32') return scatterFloats;
  return op === 'min' || op === 'max' ? scatterExtreme : scatterSum;
}

/** Combines a collective's records into the whole elements of its buffer. */
export function combine(
  engine: Runner,
  memory: CollectiveMemory,
  records: Pick<Records, 'indices' | 'values'>,
  buffer: DeviceBuffer,
): void {
  const { op, type, stride } = memory;
  const words = buffer.as(u32);
  const target = words.first(words.length - (words.length % stride)).as(type);
  const chosen = engine.choose(operationFor(memory));
  if (target.length > 0 && records.indices.length > 0)
    (chosen === IN_KERNEL ? bySorting : chosen)(engine, { op, ...records, target });
}
