/**
 * A float sum with no order. Each entry has a scale of its own, set by its largest addend. Addends
 * are rounded to 64-bit integers on that scale, summed exactly, and rounded to a float once. It is
 * all integer arithmetic, so every float is accepted.
 */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  fn,
  i32,
  inout,
  input,
  kernel,
  output,
  select,
  u32,
  u32x2,
  uniform,
  variants,
  when,
} from '@isobit/ir';
import type { Value } from '@isobit/ir';
import { monoidFor, type Monoid } from '../fold/monoid.ts';
import type { Word } from '../ordering.ts';
import { tally } from './tally.ts';

/** The low word and the high word. */
type Wide = Value<'u32x2'>;

const SIGN = 0x80000000;
const INFINITY = 0x7f800000;
const NAN = 0x7fc00000;
const NOT_FINITE = 255;

/** Subnormals share the scale of the smallest normals. */
const exponentOf = (bits: Word): Word => bits.shr(23).and(0xff).max(1);

function addWide(a: Wide, b: Wide): Wide {
  const sum = a.add(b);
  return sum.add(u32x2(0, u32(sum.x.lt(a.x))));
}

function negatedIf(isNegative: Value<'bool'>, wide: Wide): Wide {
  return select(isNegative, addWide(wide.not(), u32x2(1, 0)), wide);
}

/** By fewer than 64 places. */
function shiftedLeft({ x: low, y: high }: Wide, places: Word): Wide {
  const [moved, spilled] = [low.shl(places), low.shr(1).shr(places.not())];
  return select(places.lt(32), u32x2(moved, high.shl(places).or(spilled)), u32x2(0, moved));
}

/** Under an infinite peak, the two words count the addends that pull up and down. NaN does both. */
function pullOf(bits: Word): Wide {
  const isNan = bits.and(SIGN - 1).gt(INFINITY);
  return u32x2(u32(isNan.or(bits.eq(INFINITY))), u32(isNan.or(bits.eq(SIGN + INFINITY))));
}

/** Addends with the exponent `peak` come to less than 2^precision. Halves round away from zero. */
const toFixed = /* @__PURE__ */ fn(
  'toFixed',
  [u32, u32, u32],
  (bits, peak, precision) => {
    const significand = bits
      .and(0x7fffff)
      .or(bits.and(INFINITY).min(0x800000))
      .named('significand');
    const places = exponentOf(bits).add(precision).sub(peak).sub(24).bitcast(i32).named('places');
    const dropped = places.neg().clamp(0, 31).bitcast(u32).named('dropped');
    const rounded = significand.add(u32(1).shl(dropped).shr(1)).shr(dropped).named('rounded');
    const magnitude = shiftedLeft(u32x2(rounded, 0), places.max(0).bitcast(u32));
    return select(peak.eq(NOT_FINITE), pullOf(bits), negatedIf(bits.ge(SIGN), magnitude));
  },
  { names: ['bits', 'peak', 'precision'] },
);

/** The nearest float's bits, with halves going to the even neighbour. */
function fromFixed(sum: Wide, peak: Word, precision: Word): Word {
  const magnitude = negatedIf(sum.y.ge(SIGN), sum).named('magnitude');
  const lowZeros = select(magnitude.y.eq(0), magnitude.x.leadingZeros(), 0);
  const zeros = magnitude.y.leadingZeros().add(lowZeros).named('zeros');
  const aligned = shiftedLeft(magnitude, zeros);
  const top = aligned.y.or(aligned.x.min(1)).named('top');
  const exponent = peak.add(64).sub(zeros).sub(precision).bitcast(i32).named('exponent');
  const normal = exponent.max(1);
  const dropped = normal.sub(exponent).add(8).bitcast(u32).named('dropped');
  const kept = top.shr(dropped).named('kept');
  const roundsUp = top.shl(dropped.neg()).or(kept.and(1)).gt(SIGN).named('roundsUp');
  const finite = normal.bitcast(u32).sub(1).shl(23).add(kept).add(u32(roundsUp)).min(INFINITY);
  const signed = select(zeros.eq(64), 0, finite.or(sum.y.and(SIGN)));
  const infinite = select(sum.y.eq(0), INFINITY, select(sum.x.eq(0), u32(SIGN + INFINITY), NAN));
  return select(peak.eq(NOT_FINITE), infinite, signed);
}

const peakExponent = variants((): Monoid => ({
  ...monoidFor('scatter', 'max', 'u32'),
  name: 'peakExponent',
  enter: (bits) => exponentOf(bits as Word),
}));

const wideSum = variants((): Monoid => ({
  ...monoidFor('scatter', 'sum', 'u32x2'),
  name: 'wideSum',
  laneWise: false,
  integerOp: undefined,
  combine: (a, b) => addWide(a as Wide, b as Wide),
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
        .max(exponentOf(target.at(index)))
        .named('peak');
      return { fixed: toFixed(values.at(record), peak, precision) };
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
        const peak = peaks.at(index).max(exponentOf(old)).named('peak');
        const sum = addWide(sums.at(index), toFixed(old, peak, precision)).named('sum');
        target.set(fromFixed(sum, peak, precision));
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
  const peaks = tally(engine, peakExponent(), { indices, values, size }).as(u32);
  const buffers = { indices, values, peaks, target };
  const { fixed } = engine.run(quantise(), indices.length, { precision, ...buffers });
  const sums = tally(engine, wideSum(), { indices, values: fixed, size }).as(u32x2);
  engine.run(toFloats(), size, { precision, peaks, sums, target });
}
