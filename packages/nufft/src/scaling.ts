/**
 * Values are worked on at a fixed level, whatever their own size, so that nothing overflows or
 * loses digits. Entering moves the largest part to that level and leaving moves it back, both by a
 * power of two, which is exact.
 */
import { collective, type DeviceBuffer, type Engine } from '@isobit/engine';
import {
  atomic,
  f32,
  i32,
  input,
  InputError,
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
import type { ComplexBuffer, LinearMap } from './complex.ts';
import { exponentOfNumber } from './powers-of-two.ts';
import { floatsOf, precisionOf, type Precision } from './precision.ts';
import { readOnce } from './release.ts';

/** One word: the leading bits of the largest magnitude among some floats. */
export type Peak = DeviceBuffer<'u32'>;
type Floats = 'f32' | 'f32x2' | 'f32x4';
type Rescaler = <T extends Floats>(value: Value<T>) => Value<T>;

/** As a power of two. It leaves room for three small weights below, and for long sums above. */
const GRID_LEVEL = 72;
const MAGNITUDE = 0x7fffffff;
export const INFINITY_BITS = 0x7f800000;
const RUN_QUADS = 64;

/** The leading word of a float. */
const FORMATS = {
  single: { bias: 127, fractionBits: 23, nan: 0x7fc00000 },
  double: { bias: 1023, fractionBits: 20, nan: 0x7ff80000 },
};

const exponentOf = (peak: Readable<'u32'>, precision: Precision): Value<'i32'> =>
  peak.at(0).shr(FORMATS[precision].fractionBits).bitcast(i32);

/** 2^places as the leading words of two floats, since one cannot span the distance between two others. */
function factorsOf(places: Value<'i32'>, precision: Precision): Value<'u32'>[] {
  const { bias, fractionBits } = FORMATS[precision];
  const whole = places.clamp(2 - 2 * bias, 2 * bias);
  const half = whole.shr(1);
  return [half, whole.sub(half)].map((part) => part.add(bias).bitcast(u32).shl(fractionBits));
}

/** The type checker cannot follow lanes through this, and the code is the same for any number. */
function timesEach<T extends Floats>(value: Value<T>, factors: Value<'u32'>[]): Value<T> {
  const floatOf = (word: Value<'u32'>): Value =>
    precisionOf(value) === 'double' ? word.to('u64').shl(32).bitcast('f64') : word.bitcast(f32);
  return factors.reduce(
    (all, word) => all.mul(floatOf(word) as never),
    value as Value<'f32'>,
  ) as never;
}

export function entering(
  peak: Readable<'u32'>,
  precision: Precision,
  level: Value<'i32'> = i32(GRID_LEVEL),
): Rescaler {
  const places = level.add(FORMATS[precision].bias).sub(exponentOf(peak, precision));
  const factors = factorsOf(places, precision);
  return (value) => timesEach(value, factors);
}

/** After a peak that is not finite, everything is NaN. */
export function leaving(
  peak: Readable<'u32'>,
  precision: Precision,
  level: Value<'i32'> = i32(GRID_LEVEL),
): Rescaler {
  const [{ bias, nan }, exponent] = [FORMATS[precision], exponentOf(peak, precision)];
  const [first, second] = factorsOf(exponent.sub(level).sub(bias), precision);
  const factors = [first, select(exponent.lt(2 * bias + 1), second, nan)];
  // Strategies may differ in the sign of a sum of zeros, which adding zero decides.
  return (value) => timesEach((value as Value<'f32'>).add(0), factors) as never;
}

/** A collective would do everywhere, but planning one costs a first call more than the work does. */
const peaksOfRuns = variants((precision: Precision, hasAtomics: boolean) =>
  kernel(
    `peaksOfRuns${floatsOf(precision).suffix}`,
    { words: input(u32), peak: hasAtomics ? atomic(u32) : collective(u32, 'max') },
    ({ words, peak }, run) => {
      const largest = variable(u32x4(0), 'largest');
      range(0, RUN_QUADS, (quad) => {
        const first = run.mul(4 * RUN_QUADS).add(quad.mul(4));
        largest.set(largest.max(words.vectorAt(first, 4).and(MAGNITUDE)));
      });
      const leading = precision === 'double' ? [largest.y, largest.w] : largest.lanes();
      const most = leading.reduce((a, b) => a.max(b));
      if ('emit' in peak) peak.emit(0, most);
      else peak.update('max', 0, most);
    },
    { anyOrder: true },
  ),
);

export function peakOf(engine: Engine, values: DeviceBuffer<Floats>): Peak {
  const words = values.as(u32);
  const runs = Math.ceil(words.length / (4 * RUN_QUADS));
  return engine.scope(
    () =>
      engine.run(peaksOfRuns(precisionOf(values), engine.info.features.includes('atomics')), runs, {
        words,
        peak: engine.allocate(u32, 1),
      }).peak,
  );
}

const move = variants((way: 'enter' | 'leave', precision: Precision) => {
  const { complex, suffix } = floatsOf(precision);
  return kernel(
    `${way}Level${suffix}`,
    { level: uniform(i32), peak: input(u32), values: input(complex), moved: output(complex) },
    ({ level, peak, values }, i) => ({
      moved: (way === 'enter' ? entering : leaving)(peak, precision, level)(values.at(i)),
    }),
  );
});

export function enter(
  engine: Engine,
  values: ComplexBuffer,
  peak: Peak,
  level = GRID_LEVEL,
): ComplexBuffer {
  return engine.run(move('enter', precisionOf(values)), values.length, { level, peak, values })
    .moved;
}

export function leave(
  engine: Engine,
  values: ComplexBuffer,
  peak: Peak,
  level = GRID_LEVEL,
): ComplexBuffer {
  return engine.run(move('leave', precisionOf(values)), values.length, { level, peak, values })
    .moved;
}

const scale = variants(() =>
  kernel(
    'scaleByPowerOfTwo',
    { places: uniform(i32), values: input(f32), scaled: output(f32) },
    ({ places, values }, i) => ({ scaled: timesEach(values.at(i), factorsOf(places, 'single')) }),
  ),
);

export function scaledBy<T extends Floats>(
  engine: Engine,
  given: DeviceBuffer<T>,
  places: number,
): DeviceBuffer<T> {
  const values = given.as(f32);
  return engine.run(scale(), values.length, { places, values }).scaled.as(given.type);
}

/** Waits for the power of two that the largest part lies at. `what` names the values in an error. */
export async function readExponent(
  engine: Engine,
  what: string,
  values: DeviceBuffer<Floats>,
  signal: AbortSignal | undefined,
): Promise<number> {
  const [largest] = new Float32Array(
    (await readOnce(peakOf(engine, values), signal)).slice().buffer,
  );
  if (!Number.isFinite(largest)) throw new InputError(`${what}: a number is not finite`);
  return largest > 0 ? exponentOfNumber(largest) : 0;
}

/** Stands for `values`·2^`exponent`, which need not fit in a float. */
export interface Levelled<T extends Floats = 'f32x2'> {
  readonly values: DeviceBuffer<T>;
  readonly exponent: number;
  dispose(): void;
}

/** A copy whose largest part is from 1 to 2. */
export async function toUnitLevel<T extends Floats>(
  engine: Engine,
  what: string,
  given: DeviceBuffer<T>,
  signal: AbortSignal | undefined,
): Promise<Levelled<T>> {
  const exponent = await readExponent(engine, what, given, signal);
  const values = scaledBy(engine, given, -exponent);
  return { values, exponent, dispose: () => values.dispose() };
}

/**
 * Applies a linear map to values that are scaled to be about 1 at most, and scales the result back,
 * and by 2^`gain` as well.
 */
export function atUnitLevel(
  engine: Engine,
  values: ComplexBuffer,
  map: LinearMap,
  gain = 0,
): ComplexBuffer {
  return engine.scope(() => {
    const peak = peakOf(engine, values);
    return leave(engine, map(enter(engine, values, peak, 0)), peak, -gain);
  });
}
