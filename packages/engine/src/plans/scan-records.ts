/** Finds what each of some atomics would have given, had they run one after another. */
import {
  apply,
  collective,
  input,
  kernel,
  output,
  select,
  u32,
  variants,
  when,
  type CollectiveOp,
} from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import { scanEqualKeys } from '../collectives/scan-equal-keys.ts';
import type { KeyedWords } from '../collectives/merge-sort.ts';
import type { Runner } from '../runner.ts';

type Words = DeviceBuffer<'u32'>;
type Integer = 'u32' | 'i32';
export type ScannedOp = Exclude<CollectiveOp, 'store'> | 'exchange';

/** The word that changes nothing, which stands for a load. */
export function identityOf(op: ScannedOp, type: Integer): number {
  const lowest = type === 'i32' ? 0x80000000 : 0;
  if (op === 'min' || op === 'max') return (op === 'min' ? ~lowest : lowest) >>> 0;
  return op === 'and' ? 0xffffffff : 0;
}

const gather = /* @__PURE__ */ variants(() =>
  kernel(
    'gatherOperands',
    { order: input(u32), operands: input(u32), sorted: output(u32) },
    ({ order, operands }, k) => ({
      sorted: operands.at(order.at(k)),
    }),
  ),
);

const settle = /* @__PURE__ */ variants((op: ScannedOp, type: Integer) =>
  kernel(
    'settleAtomics',
    {
      keys: input(u32),
      order: input(u32),
      totals: input(u32),
      before: input(u32),
      earlier: collective(u32, 'store'),
      after: output(u32),
    },
    ({ keys, order, totals, before, earlier }, k) => {
      const key = keys.at(k);
      const first = before.at(key.sub(1));
      const upTo = (last: typeof k): typeof k =>
        op === 'exchange'
          ? totals.at(last)
          : apply<Integer>(op, first.bitcast(type), totals.at(last).bitcast(type)).bitcast('u32');
      const follows = key.ne(0).and(keys.at(k.sub(1)).eq(key));
      earlier.emit(order.at(k), select(follows, upTo(k.sub(1)), first));
      return { after: upTo(k) };
    },
  ),
);

const storeLast = /* @__PURE__ */ variants(() =>
  kernel(
    'storeLastOfKeys',
    { keys: input(u32), after: input(u32), target: collective(u32, 'store') },
    ({ keys, after, target }, k) =>
      when(keys.at(k.add(1)).ne(keys.at(k)), () => target.emit(keys.at(k).sub(1), after.at(k))),
  ),
);

/**
 * Takes records sorted by key, which is one more than a word's number, or zero for none. Updates the
 * `target`, and gives each record's result in the order that they had.
 */
export function scanRecords(
  runner: Runner,
  op: ScannedOp,
  type: Integer,
  { keys, values: order }: KeyedWords,
  operands: Words,
  target: Words,
): Words {
  const { length } = keys;
  const { sorted } = runner.run(gather(), length, { order, operands });
  const totals =
    op === 'exchange' ? sorted : scanEqualKeys(runner, op, keys, sorted.as(type)).as(u32);
  const args = { keys, order, totals, before: target, earlier: runner.scratch(u32, length) };
  const { earlier, after } = runner.run(settle(op, type), length, args);
  runner.run(storeLast(), length, { keys, after, target });
  return earlier;
}
