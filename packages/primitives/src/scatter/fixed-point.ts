/** A float sum with no order, in fixed point. Each entry has a scale of its own, set by its largest addend. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  add64,
  fixedPoint,
  inout,
  input,
  kernel,
  output,
  u32,
  u32x2,
  uniform,
  variants,
  when,
} from '@isobit/ir';
import type { Value } from '@isobit/ir';
import { monoidFor, type Monoid } from '../fold/monoid.ts';
import type { Word } from '../ordering.ts';
import { sharedBy, tally } from './tally.ts';

/** The low word and the high word. */
type Wide = Value<'u32x2'>;

const peakExponent = variants((): Monoid => ({
  ...monoidFor('scatter', 'max', 'u32'),
  name: 'peakExponent',
  enter: (bits) => fixedPoint.exponentOf(bits as Word),
}));

const wideSum = variants((): Monoid => ({
  ...monoidFor('scatter', 'sum', 'u32x2'),
  name: 'wideSum',
  laneWise: false,
  integerOp: undefined,
  combine: (a, b) => add64(a as Wide, b as Wide),
}));

const quantise = variants(() =>
  kernel(
    'quantiseAddends',
    {
      precision: uniform(u32),
      indices: input(u32),
      values: input(u32),
      peaks: input(u32),
      target: input(u32),
      fixed: output(u32x2),
    },
    ({ precision, indices, values, peaks, target }, record) => {
      const index = indices.at(record).named('index');
      const peak = peaks
        .at(index)
        .max(fixedPoint.exponentOf(target.at(index)))
        .named('peak');
      return { fixed: fixedPoint.from(values.at(record), peak, precision) };
    },
  ),
);

const toFloats = variants(() =>
  kernel(
    'fixedSumsToFloats',
    { precision: uniform(u32), peaks: input(u32), sums: input(u32x2), target: inout(u32) },
    ({ precision, peaks, sums, target }, index) => {
      when(peaks.at(index).gt(0), () => {
        const old = target.get().named('old');
        const peak = peaks.at(index).max(fixedPoint.exponentOf(old)).named('peak');
        const sum = add64(sums.at(index), fixedPoint.from(old, peak, precision)).named('sum');
        target.set(fixedPoint.toBits(sum, peak, precision));
      });
    },
  ),
);

/** All three buffers hold words. `addends` bounds how many records go to one entry. */
export function addInFixedPoint(
  engine: Engine,
  { target, indices, values }: Record<'target' | 'indices' | 'values', DeviceBuffer<'u32'>>,
  addends: number,
): void {
  // All the addends and the old value together stay below 2^63.
  const precision = 31 + Math.clz32(addends);
  const size = target.length;
  const shared = sharedBy(engine, indices, size);
  const peaks = tally(engine, peakExponent(), { ...shared, values }).as(u32);
  const buffers = { indices, values, peaks, target };
  const { fixed } = engine.run(quantise(), indices.length, { precision, ...buffers });
  const sums = tally(engine, wideSum(), { ...shared, values: fixed }).as(u32x2);
  engine.run(toFloats(), size, { precision, peaks, sums, target });
}
