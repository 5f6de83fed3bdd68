import type { DeviceBuffer, Engine } from '@isobit/engine';
import type { NumericType } from '@isobit/ir';
import { checkBuffer, checkOptions } from './checks.ts';
import { monoidFor, type Monoid, type Operator } from './fold/monoid.ts';
import { carriesOf } from './fold/passes.ts';
import { scanOperation } from './fold/strategies.ts';

export interface ScanOptions<T extends NumericType> {
  /** The default is `sum`. */
  readonly op?: Operator<T>;
  /** Leaves each element out of its own result, so that the first is the identity. */
  readonly exclusive?: boolean;
}

/** The running total at each element. */
export function scan<T extends NumericType>(
  engine: Engine,
  values: DeviceBuffer<T>,
  options: NoInfer<ScanOptions<T>> = {},
): DeviceBuffer<T> {
  checkBuffer('scan: values', values);
  checkOptions('scan', options, ['op', 'exclusive']);
  const monoid = monoidFor('scan', options.op ?? 'sum', values.type);
  const elements = values.as(monoid.element);
  return scanWith(engine, monoid, elements, options.exclusive ?? false).as(values.type);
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
