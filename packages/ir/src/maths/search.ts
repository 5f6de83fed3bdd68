import { loopWhile, variable } from '../builder/control.ts';
import { select, type Value } from '../builder/value.ts';

/** The first index from `low` up to `high` at which `isBefore` fails. It must hold for a prefix. */
export function partitionPoint(
  low: Value<'u32'>,
  high: Value<'u32'>,
  isBefore: (index: Value<'u32'>) => Value<'bool'>,
): Value<'u32'> {
  const [left, right] = [variable(low, 'left'), variable(high, 'right')];
  loopWhile(
    () => left.lt(right),
    () => {
      const middle = left.add(right).shr(1).named('middle');
      const before = isBefore(middle).named('before');
      left.set(select(before, middle.add(1), left));
      right.set(select(before, right, middle));
    },
  );
  return left.get();
}
