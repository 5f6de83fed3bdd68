import type { DeviceBuffer, Engine } from '@isobit/engine';
import type { NarrowType, NumericType } from '@isobit/ir';
import { checkBuffer, checkOptions } from './checks.ts';
import { foldValues } from './fold/fold-with.ts';
import type { CustomOperator, Monoid, Operator } from './fold/monoid.ts';
import { carriesOf } from './fold/passes.ts';
import { scanOperation } from './fold/strategies.ts';
import type { Summed, Widened } from './widening.ts';

export interface ScanOptions<T extends NumericType, Op = Operator<T>> {
  /** The default is `sum`. */
  readonly op?: Op;
  /** Leaves each element out of its own result, so that the first is the identity. */
  readonly exclusive?: boolean;
}

/** The running total at each element. */
export function scan<T extends Exclude<NumericType, NarrowType>>(
  engine: Engine,
  values: DeviceBuffer<T>,
  options?: NoInfer<ScanOptions<T>>,
): DeviceBuffer<T>;
/** Sums of the narrow types are wider. */
export function scan<T extends NumericType, Op extends 'sum' | 'min' | 'max' = 'sum'>(
  engine: Engine,
  values: DeviceBuffer<T>,
  options?: ScanOptions<T, Op>,
): DeviceBuffer<Op extends 'sum' ? Summed<T> : T>;
export function scan<T extends NumericType>(
  engine: Engine,
  values: DeviceBuffer<T>,
  options: NoInfer<ScanOptions<T, CustomOperator<Widened<T>>>>,
): DeviceBuffer<Widened<T>>;
export function scan(
  engine: Engine,
  values: DeviceBuffer,
  options: ScanOptions<NumericType, Operator<NumericType>> = {},
): DeviceBuffer {
  checkBuffer('scan: values', values);
  checkOptions('scan', options, ['op', 'exclusive']);
  return foldValues(engine, 'scan', options.op ?? 'sum', values, (monoid, elements) =>
    scanWith(engine, monoid, elements, options.exclusive ?? false),
  );
}

export function scanWith(
  engine: Engine,
  monoid: Monoid,
  values: DeviceBuffer,
  exclusive: boolean,
): DeviceBuffer {
  const tiles = engine.choose(scanOperation);
  return engine.scope(() => {
    const carries = carriesOf(engine, monoid, tiles.totals(engine, monoid, values));
    const scanned = engine.scratch(monoid.result, values.length);
    tiles.scan(engine, monoid, { values, carries, scanned }, exclusive);
    return scanned;
  });
}
