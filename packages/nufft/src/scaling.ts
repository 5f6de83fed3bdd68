/**
 * Values are worked on at a fixed level, whatever their own size, so that nothing overflows or
 * becomes subnormal. Entering moves the largest part to that level and leaving moves it back, both
 * by integer arithmetic on the exponents.
 */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  collective,
  f32,
  f32x2,
  i32,
  input,
  kernel,
  output,
  range,
  select,
  u32,
  u32x4,
  uniform,
  variable,
  variants,
  type Readable,
  type Value,
} from '@isobit/ir';
import type { ComplexBuffer } from './complex.ts';

/** One word: the bits of the largest magnitude among some floats. */
export type Peak = DeviceBuffer<'u32'>;
type Floats = 'f32' | 'f32x2' | 'f32x4';
type Rescaler = <T extends Floats>(value: Value<T>) => Value<T>;

/** As a power of two. It leaves room for three small weights below, and for long sums above. */
const GRID_LEVEL = 72;
/** How far below the peak, in binary digits, a value still counts as it enters and as it leaves. */
const [ENTERING_DEPTH, LEAVING_DEPTH] = [60, 100];
const BIAS = 127;
const NOT_FINITE = 255;
const MAGNITUDE = 0x7fffffff;
export const INFINITY_BITS = 0x7f800000;
const NAN_BITS = 0x7fc00000;
const RUN_QUADS = 64;

const exponentOf = (peak: Readable<'u32'>): Value<'i32'> => peak.at(0).shr(23).bitcast(i32);
const asBits = (exponent: Value<'i32'>): Value<'u32'> => exponent.bitcast(u32).shl(23);
/** The type checker cannot follow lanes through a cast, and the code is the same for any number. */
const bitsOf = (value: Value<Floats>): Value<'u32'> => (value as Value<'f32'>).bitcast(u32);

export function entering(peak: Readable<'u32'>, level: Value<'i32'> = i32(GRID_LEVEL)): Rescaler {
  const exponent = exponentOf(peak);
  const shift = asBits(level.add(BIAS).sub(exponent)).named('shift');
  const least = asBits(exponent.sub(ENTERING_DEPTH).max(1)).named('least');
  return (value) => {
    const bits = bitsOf(value);
    return select(bits.and(MAGNITUDE).lt(least), 0, bits.add(shift)).bitcast(f32) as never;
  };
}

/** What is too large becomes infinite. After a peak that is not finite, everything is NaN. */
export function leaving(peak: Readable<'u32'>, level: Value<'i32'> = i32(GRID_LEVEL)): Rescaler {
  const exponent = exponentOf(peak);
  const isFinite = exponent.lt(NOT_FINITE);
  const places = exponent.sub(level).sub(BIAS).named('places');
  const lowest = i32(1)
    .sub(places)
    .max(level.add(BIAS - LEAVING_DEPTH));
  const least = select(isFinite, asBits(lowest), 0).named('least');
  const most = select(isFinite, asBits(i32(NOT_FINITE).sub(places.max(0))), 0).named('most');
  const beyond = select(isFinite, u32(INFINITY_BITS), NAN_BITS).named('beyond');
  return (value) => {
    const bits = bitsOf(value);
    const size = bits.and(MAGNITUDE);
    const moved = select(size.lt(most), bits.add(asBits(places)), bits.xor(size).or(beyond));
    return select(size.lt(least), 0, moved).bitcast(f32) as never;
  };
}

const peaksOfRuns = variants(() =>
  kernel(
    'peaksOfRuns',
    { words: input(u32), peak: collective(u32, 'max') },
    ({ words, peak }, run) => {
      const largest = variable(u32x4(0), 'largest');
      range(0, RUN_QUADS, (quad) => {
        const first = run.mul(4 * RUN_QUADS).add(quad.mul(4));
        largest.set(largest.max(words.vectorAt(first, 4).and(MAGNITUDE)));
      });
      peak.emit(
        0,
        largest.lanes().reduce((a, b) => a.max(b)),
      );
    },
  ),
);

export function peakOf(engine: Engine, values: DeviceBuffer<Floats>): Peak {
  const words = values.as(u32);
  const runs = Math.ceil(words.length / (4 * RUN_QUADS));
  return engine.scope(
    () => engine.run(peaksOfRuns(), runs, { words, peak: engine.allocate(u32, 1) }).peak,
  );
}

const move = variants((way: 'enter' | 'leave') =>
  kernel(
    `${way}Level`,
    { level: uniform(i32), peak: input(u32), values: input(f32x2), moved: output(f32x2) },
    ({ level, peak, values }, i) => ({
      moved: (way === 'enter' ? entering : leaving)(peak, level)(values.at(i)),
    }),
  ),
);

export function enter(
  engine: Engine,
  values: ComplexBuffer,
  peak: Peak,
  level = GRID_LEVEL,
): ComplexBuffer {
  return engine.run(move('enter'), values.length, { level, peak, values }).moved;
}

export function leave(
  engine: Engine,
  values: ComplexBuffer,
  peak: Peak,
  level = GRID_LEVEL,
): ComplexBuffer {
  return engine.run(move('leave'), values.length, { level, peak, values }).moved;
}

/** Applies a linear map to values that are scaled to be about 1 at most, and scales the result back. */
export function atUnitLevel(
  engine: Engine,
  values: ComplexBuffer,
  map: (scaled: ComplexBuffer) => ComplexBuffer,
): ComplexBuffer {
  return engine.scope(() => {
    const peak = peakOf(engine, values);
    return leave(engine, map(enter(engine, values, peak, 0)), peak, 0);
  });
}
