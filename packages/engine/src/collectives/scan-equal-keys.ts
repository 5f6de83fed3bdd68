import {
  add64,
  apply,
  breakLoop,
  input,
  kernel,
  output,
  range,
  u32,
  uniform,
  variable,
  variants,
  when,
  type CollectiveOp,
  type Value,
} from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';
import type { Runner } from '../runner.ts';

/** A `u32x2` is a 64-bit integer, which can only be added. */
type Scanned = 'i32' | 'u32' | 'i64' | 'u64' | 'u32x2';

/** How many partial results each pass joins. */
const FAN_IN = 16;

/** After the pass with `reach`, each record holds the last `reach * FAN_IN` of its index, combined. */
const joinEqualKeys = variants((op: Exclude<CollectiveOp, 'store'>, type: Scanned) =>
  kernel(
    'joinEqualKeys',
    { reach: uniform(u32), keys: input(u32), partial: input(type), joined: output(type) },
    ({ reach, keys, partial }, record) => {
      const key = keys.at(record).named('key');
      const total = variable(partial.at(record), 'total');
      range(1, FAN_IN, (k) => {
        const other = record.sub(k.mul(reach)).named('other');
        when(other.gt(record).or(keys.at(other).ne(key)), breakLoop);
        const join = type === 'u32x2' ? add64 : (a: Value, b: Value): Value => apply(op, a, b);
        total.set(join(total as never, partial.at(other) as never) as Value<Scanned>);
      });
      return { joined: total };
    },
  ),
);

/** Combines each value with those before it that have its key. It uses up `values`. */
export function scanEqualKeys<T extends Scanned>(
  engine: Runner,
  op: Exclude<CollectiveOp, 'store'>,
  keys: DeviceBuffer<'u32'>,
  values: DeviceBuffer<T>,
): DeviceBuffer<T> {
  let partial: DeviceBuffer<Scanned> = values;
  for (let reach = 1; reach < keys.length; reach *= FAN_IN) {
    const { joined } = engine.run(joinEqualKeys(op, values.type), keys.length, {
      reach,
      keys,
      partial,
    });
    partial.dispose();
    partial = joined;
  }
  return partial as DeviceBuffer<T>;
}
