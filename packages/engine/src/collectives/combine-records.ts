import {
  apply,
  atomic,
  breakLoop,
  inout,
  input,
  kernel,
  lanesOf,
  output,
  range,
  storage,
  u32,
  uniform,
  variable,
  variants,
  when,
  type CollectiveOp,
  type NumericType,
} from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import type { Engine } from '../engine.ts';
import type { Operation } from '../strategy.ts';
import { mergeSort } from './merge-sort.ts';
import { partitionPoint } from './search.ts';

/** Record `r` contributes `values[r]` to `target[indices[r]]`. */
export interface Records {
  readonly op: CollectiveOp;
  readonly indices: DeviceBuffer<'u32'>;
  readonly values: DeviceBuffer;
  readonly target: DeviceBuffer;
}

type Combine = (engine: Engine, records: Records) => void;
type Integer = 'i32' | 'u32';

const claim = variants(() =>
  kernel(
    'claimTargets',
    { indices: input(u32), winners: atomic(u32) },
    ({ indices, winners }, record) => {
      winners.update('max', indices.at(record), record.add(1));
    },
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
    stride: lanesOf(target.type),
    count: indices.length,
    indices: indices.lease.allocation,
    values: values.lease.allocation,
    target: { allocation: target.lease.allocation, length: target.length },
  });

/** How many partial results each pass joins. */
const FAN_IN = 16;

/** After the pass with `reach`, each record holds the next `reach * FAN_IN` of its index, combined. */
const joinEqualKeys = variants((op: Exclude<CollectiveOp, 'store'>, type: Integer) =>
  kernel(
    'joinEqualKeys',
    { reach: uniform(u32), keys: input(u32), partial: input(type), joined: output(type) },
    ({ reach, keys, partial }, record) => {
      const key = keys.at(record).named('key');
      const total = variable(partial.at(record), 'total');
      range(1, FAN_IN, (k) => {
        const other = record.add(k.mul(reach)).named('other');
        when(other.ge(keys.length).or(keys.at(other).ne(key)), breakLoop);
        total.set(apply(op, total, partial.at(other)));
      });
      return { joined: total };
    },
  ),
);

const takeTotals = variants((op: Exclude<CollectiveOp, 'store'>, type: Integer) =>
  kernel(
    'takeTotals',
    { keys: input(u32), totals: input(type), target: inout(type) },
    ({ keys, totals, target }, index) => {
      const first = partitionPoint(u32(0), keys.length, (k) => keys.at(k).lt(index));
      when(first.lt(keys.length).and(keys.at(first).eq(index)), () =>
        target.set(apply<Integer>(op, target.get(), totals.at(first))),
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

const bySorting: Combine = (engine, { op, indices, values, target }) => {
  if (op === 'store') {
    const { keys, values: order } = mergeSort(engine, indices);
    engine.run(takeLast(target.type), target.length, { keys, order, values, target });
    return;
  }
  const type = target.type as Integer;
  const { keys, values: sorted } = mergeSort(engine, indices, values.as(u32));
  let totals = sorted.as(type);
  for (let reach = 1; reach < keys.length; reach *= FAN_IN) {
    const { joined } = engine.run(joinEqualKeys(op, type), keys.length, {
      reach,
      keys,
      partial: totals,
    });
    totals.dispose();
    totals = joined;
  }
  engine.run(takeTotals(op, type), target.length, { keys, totals, target: target.as(type) });
};

const POINTS = { name: 'points', needs: ['scatter'], run: byPoints } as const;
const SORTED = { name: 'sorted', needs: [], run: bySorting } as const;
/** These go into the kernel itself, which leaves no records to combine. */
const ATOMICS = { name: 'atomics', needs: ['atomics', 'stores'], run: undefined } as const;

const scatterStore: Operation<Combine | undefined> = {
  name: 'scatter store',
  strategies: [{ name: 'claims', needs: ['atomics', 'stores'], run: byClaims }, POINTS, SORTED],
};
const scatterExtreme: Operation<Combine | undefined> = {
  name: 'scatter min, max',
  strategies: [ATOMICS, POINTS, SORTED],
};
const scatterSum: Operation<Combine | undefined> = {
  name: 'scatter add, bitwise',
  strategies: [ATOMICS, SORTED],
};

export const collectiveOperations: readonly Operation[] = [
  scatterStore,
  scatterExtreme,
  scatterSum,
];

/** How a collective's records are combined. A strategy with nothing to run needs no records. */
export function operationFor(op: CollectiveOp): Operation<Combine | undefined> {
  if (op === 'store') return scatterStore;
  return op === 'min' || op === 'max' ? scatterExtreme : scatterSum;
}
